"""What a call can raise. The compiled module finds these classes by name."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any


class Error(Exception):
    """The base of tilesim's exceptions."""


class InputError(Error, ValueError):
    """An array, an option or a file cannot be used."""


class AssemblyError(InputError):
    """A codelet does not assemble. The message starts with the file and line."""


class TileFault(Error):
    """A simulated tile halted. `worker` is None for the supervisor."""

    tile: int
    worker: int | None
    cycle: int
    source: str
    #: From `run_codelet`: that context's registers, by names such as "m3", and every buffer.
    registers: Mapping[str, int] = MappingProxyType({})
    outputs: Mapping[str, Any] = MappingProxyType({})


class VerificationError(Error):
    """A result differs from what it should be, or the checker found something."""

    #: The `Array` or `Outputs` that the run gave, if there was just one run.
    result: Any = None
    #: From `verify_codelet`: as `case=`, it runs the failure alone.
    case: int | None = None


class Note(UserWarning):
    """Something to know about a call that worked, such as that float64 was narrowed."""
