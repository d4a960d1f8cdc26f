"""A function for each operation that the simulator has registered."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Callable, Mapping
from inspect import Parameter
from typing import Any

import numpy as np

from . import _core
from ._arrays import PerReplica, as_array, as_codes, is_narrow, typed, widened
from ._errors import InputError
from ._options import encoded, identifier, keywords
from ._request import Request
from ._results import Array, as_result, simulate

#: So many of an operation's own options may follow its inputs without their names.
_POSITIONAL_OPTIONS = 2
#: matmul takes arrays of these as they are.
_MATRIX_UNIT_FORMATS = ("float8_e4m3fnuz", "float8_e5m2fnuz")
#: The inputs that do not take the type of the others.
_OWN_TYPE = ("condition", "bits", "scales")


def _default_of(option: _core.Option) -> object:
    for convert in lambda text: int(text, 0), float:
        with contextlib.suppress(ValueError):
            return convert(option.default)
    return option.default or None


def _set_format(options: dict[str, object], keyword: str, dtype: np.dtype[Any]) -> None:
    """An array of FP8 values has a format of its own."""
    given = options.get(keyword)
    if given is not None and not dtype.name.endswith(
        "_" + encoded(given).decode().lower().removeprefix("float8_")
    ):
        raise InputError(f"{keyword}={given!r} conflicts with the array's type, {dtype}")
    options[keyword] = dtype


class Operation:
    """Turns the arguments of one operation's function into a request."""

    def __init__(self, entry: _core.Operation) -> None:
        self.entry = entry
        self.name = identifier(entry.name)
        self.keywords = keywords("run", entry.name)
        self.inputs = {identifier(name): name for name in entry.all_inputs}
        self.defaults = {identifier(option.name): _default_of(option) for option in entry.options}
        required = [identifier(name) for name in entry.inputs]
        self.positional = [*(required or ["shape"]), *list(self.defaults)[:_POSITIONAL_OPTIONS]]

    def signature(self) -> inspect.Signature:
        def parameter(name: str) -> Parameter:
            is_switch = name in self.keywords and not self.keywords[name].placeholder
            is_positional = name in self.positional
            return Parameter(
                name,
                Parameter.POSITIONAL_OR_KEYWORD if is_positional else Parameter.KEYWORD_ONLY,
                default=False if is_switch else self.defaults.get(name),
            )

        names = dict.fromkeys([*self.positional, *self.inputs, *self.keywords])
        return inspect.Signature([parameter(name) for name in names])

    def documentation(self) -> str:
        summary = self.entry.summary
        lines = [f"{self.name}: {summary}.", "", f"Types: {self.entry.types}.", ""]
        lines += [f"{name}: {option.help}" for name, option in self.keywords.items()]
        return "\n".join(lines)

    def request(
        self, command: str, args: tuple[object, ...], named: Mapping[str, object]
    ) -> Request:
        if len(args) > len(self.positional):
            raise TypeError(f"{self.name}() takes only {', '.join(self.positional)} by position")
        options = dict(zip(self.positional, args, strict=False))
        for name in options.keys() & named.keys():
            raise TypeError(f"{self.name}() got multiple values for argument {name!r}")
        options.update(named)

        request = Request(command, self.entry.name)
        given = {name: options.pop(name, None) for name in self.inputs}
        self._add_inputs(request, {k: v for k, v in given.items() if v is not None}, options)
        request.add_options(self.name, options)
        return request

    def _add_inputs(
        self, request: Request, inputs: dict[str, Any], options: dict[str, object]
    ) -> None:
        """As in NumPy, Python's own numbers take the type of the arrays beside them."""
        arrays = {k: as_array(k, v) for k, v in inputs.items() if not isinstance(v, int | float)}
        lists = [name for name in arrays if isinstance(inputs[name], list | tuple | range)]
        lists = [name for name in lists if name not in _OWN_TYPE]
        types = [
            options.get("dtype"),
            *(array.dtype for name, array in arrays.items() if name not in (*lists, *_OWN_TYPE)),
            None if "int" in self.entry.types else "float32",
        ]
        wanted = next((each for each in types if each is not None), "")
        is_product = "y_format" in self.keywords
        for name, value in inputs.items():
            if name not in arrays:
                request.add_number(self.inputs[name], value)
                continue
            array = arrays[name]
            if name in lists:
                array = typed(array, encoded(wanted).decode(), request.notes)
            if self.entry.takes_codes and is_narrow(array.dtype):
                if options.get("format") is None:
                    options["format"] = array.dtype
                array = as_codes(array)
            elif is_product and array.dtype.name in _MATRIX_UNIT_FORMATS:
                _set_format(options, "format" if name == "x" else "y_format", array.dtype)
                array = as_codes(array)
            elif (
                (not self.entry.rounds or (is_product and options.get("format") is None))
                and is_narrow(array.dtype)
                and widened(np.empty(0, array.dtype)).dtype.kind == "f"
            ):
                request.notes.append(
                    f"{name}: the chip has no {array.dtype} arithmetic, so this is computed in "
                    f"float32; quantise the result to round it to {array.dtype}"
                )
            role = "per-replica" if isinstance(value, PerReplica) else "input"
            request.add_array(role, self.inputs[name], widened(array))
        is_scalar = inputs and all(array.ndim == 0 for array in arrays.values())
        if is_scalar and options.get("shape") is None:
            options["shape"] = ()

    def function(self) -> Callable[..., Array]:
        def function(*args: object, **named: object) -> Array:
            request = self.request("run", args, named)
            return simulate(request, as_result)

        function.__name__ = function.__qualname__ = self.name
        function.__module__ = "tilesim"
        function.__doc__ = self.documentation()
        function.__signature__ = self.signature()  # type: ignore[attr-defined]
        return function


#: By each of their names.
OPERATIONS: dict[str, Operation] = {}
FUNCTIONS: dict[str, Callable[..., Array]] = {}
for _operation in map(Operation, _core.operations()):
    _function = _operation.function()
    for _name in filter(None, [_operation.name, identifier(_operation.entry.alias)]):
        OPERATIONS[_name], FUNCTIONS[_name] = _operation, _function
