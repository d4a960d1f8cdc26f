"""A chip that stays open from one call to the next."""

from __future__ import annotations

import inspect
import json
import os
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from . import _core
from ._errors import InputError
from ._operations import _Methods
from ._options import encoded
from ._registry import OPERATIONS, Operation
from ._request import FileName, Request
from ._results import Array, as_result, simulate

#: They are given when a device is opened, and cannot change.
_FIXED = frozenset(
    [
        "target",
        "tiles",
        "seeding",
        "load_rng",
        "clocked",
        "no_lockstep",
        "vector_bits",
        "threads",
        "max_cycles",
    ]
)
#: A call may have its own.
_DEFAULTS = frozenset(["seed", "modifier", "stochastic_rounding", "nan_on_overflow"])
_NOT_FOR_CALLS = _FIXED | {"replicas", "rng_state", "save_rng"}
#: What a saved device needs, beside its target and its generators.
_SAVED = ("stochastic_rounding", "nan_on_overflow", "seeding", "max_cycles")

_D = TypeVar("_D", bound="Device")


def _check_keywords(function: str, options: Mapping[str, object], known: frozenset[str]) -> None:
    for name in sorted(options.keys() - known):
        raise TypeError(
            f"{function}() has no keyword {name!r}; it takes {', '.join(sorted(known))}"
        )


class Device(_Methods):
    """A chip that keeps its generators, its compiled programs and its total of cycles.

    >>> chip = tilesim.Device(seed=1, stochastic_rounding=True, tiles=1)
    >>> s = chip.add(s, t)

    Every operation is a method. Calls draw from the generators as the last call left them.
    """

    def __init__(self, **options: Any) -> None:
        _check_keywords("Device", options, _FIXED | _DEFAULTS)
        if options.get("load_rng") is not None and options.keys() & {"seed", "modifier"}:
            raise TypeError("Device() takes its generators from a seed or from load_rng, not both")
        self._open(options, None)

    def _open(self, options: Mapping[str, Any], states: tuple[bytes, bytes] | None) -> None:
        request = Request("run", "add", states=states)
        request.add_options("Device", options)
        self._chip = _core.Device(request.to_call())
        self._saved = {name: request.options[name][0] for name in _SAVED if name in request.options}
        self._lock = threading.Lock()

    @property
    def cycles(self) -> int:
        """The total of all the calls so far."""
        return self._chip.cycles

    @property
    def target(self) -> dict[str, int | str]:
        """As `tilesim.target` gives it."""
        return dict(json.loads(self._chip.target()))

    def __repr__(self) -> str:
        return f"<tilesim.Device of {self.target['tiles']} tiles, after {self.cycles:,} cycles>"

    def _call(self, operation: Operation, args: tuple[object, ...], named: dict[str, Any]) -> Array:
        request = operation.request("run", args, named)
        for name in _NOT_FOR_CALLS.intersection([*request.options, *named]):
            if name in request.options or named[name] is not None:
                advice = "give it to Device()" if name in _FIXED else "a device is one chip"
                raise TypeError(f"Device.{operation.name}() takes no {name}=; {advice}")
        if "modifier" in request.options and "seed" not in request.options:
            raise TypeError(f"Device.{operation.name}() takes a modifier only with its own seed=")
        with self._lock:
            return simulate(request, as_result, self._chip)

    def __getstate__(self) -> bytes:
        with self._lock:
            state = json.loads(self._chip.random_states())
            options = {k: v.decode() if isinstance(v, bytes) else v for k, v in self._saved.items()}
            state["device"] = {"cycles": self.cycles, "target": self.target, "options": options}
        return json.dumps(state).encode() + b"\n"

    def __setstate__(self, text: bytes) -> None:
        self._restore(b"the pickle", text, {})

    def _restore(self, name: bytes, text: bytes, options: Mapping[str, Any]) -> None:
        try:
            device = json.loads(text)["device"]
            for key in sorted(device["options"].keys() - set(_SAVED)):
                raise InputError(f"{os.fsdecode(name)} has an unknown option {key!r}")
            saved = {**device["options"], "target": {**device["target"]}}
            if "target" in options:
                saved["tiles"] = device["target"]["tiles"]  # The generators are for so many.
            self._open({**saved, **options}, (name, text))
            self._chip.cycles = device["cycles"]
        except InputError:
            raise
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
            cause = f": {error}" if isinstance(error, json.JSONDecodeError) else ""
            raise InputError(f"{os.fsdecode(name)} is not a saved device{cause}") from error

    def save(self, file: FileName) -> None:
        """Writes its settings, generators and cycles. It can also be pickled or copied."""
        _core.write_file(encoded(file), self.__getstate__())

    @classmethod
    def load(cls: type[_D], file: FileName, **options: Any) -> _D:
        """A device that goes on as the saved one would have. Options replace the saved ones."""
        _check_keywords(
            "Device.load", options, (_FIXED | _DEFAULTS) - {"seed", "modifier", "load_rng"}
        )
        device = cls.__new__(cls)
        device._restore(encoded(file), Path(file).read_bytes(), options)
        return device


def _method(operation: Operation) -> Callable[..., Array]:
    def method(self: Device, /, *args: object, **named: object) -> Array:
        return self._call(operation, args, named)

    own = operation.signature().parameters.values()
    first = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    method.__name__, method.__qualname__ = operation.name, f"Device.{operation.name}"
    method.__doc__ = f"`tilesim.{operation.name}`, on this chip: {operation.entry.summary}."
    method.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [first, *(each for each in own if each.name not in _NOT_FOR_CALLS)]
    )
    return method


for _name, _operation in OPERATIONS.items():
    setattr(Device, _name, _method(_operation))
