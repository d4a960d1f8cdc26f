"""Between Python's keywords and values, and the command line's flags and text."""

from __future__ import annotations

import functools
import keyword
import numbers
import os
import re
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from . import _core

_RENAMED = {"--type": "dtype", "-I": "include", "-D": "define"}

#: Arguments and results stand in for these.
_HIDDEN = {
    "--in",
    "--in-per-replica",
    "--values",
    "--out",
    "--json",
    "--set",
    "--buffer",
    "--expect",
    "--vary",
}

#: Advice that has no word-for-word translation.
_PHRASES = {
    "give --in, --values or --shape": "pass it, or shape= for all ones",
    "--round sx": "round='sx'",
    "--round sr": "round='sr'",
    "--set tiles=N": "target={'tiles': N}",
    "--set: ": "target: ",
    "; give --in NAME=FILE.npy": "",
    "--in: ": "",
    "--in-per-replica: ": "",
    "--values: ": "",
    "--buffer: ": "",
    "--out: ": "",
    "--expect": "expect",
    "--vary": "vary",
    "'tilesim info formats'": "tilesim.formats()",
    "'tilesim info target'": "tilesim.target()",
    ", not saved (see --out)": "",
}


def identifier(name: str) -> str:
    """Python's name for an operation, an input or a flag."""
    name = _RENAMED.get(name, name).lstrip("-").replace("-", "_")
    return name + "_" if keyword.iskeyword(name) else name


@functools.cache
def keywords(*command: str) -> dict[str, _core.Flag]:
    """The flags of a command such as ("run", "dropout"), by keyword."""
    flags = _core.Call([word.encode() for word in command], {}).flags()
    return {identifier(flag.name): flag for flag in flags if flag.name not in _HIDDEN}


def text_of(value: object) -> str:
    """As it would be typed. Floats keep every bit."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, str | bytes | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    if isinstance(value, type | np.dtype):
        return np.dtype(value).name
    if isinstance(value, Mapping):
        return ",".join(settings_of(value))
    if isinstance(value, Iterable):
        return ",".join(map(text_of, value)) or "()"
    return str(value)


def settings_of(mapping: Mapping[str, object], prefix: str = "") -> Iterator[str]:
    """KEY=VALUE for each item, with the keys of nested mappings joined by dots."""
    for key, value in mapping.items():
        if isinstance(value, Mapping):
            yield from settings_of(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}={text_of(value)}"


def words_for(flag: _core.Flag, value: object) -> list[tuple[str, ...]]:
    """A tuple for each time that the flag would be typed."""
    if not flag.value:
        if not isinstance(value, numbers.Integral | np.bool_):
            raise TypeError(f"{identifier(flag.name)} must be True or False, not {value!r}")
        return [(flag.name,)] if value else []
    if isinstance(value, bool) and flag.value != "X":  # Only an element's value may be a truth.
        raise TypeError(f"{identifier(flag.name)} takes a value, not {value}")
    if flag.name == "--target" and isinstance(value, Mapping):
        parameters = {key: item for key, item in value.items() if (key, item) != ("format", 1)}
        return [("--set", setting) for setting in settings_of(parameters)]
    if flag.value == "A-B" and isinstance(value, range) and value.step == 1:
        return [(flag.name, f"{value.start}-{value.stop - 1}")]
    if flag.repeats and isinstance(value, Mapping):
        return [(flag.name, setting) for setting in settings_of(value)]
    if flag.repeats and isinstance(value, list | tuple):
        return [(flag.name, text_of(item)) for item in value]
    return [(flag.name, text_of(value))]


def respelt(message: str, flags: Mapping[str, _core.Flag]) -> str:
    """With keywords in the place of flags. What it quotes is the user's, and stays."""
    names = {flag.name: name for name, flag in flags.items()}

    def replace(match: re.Match[str]) -> str:
        word = match[0]
        if word in names:
            return names[word] + ("" if message.startswith(":", match.end()) else "=")
        return _PHRASES.get(word, word)

    phrases = "|".join(map(re.escape, _PHRASES))
    return re.sub(rf"{phrases}|(?<!\w)'[^'\n]*'|(?<![^\s(])--?[A-Za-z][\w-]*", replace, message)
