from collections.abc import Callable, Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

version: str
max_sweep_points: int

class Keyword:
    name: str  # As on the command line, without the dashes.
    keyword: str
    placeholder: str  # What the help calls it. Empty for a switch.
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
    all_inputs: list[str]  # With those that may be left out.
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

class CheckPlan:
    def __init__(
        self,
        buffers: Mapping[str, Buffer],
        golden: Callable[[_Arrays, Chip, list[tuple[int, int]]], dict[str, bytes]],
        adjust: Callable[[_Arrays], dict[str, bytes]] | None,
        max_elements: int,
        stochastic_rounding: bool,
        traps: bool,
        nan_padding: bool,
        lengths: Mapping[str, Callable[[int], int]],
        /,
    ) -> None: ...

class Call:
    def __init__(self, subject: str, /) -> None: ...
    def keywords(self, command: str, /) -> list[Keyword]: ...
    def open_model(self, path: bytes, contents: bytes | None, /) -> tuple[_Ports, _Ports]: ...
    def add_source(self, path: bytes, text: bytes | None, /) -> None: ...
    def add_array(
        self, role: str, name: bytes, label: bytes, descr: str, shape: Sequence[int], data: bytes, /
    ) -> None: ...
    def add_elements(self, name: bytes, elements: object, /) -> None: ...
    def add_zeroed_result(self, name: bytes, type: str, shape: object, /) -> None: ...
    def add_axis(self, name: str, values: Sequence[object], /) -> None: ...
    def add_note(self, note: str, /) -> None: ...
    def set(self, option: Keyword, value: object, /) -> None: ...
    def change_target(self, key: str, value: object, /) -> None: ...
    def resume_from(self, path: bytes, contents: bytes, /) -> None: ...
    def keep_page(self) -> None: ...
    def stop(self) -> None: ...
    def notes(self) -> list[str]: ...
    def target(self) -> str: ...
    def simulate(self) -> tuple[_Arrays, str, str, str]: ...
    def sweep(self) -> tuple[list[str], list[list[str]], str]: ...
    def verify(self, plan: CheckPlan, /) -> tuple[int, str, int | None]: ...

def operations() -> list[Operation]: ...
def formats() -> list[str]: ...
