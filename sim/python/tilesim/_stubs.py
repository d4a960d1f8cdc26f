"""Prints _operations.pyi. After changing an operation or an option, run:

PYTHONPATH=build/python python -m tilesim._stubs > sim/python/tilesim/_operations.pyi
"""

from __future__ import annotations

from inspect import Parameter

from . import _core
from ._registry import OPERATIONS, Operation

HEADING = """\
# Written by _stubs.py, from the registry of operations.

from collections.abc import Iterable, Mapping, Sequence
from typing import SupportsFloat, TypedDict

from numpy.typing import ArrayLike, DTypeLike
from typing_extensions import Unpack

from ._arrays import Input
from ._request import FileName
from ._results import Array
"""

#: By the option, or else by what the command line's help calls its value.
TYPES = {
    "axes": "int | Sequence[int]",
    "exact": "ArrayLike",
    "expect": "ArrayLike",
    "format": "DTypeLike | Mapping[str, object]",
    "ignore": "str | Sequence[str]",
    "report": "FileName | bool",
    "trace": "FileName | Sequence[FileName]",
    "FILE.json": "FileName",
    "": "bool",
    "N": "int",
    "X": "SupportsFloat",
    "TYPE": "DTypeLike",
    "SHAPE": "int | Sequence[int]",
    "8,128": "int | Sequence[int]",
    "A-B": "str | range",
    "all|0,4-7": "str | int | Iterable[int]",
    "mk2|bow|c600|FILE.json": "FileName | Mapping[str, object]",
}


def type_of(option: _core.Keyword) -> str:
    return (TYPES.get(option.name) or TYPES.get(option.placeholder, "str")) + (
        " | None" if option.placeholder else ""
    )


def function_of(name: str, operation: Operation, shared: set[str]) -> list[str]:
    lines = [f"def {name}("]
    for keyword, parameter in operation.signature().parameters.items():
        if keyword in shared:
            continue
        if parameter.kind == Parameter.KEYWORD_ONLY and "    *," not in lines:
            lines.append("    *,")
        option = operation.keywords.get(keyword)
        annotation = "Input | None" if option is None else type_of(option)
        lines.append(f"    {keyword}: {annotation} = {parameter.default!r},".replace("'", '"'))
    return [*lines, "    **options: Unpack[_Options],", ") -> Array: ..."]


def stubs() -> str:
    operations = list(OPERATIONS.values())
    shared = set.intersection(
        *({*each.keywords} - {*each.positional, *each.defaults} for each in operations)
    )
    lines = [HEADING, "class _Options(TypedDict, total=False):"]
    for name, option in operations[0].keywords.items():
        if name in shared:
            lines.append(f"    {name}: {type_of(option)}")
    lines.append("")
    for name, operation in OPERATIONS.items():
        if name == operation.name:
            lines += function_of(name, operation, shared)
    lines.append("")
    lines += [f"{name} = {each.name}" for name, each in OPERATIONS.items() if name != each.name]
    lines += ["", "class _Methods:", *(f"    {name} = staticmethod({name})" for name in OPERATIONS)]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(stubs(), end="")
