"""Running and verifying a user's own assembly."""

from __future__ import annotations

import functools
import inspect
import numbers
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._arrays import as_array, as_codes, is_narrow
from ._errors import InputError, TileFault, VerificationError
from ._options import encoded, setting_of
from ._request import FileName, Request, warn_of
from ._results import Outputs, simulate
from ._waiting import Relay, wait_for

Code = FileName | Sequence[FileName]
_Arrays = dict[str, NDArray[Any]]
_Types = dict[str, np.dtype[Any]]


def run_codelet(
    code: Code,
    state: str | None = None,
    *,
    inputs: Mapping[str, ArrayLike] | None = None,
    outputs: Mapping[str, tuple[DTypeLike, int | Sequence[int]]] | None = None,
    expect: Mapping[str, ArrayLike] | None = None,
    **options: object,
) -> Outputs:
    """Runs a codelet as `tilesim exec` does, and returns every buffer as it was afterwards.

    code: .S files. A string of several lines is itself the source.
    state: the vertex's fields, such as "ptr:x,span:y,f32:1.25".
    inputs: buffers that start as these arrays. The codelet may change its copies.
    outputs: buffers that start as zeros, each as (dtype, shape).
    expect: what buffers must hold afterwards: bit for bit, or within rtol and atol.
    options: entry, kind, stack, include, define, and an operation's for the run and the machine.
        struct={"rows": "ptr:x[*]"} lays out memory that fields can lead to, and at={"x": 0x90000}
        places a buffer or a struct.

    A `TileFault` has the halted context's `registers`, and the buffers as `outputs`.
    """
    request, types = request_for(
        "run", code, state, inputs=inputs, outputs=outputs, expect=expect, **options
    )

    def wrap(arrays: _Arrays) -> Outputs:
        return Outputs(
            {k: v.view(types[k]) if is_narrow(types[k]) else v for k, v in arrays.items()}
        )

    try:
        return simulate(request, wrap)
    except TileFault as fault:
        fault.outputs = dict(wrap(dict(fault.outputs)))
        raise


def request_for(
    command: str,
    code: Code,
    state: str | None = None,
    *,
    inputs: Mapping[str, ArrayLike] | None = None,
    outputs: Mapping[str, tuple[DTypeLike, int | Sequence[int]]] | None = None,
    **options: object,
) -> tuple[Request, _Types]:
    """Also returns the type of each buffer."""
    request = _request_with(command, code)
    request.add_options("run_codelet" if command == "run" else command, {"state": state, **options})
    types: _Types = {}
    for name, value in (inputs or {}).items():
        array = as_array(name, value)
        types[name] = array.dtype
        request.add_array("input", name, as_codes(array))
    for name, declaration in (outputs or {}).items():
        if not isinstance(declaration, tuple | list) or len(declaration) != 2:
            raise TypeError(f"outputs[{name!r}] must be (dtype, shape)")
        types[name] = np.dtype(declaration[0])
        request.results[name] = _stored_as(types[name]), setting_of(declaration[1])
    return request, types


class Chip:
    """One case of `verify_codelet`, for a golden function that has a parameter called `chip`."""

    def __init__(self, model: _core.Chip, parts: list[tuple[int, int]]) -> None:
        self._model = model
        #: The elements that each tile has, from tile 0.
        self.parts: list[range] = [range(*part) for part in parts]
        self.workers: int = model.parameters.workers
        self.stochastic_rounding: bool = model.parameters.stochastic_rounding
        self.nan_on_overflow: bool = model.parameters.nan_on_overflow

    def draw(self, tile: int, worker: int, count: int) -> NDArray[np.uint64]:
        """Advances a worker's generator as `count` instructions do. Each has a row of two words."""
        return self._model.draw(tile, worker, count)


def verify_codelet(
    code: Code,
    state: str,
    golden: Callable[..., ArrayLike | Mapping[str, ArrayLike]],
    *,
    inputs: Mapping[str, DTypeLike | np.generic] | None = None,
    outputs: Mapping[str, DTypeLike],
    adjust: Callable[..., Mapping[str, ArrayLike]] | None = None,
    max_elements: int | None = None,
    stochastic_rounding: bool = False,
    lengths: Mapping[str, int | Callable[[int], int]] | None = None,
    traps: bool = True,
    nan_padding: bool = False,
    **options: object,
) -> int:
    """Checks a codelet against a Python function, at awkward lengths and on awkward values.

    Returns the number of cases, or raises `VerificationError` for the first that fails.

    code, state: as for `run_codelet`.
    golden: takes the inputs by name, and returns the output, or a dict of several.
    inputs, outputs: the type of each buffer. One that is in both is changed in place. A NumPy
        scalar in `inputs` is a buffer of that one element.
    adjust: takes each case's inputs by name, and returns a dict of those that it changes.
    max_elements: the most that one vertex can take.
    stochastic_rounding: has it on in half of the cases.
    lengths: for a buffer that does not have the case's length, its elements in each vertex, or a
        function of the vertex's share of that length. A reduction has {"total": 1}.
    traps: adds cases with floating-point traps on, and inputs from 0.5 to 2.
    nan_padding: gives those cases signalling NaNs beside each buffer, in place of zeros.
    options: entry, kind, stack, struct, include, define, rtol, atol, ignore, seed, case, the
        machine, and how to simulate.
    """
    request = _request_with("verify", code)
    request.add_options("verify_codelet", {"state": state, **options})
    if max_elements is not None and max_elements < 1:
        raise InputError(f"max_elements must be at least 1, not {max_elements}")
    check = _Check(inputs or {}, outputs)

    call = request.to_call()

    def work(relay: Relay) -> tuple[int, str, int | None]:
        plan = _core.CheckPlan(
            check.buffers(),
            lambda arrays, *case: relay(lambda: check.run_golden(golden, arrays, Chip(*case))),
            None
            if adjust is None
            else lambda arrays: relay(lambda: check.run_adjust(adjust, arrays)),
            sys.maxsize if max_elements is None else max_elements,
            stochastic_rounding,
            traps,
            nan_padding,
            {name: _length_rule(name, rule, relay) for name, rule in (lengths or {}).items()},
        )
        return call.verify(plan)

    cases, failure, failed_case = wait_for(call, work)
    warn_of(call.notes())
    if failure:
        error = VerificationError(failure)
        error.case = failed_case
        raise error
    return cases


def _length_rule(name: str, rule: int | Callable[[int], int], relay: Relay) -> Callable[[int], int]:
    @functools.cache
    def length(share: int) -> int:
        result: object = relay(lambda: rule(share)) if callable(rule) else rule
        if not isinstance(result, numbers.Integral) or int(result) < 0:
            raise InputError(f"lengths[{name!r}] must give a number of elements, not {result!r}")
        return min(int(result), sys.maxsize)

    return length


class _Check:
    """Passes each case's arrays to the user's functions, and checks what they return."""

    def __init__(
        self, inputs: Mapping[str, DTypeLike | np.generic], outputs: Mapping[str, DTypeLike]
    ) -> None:
        self.scalars = {k: v for k, v in inputs.items() if isinstance(v, np.generic)}
        self.inputs = {k: _native(v) for k, v in inputs.items() if not isinstance(v, np.generic)}
        self.outputs = {name: _native(dtype) for name, dtype in outputs.items()}
        for name, dtype in self.outputs.items():
            if name in self.scalars or self.inputs.get(name, dtype) != dtype:
                raise InputError(f"{name!r} must have the same type in inputs and in outputs")

    def buffers(self) -> dict[str, _core.Buffer]:
        return {
            name: _core.Buffer(_stored_as(dtype), name in self.inputs, name in self.outputs, None)
            for name, dtype in (self.inputs | self.outputs).items()
        } | {
            name: _core.Buffer(_stored_as(value.dtype), True, False, np.asarray(value).tobytes())
            for name, value in self.scalars.items()
        }

    def run_golden(
        self, golden: Callable[..., Any], arrays: _Arrays, chip: Chip
    ) -> dict[str, bytes]:
        wants_chip = "chip" not in self.inputs and "chip" in inspect.signature(golden).parameters
        results = self._call(golden, arrays, {"chip": chip} if wants_chip else {})
        if not isinstance(results, Mapping) and len(self.outputs) == 1:
            results = dict.fromkeys(self.outputs, results)
        if not isinstance(results, Mapping) or results.keys() != self.outputs.keys():
            raise InputError(f"golden must return a dict of {', '.join(self.outputs)}")
        return _bytes_of("golden", results, self.outputs, arrays)

    def run_adjust(self, adjust: Callable[..., Any], arrays: _Arrays) -> dict[str, bytes]:
        results = self._call(adjust, arrays, {})
        if not isinstance(results, Mapping) or not results.keys() <= self.inputs.keys():
            raise InputError(f"adjust must return a dict of any of {', '.join(self.inputs)}")
        return _bytes_of("adjust", results, self.inputs, arrays)

    def _call(self, function: Callable[..., Any], arrays: _Arrays, more: dict[str, Chip]) -> Any:
        inputs = {name: arrays[name].view(dtype) for name, dtype in self.inputs.items()}
        with np.errstate(all="ignore"):  # The values are meant to overflow.
            return function(**inputs, **self.scalars, **more)


def _bytes_of(
    function: str, results: Mapping[str, ArrayLike], types: _Types, like: _Arrays
) -> dict[str, bytes]:
    """A cast would round a second time, so the types must be right already."""
    arrays = {name: np.asarray(result) for name, result in results.items()}
    for name, array in arrays.items():
        if _native(array.dtype) != types[name] or array.size != like[name].size:
            raise InputError(
                f"{function} must give {name!r} {like[name].size} elements of {types[name]}, "
                f"not {array.size} of {array.dtype}"
            )
    return {name: array.astype(types[name]).tobytes() for name, array in arrays.items()}


def _native(dtype: DTypeLike) -> np.dtype[Any]:
    return np.dtype(np.dtype(dtype).type)


def _stored_as(dtype: np.dtype[Any]) -> str:
    return as_codes(np.empty(0, dtype)).dtype.name


def _request_with(command: str, code: Code) -> Request:
    request = Request(command, "exec")
    files = [code] if isinstance(code, str | os.PathLike) else list(code)
    if not files:
        raise InputError("a codelet needs a file, or its source")
    for number, file in enumerate(files, 1):
        if isinstance(file, str) and "\n" in file:
            name = f"codelet{number if len(files) > 1 else ''}.S"
            request.sources.append((name.encode(), file.encode()))
        else:
            request.sources.append((encoded(file), None))
    return request
