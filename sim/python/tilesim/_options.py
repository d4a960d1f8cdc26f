"""Python's keywords, and their values in the few kinds that the compiled module takes."""

from __future__ import annotations

import functools
import numbers
import os
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from . import _core
from ._errors import InputError

#: Text is bytes, since a file's name need not be UTF-8.
Setting = bool | int | float | bytes | list["Setting"]

#: Arguments and results stand in for these.
_HIDDEN = {"in", "in-per-replica", "values", "out", "json", "set", "buffer", "vary"}


def identifier(name: str) -> str:
    """Python's name for an operation, an input or an option of its own."""
    return name.replace("-", "_")


@functools.cache
def keywords(command: str, subject: str) -> dict[str, _core.Keyword]:
    """Those of "run", "sweep" or "verify", for an operation, "model" or "exec"."""
    options = _core.Call(subject).keywords(command)
    return {option.keyword: option for option in options if option.name not in _HIDDEN}


def setting_of(value: object) -> Setting:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, bool):
        return value
    if isinstance(value, numbers.Integral) and -(2**63) <= int(value) < 2**64:
        return int(value)
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        return float(value)
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        return [setting_of(item) for item in value]
    return encoded(value)


def encoded(value: object) -> bytes:
    """A name, a type, or a mapping as the KEY=VALUE list that describes a format."""
    text = os.fsencode(value if isinstance(value, str | bytes) else _spelt(value))
    if b"\0" in text:
        raise InputError(f"{os.fsdecode(text)!r} has a null character in it")
    return text


def _spelt(value: object) -> str | bytes:
    if isinstance(value, type | np.dtype):
        return np.dtype(value).name
    if isinstance(value, Mapping):
        return ",".join(f"{key}={item}" for key, item in value.items())
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def flattened(mapping: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, Setting]]:
    """The items, with the keys of nested mappings joined by dots."""
    for key, value in mapping.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", setting_of(value)


def settings_for(option: _core.Keyword, value: object) -> list[Setting]:
    """One for each time that the option is given."""
    if not option.placeholder:
        if not isinstance(value, numbers.Integral | np.bool_):
            raise TypeError(f"{option.keyword} must be True or False, not {value!r}")
        return [bool(value)]
    if isinstance(value, bool) and option.placeholder != "X":  # Only an element may be a truth.
        raise TypeError(f"{option.keyword} takes a value, not {value}")
    if option.placeholder == "A-B" and isinstance(value, range) and value.step == 1:
        return [[value.start, value.stop - 1]]
    if option.repeats and isinstance(value, Mapping):
        return [encoded({key: item}) for key, item in value.items()]
    if option.repeats and isinstance(value, list | tuple):
        return [setting_of(item) for item in value]
    return [setting_of(value)]
