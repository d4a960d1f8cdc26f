from collections.abc import Callable, Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

version: str
max_sweep_points: int

class Flag:
    name: str
    value: str  # What the help calls it. Empty for a switch.
    help: str
    repeats: bool

class Option:
    name: str
    default: str

class Operation:
    name: str
    alias: str
    summary: str
    options: list[Option]
    inputs: list[str]
    types: str
    takes_codes: bool
    rounds: bool

class Parameters:
    workers: int
    stochastic_rounding: bool
    nan_on_overflow: bool

class Chip:
    parameters: Parameters
    def draw(self, tile: int, worker: int, count: int, /) -> NDArray[Any]: ...

class Buffer:
    def __init__(
        self, type: str, is_input: bool, is_output: bool, value: bytes | None, /
    ) -> None: ...

_Arrays = dict[str, NDArray[Any]]
_Ports = list[tuple[str, str, bool]]

class Call:
    def __init__(self, words: Sequence[bytes], files: Mapping[bytes, bytes], /) -> None: ...
    def flags(self) -> list[Flag]: ...
    def stop(self) -> None: ...
    def notes(self) -> list[str]: ...
    def simulate(self) -> tuple[_Arrays, str, str]: ...
    def sweep(self) -> list[list[str]]: ...
    def ports(self) -> tuple[_Ports, _Ports]: ...
    def target(self) -> str: ...
    def verify(
        self,
        buffers: Mapping[str, Buffer],
        golden: Callable[[_Arrays, Chip, list[tuple[int, int]]], dict[str, bytes]],
        adjust: Callable[[_Arrays], dict[str, bytes]] | None,
        max_elements: int,
        stochastic_rounding: bool,
        /,
    ) -> tuple[int, str, int | None]: ...

def operations() -> list[Operation]: ...
def formats() -> list[str]: ...
