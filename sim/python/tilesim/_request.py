"""What a call asks for. It holds copies of its arrays, so that the run can be repeated."""

from __future__ import annotations

import contextlib
import dataclasses
import difflib
import inspect
import math
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from . import _core
from ._arrays import as_array, as_codes, widened
from ._errors import Note
from ._options import Setting, encoded, flattened, keywords, setting_of, settings_for

FileName = str | os.PathLike[str]
#: A name, and the contents if there is no such file.
Source = tuple[bytes, bytes | None]

_SHORT_CALL_ELEMENTS = 4096
_FILE_OPTIONS = ("report", "save_rng", "trace", "trace_tiles", "trace_cycles", "trace_readable")


@dataclasses.dataclass(frozen=True)
class _Array:
    role: str
    name: bytes
    label: bytes  # What messages call it.
    descr: str
    shape: tuple[int, ...]
    elements: bytes


@dataclasses.dataclass
class Request:
    #: "run", "sweep" or "verify".
    command: str
    #: An operation, "model" or "exec".
    subject: str
    #: The model, or the codelet's files.
    sources: list[Source] = dataclasses.field(default_factory=list)
    arrays: list[_Array] = dataclasses.field(default_factory=list)
    #: Inputs that are one number, which takes the type of those beside it.
    numbers: dict[str, Setting] = dataclasses.field(default_factory=dict)
    #: A codelet's buffers that start as zeros, each with its type and shape.
    results: dict[str, tuple[str, Setting]] = dataclasses.field(default_factory=dict)
    options: dict[str, list[Setting]] = dataclasses.field(default_factory=dict)
    target: dict[str, Setting] = dataclasses.field(default_factory=dict)
    axes: dict[str, list[Setting]] = dataclasses.field(default_factory=dict)
    notes: list[str] = dataclasses.field(default_factory=list)
    states: tuple[bytes, bytes] | None = None
    wants_page: bool = False

    def add_array(self, role: str, name: str, array: NDArray[Any]) -> None:
        """The role is "input", "per-replica", "expect" or "exact"."""
        label = name if name.isidentifier() else repr(name)  # A model's input can have any name.
        if role in ("expect", "exact"):
            label = f"{role}[{name!r}]"
        self.arrays.append(
            _Array(
                role, encoded(name), encoded(label), array.dtype.str, array.shape, array.tobytes()
            )
        )
        if role == "per-replica" and array.ndim > 0:
            self.options["replicas"] = [len(array)]

    def add_options(self, function: str, options: Mapping[str, object]) -> None:
        """Comes after the inputs."""
        known = keywords(self.command, self.subject)
        for name, value in options.items():
            if name not in known:
                near = difflib.get_close_matches(name, known, 1)
                advice = f"; did you mean {near[0]!r}?" if near else ""
                raise TypeError(f"{function}() got an unexpected keyword argument {name!r}{advice}")
            if value is not None:
                self._add_option(known[name], value)

    def _add_option(self, option: _core.Keyword, value: Any) -> None:
        if option.name == "report" and isinstance(value, bool):
            self.wants_page = value
        elif option.name == "target" and isinstance(value, Mapping):
            self.target = {k: v for k, v in flattened(value) if (k, v) != ("format", 1)}
        elif option.name == "target" and isinstance(value, os.PathLike):
            # A Path drops the "./" that tells a file from a chip of the same name.
            path = encoded(value)
            self.options["target"] = [path if b"." in path else os.path.join(b".", path)]
        elif option.name in ("expect", "exact"):
            as_given = as_codes if option.name == "expect" else widened
            for name, array in (value if isinstance(value, Mapping) else {"out": value}).items():
                self.add_array(option.name, name, as_given(as_array(name, array)))
        else:
            self.options[option.keyword] = settings_for(option, value)
        if option.name == "load-rng":
            with contextlib.suppress(OSError):  # The run reports it.
                self.states = encoded(value), Path(os.fsdecode(value)).read_bytes()

    def add_number(self, name: str, value: object) -> None:
        self.numbers[name] = setting_of(value)

    def has_seed(self) -> bool:
        return not self.options.keys().isdisjoint(("seed", "modifier", "load_rng"))

    def for_report(self) -> Request:
        """The same run, which keeps its report and writes no files."""
        options = {k: v for k, v in self.options.items() if k not in _FILE_OPTIONS}
        return dataclasses.replace(self, options=options, wants_page=True)

    def is_short(self) -> bool:
        """Whether an operation will be over before anyone could want to interrupt it."""
        sizes = [math.prod(each.shape) for each in self.arrays]
        has_size = not self.options.keys().isdisjoint(("shape", "repeat"))
        return not has_size and max(sizes, default=0) <= _SHORT_CALL_ELEMENTS

    def to_call(self, device: _core.Device | None = None) -> _core.Call:
        call = device.call(self.subject, self.has_seed()) if device else _core.Call(self.subject)
        for source in self.sources:
            (call.open_model if self.subject == "model" else call.add_source)(*source)
        for each in self.arrays:
            call.add_array(each.role, each.name, each.label, each.descr, each.shape, each.elements)
        for name, number in self.numbers.items():
            call.add_elements(encoded(name), number)
        for name, (dtype, shape) in self.results.items():
            call.add_zeroed_result(encoded(name), dtype, shape)
        for key, value in self.target.items():
            call.change_target(key, value)
        for keyword, option in keywords(self.command, self.subject).items():
            for value in self.options.get(keyword, []):
                call.set(option, value)
        for name, values in self.axes.items():
            call.add_axis(name, values)
        for note in self.notes:
            call.add_note(note)
        if self.states is not None:
            call.resume_from(*self.states)
        if self.wants_page:
            call.keep_page()
        return call


def warn_of(notes: list[str]) -> None:
    """At the line of the user's call."""
    if not notes:
        return
    frame, levels = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, levels = frame.f_back, levels + 1
    for note in notes:
        warnings.warn(note, Note, stacklevel=levels)
