"""One tile, a cycle at a time. This drives the C library, whose header says more of each call."""

from __future__ import annotations

import ctypes
import functools
import itertools
import operator
import os
import weakref
from collections.abc import Mapping
from ctypes import byref, c_char_p, c_int, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _machine
from ._errors import AssemblyError, InputError, TileFault
from ._request import FileName

Context = int | Literal["supervisor"]

_SUPERVISOR, _NO_CONTEXT = -1, -2
_KINDS = ("register", "flags", "load", "store", "draw", "generator", "fault")
_ERRORS = {1: InputError, 2: AssemblyError, 3: MemoryError}
# Python looks for Ctrl-C between calls.
_CYCLES_IN_A_CALL = 1 << 20


@functools.cache
def _library() -> ctypes.PyDLL:
    # A PyDLL keeps the GIL, so two threads cannot be inside one tile.
    library = ctypes.PyDLL(str(Path(__file__).with_name("libtilesim.so")))
    library.tilesim_create.restype = c_void_p
    library.tilesim_cycle.restype = c_uint64
    for name in ("message", "fault", "register_name"):
        getattr(library, f"tilesim_{name}").restype = c_char_p
    return library


def _fitting(number: int, bits: int, *, lowest: int = 0) -> int:
    """ctypes would silently drop the bits that do not fit."""
    if not lowest <= operator.index(number) < 1 << bits:
        raise InputError(f"{number} is not from {lowest} to {(1 << bits) - 1}")
    return operator.index(number)


def _u32(number: int) -> c_uint32:
    return c_uint32(_fitting(number, 32))


def _u64(number: int) -> c_uint64:
    return c_uint64(_fitting(number, 64))


def _context(context: Context) -> int:
    if context == "supervisor":
        return _SUPERVISOR
    if isinstance(context, str):
        raise InputError(f"a context is a worker's number or 'supervisor', not {context!r}")
    return _fitting(context, 31)


def _encoded(text: FileName) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise InputError("the text has a zero byte")
    return encoded


class Effect(NamedTuple):
    """One thing that a bundle did. For a draw, `value` is r0 | r1 << 64, and so for a state."""

    kind: str  # register, flags, load, store, draw, generator or fault.
    name: str  # "$m3", "ld32", "draw", "INVALID_ADDR".
    address: int | None  # Of a load or store.
    value: int


@dataclass(frozen=True)
class Step:
    """What a tile did in one cycle. `context` is None if nothing issued."""

    cycle: int
    context: Context | None
    pc: int
    instruction: str
    source: str
    effects: tuple[Effect, ...]


class Snapshot:
    """All of a stepper's state, with its time and its program."""

    def __init__(self, handle: c_void_p) -> None:
        self._handle = handle
        weakref.finalize(self, _library().tilesim_destroy_snapshot, handle)


class Stepper:
    """One tile, which goes forward when it is told to.

    A context is a worker's number or "supervisor". Registers have their assembly names.
    """

    def __init__(self, target: FileName | Mapping[str, object] = "mk2") -> None:
        self._tile = c_void_p(_library().tilesim_create())
        if not self._tile:
            raise MemoryError
        weakref.finalize(self, _library().tilesim_destroy, self._tile)
        for key, value in _machine.target(target).items():
            if key != "format":
                self._call("configure", key.encode(), str(value).encode())

    def _ask(self, function: str, *arguments: object) -> Any:
        return getattr(_library(), f"tilesim_{function}")(self._tile, *arguments)

    def _call(self, function: str, *arguments: object) -> None:
        if status := self._ask(function, *arguments):
            raise _ERRORS[status](os.fsdecode(self._ask("message")))

    def load(self, path: FileName = "<text>", *, text: str | None = None) -> None:
        """Assembles a file, or the text. There is no C preprocessor."""
        if text is None:
            self._call("load_file", _encoded(path))
        else:
            self._call("load", _encoded(path), _encoded(text))

    def label(self, name: str) -> int:
        address = c_uint32()
        self._call("label", _encoded(name), byref(address))
        return address.value

    def start(self, entry: str | int, argument: int = 0) -> None:
        """The supervisor runs from there, with the argument in $m0, until `sync 3` or a fault."""
        address = self.label(entry) if isinstance(entry, str) else entry
        self._call("start", _u32(address), _u32(argument))

    @property
    def running(self) -> bool:
        return bool(self._ask("is_running"))

    def is_active(self, context: Context) -> bool:
        return bool(self._ask("is_active", _context(context)))

    @property
    def cycle(self) -> int:
        """The one that comes next. After a fault, that of the fault."""
        return int(self._ask("cycle"))

    @property
    def fault(self) -> str | None:
        """The place and cause of the fault that ended the last run."""
        return os.fsdecode(self._ask("fault")) or None

    def step(self, context: Context | None = None) -> Step:
        """Takes a cycle, or issues that context's next bundle now. A fault is among the effects."""
        if context is None:
            self._call("step", None)
        else:
            self._call("step_context", _context(context))
        return self._last_step()

    def run(self) -> None:
        """Goes on to the end of the run. A fault raises `TileFault`."""
        self._call("run", c_uint64(1))
        while self.running:
            self._call("run", c_uint64(_CYCLES_IN_A_CALL))
        if self.fault:
            step, error = self._last_step(), TileFault(self.fault)
            error.tile, error.cycle, error.source = 0, step.cycle, step.source
            error.worker = step.context if isinstance(step.context, int) else None
            raise error

    def _last_step(self) -> Step:
        issuer, pc, text, source = c_int(), c_uint32(), c_char_p(), c_char_p()
        self._ask("issued", *map(byref, (issuer, pc, text, source)))
        instruction, place = os.fsdecode(text.value or b""), os.fsdecode(source.value or b"")
        others: dict[int, Context | None] = {_SUPERVISOR: "supervisor", _NO_CONTEXT: None}
        effects = tuple(map(self._effect, range(self._ask("effect_count"))))
        cycle = self.cycle if self.fault else self.cycle - 1
        context = others.get(issuer.value, issuer.value)
        return Step(cycle, context, pc.value, instruction, place, effects)

    def _effect(self, index: int) -> Effect:
        kind, name, where, low, high = c_int(), c_char_p(), c_uint32(), c_uint64(), c_uint64()
        self._call("effect", index, *map(byref, (kind, name, where)), None, byref(low), byref(high))
        address = where.value if _KINDS[kind.value] in ("load", "store") else None
        value = low.value | high.value << 64
        return Effect(_KINDS[kind.value], os.fsdecode(name.value or b""), address, value)

    def get(self, context: Context, register: str) -> int:
        value = c_uint32()
        self._call("get", _context(context), _encoded(register), byref(value))
        return value.value

    def set(self, context: Context, register: str, value: int) -> None:
        word = c_uint32(_fitting(value, 32, lowest=-(1 << 31)))
        self._call("set", _context(context), _encoded(register), word)

    def registers(self, context: Context) -> dict[str, int]:
        """All that the context has, with its CSRs."""
        self.get(context, "$PC")  # To raise if there is no such context.
        names = (self._ask("register_name", _context(context), i) for i in itertools.count())
        found = map(bytes.decode, itertools.takewhile(bool, names))
        return {name: self.get(context, name) for name in found}

    def generator(self, worker: int) -> tuple[int, int]:
        """Its state: s0 and s1."""
        s0, s1 = c_uint64(), c_uint64()
        self._call("get_generator", _context(worker), byref(s0), byref(s1))
        return s0.value, s1.value

    def set_generator(self, worker: int, s0: int, s1: int) -> None:
        self._call("set_generator", _context(worker), _u64(s0), _u64(s1))

    def inject_draw(self, worker: int, r0: int, r1: int = 0) -> None:
        """The worker's next draw gives these bits. Its generator advances all the same."""
        self._call("inject_draw", _context(worker), _u64(r0), _u64(r1))

    def read(self, address: int, count: int, dtype: DTypeLike = np.uint32) -> NDArray[Any]:
        array = np.empty(_fitting(count, 21), _as_on_tile(np.dtype(dtype)))
        self._call("read", _u32(address), c_void_p(array.ctypes.data), _u32(array.nbytes))
        return array

    def write(self, address: int, data: bytes | NDArray[Any]) -> None:
        if isinstance(data, np.ndarray | np.generic):
            data = data.astype(_as_on_tile(data.dtype)).tobytes()
        if not isinstance(data, bytes):
            raise InputError("the data must be bytes or an array, whose type gives the size")
        self._call("write", _u32(address), data, _u32(len(data)))

    def snapshot(self) -> Snapshot:
        handle = c_void_p()
        self._call("save", byref(handle))
        return Snapshot(handle)

    def restore(self, snapshot: Snapshot) -> None:
        """Takes the snapshot of any stepper with the same target."""
        self._call("restore", snapshot._handle)


def _as_on_tile(dtype: np.dtype[Any]) -> np.dtype[Any]:
    if dtype.hasobject:
        raise InputError("a tile cannot hold Python objects")
    return dtype.newbyteorder("<")
