# Written by _stubs.py, from the registry of operations.

from collections.abc import Iterable, Mapping, Sequence
from typing import SupportsFloat, TypedDict

from numpy.typing import ArrayLike, DTypeLike
from typing_extensions import Unpack

from ._arrays import Input
from ._request import FileName
from ._results import Array

class _Options(TypedDict, total=False):
    dtype: DTypeLike | None
    replicas: int | None
    rng_state: str | None
    load_rng: FileName | None
    seed: int | None
    modifier: int | None
    seeding: str | None
    stochastic_rounding: bool
    nan_on_overflow: bool
    repeat: int | None
    target: FileName | Mapping[str, object] | None
    tiles: int | None
    clocked: str | int | Iterable[int] | None
    no_lockstep: bool
    vector_bits: int | None
    threads: int | None
    max_cycles: int | None
    verify: bool
    expect: ArrayLike | None
    exact: ArrayLike | None
    strict: bool
    rtol: SupportsFloat | None
    atol: SupportsFloat | None
    ignore: str | Sequence[str] | None
    save_rng: FileName | None
    check: bool
    profile: bool
    report: FileName | bool | None
    trace: FileName | Sequence[FileName] | None
    trace_tiles: str | int | Iterable[int] | None
    trace_cycles: str | range | None
    trace_readable: bool

def uniform(
    shape: int | Sequence[int] | None = None,
    min: SupportsFloat | None = 0,
    max: SupportsFloat | None = 1,
    **options: Unpack[_Options],
) -> Array: ...
def log_uniform(
    shape: int | Sequence[int] | None = None,
    min: SupportsFloat | None = 1,
    max: SupportsFloat | None = 1000,
    *,
    base: SupportsFloat | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def bernoulli(
    shape: int | Sequence[int] | None = None,
    p: SupportsFloat | None = 0.5,
    **options: Unpack[_Options],
) -> Array: ...
def normal(
    shape: int | Sequence[int] | None = None,
    mean: SupportsFloat | None = 0,
    stddev: SupportsFloat | None = 1,
    **options: Unpack[_Options],
) -> Array: ...
def truncated_normal(
    shape: int | Sequence[int] | None = None,
    mean: SupportsFloat | None = 0,
    stddev: SupportsFloat | None = 1,
    *,
    alpha: SupportsFloat | None = 2,
    **options: Unpack[_Options],
) -> Array: ...
def dropout(
    x: Input | None = None,
    keep: SupportsFloat | None = 0.5,
    scale: SupportsFloat | None = None,
    *,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def shaped_dropout(
    x: Input | None = None,
    keep: SupportsFloat | None = 0.5,
    scale: SupportsFloat | None = None,
    *,
    mask_shape: int | Sequence[int] | None = None,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def cast(
    x: Input | None = None,
    to: DTypeLike | None = None,
    metadata: SupportsFloat | None = 128,
    *,
    bits: Input | None = None,
    from_metadata: SupportsFloat | None = None,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def fill(
    shape: int | Sequence[int] | None = None,
    value: SupportsFloat | None = 0,
    metadata: SupportsFloat | None = 128,
    **options: Unpack[_Options],
) -> Array: ...
def add(
    x: Input | None = None,
    y: Input | None = None,
    *,
    bits: Input | None = None,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def subtract(
    x: Input | None = None,
    y: Input | None = None,
    *,
    bits: Input | None = None,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def multiply(
    x: Input | None = None,
    y: Input | None = None,
    *,
    bits: Input | None = None,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def divide(
    x: Input | None = None,
    y: Input | None = None,
    *,
    bits: Input | None = None,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def quotient(
    x: Input | None = None,
    y: Input | None = None,
    *,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def maximum(
    x: Input | None = None,
    y: Input | None = None,
    *,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def minimum(
    x: Input | None = None,
    y: Input | None = None,
    *,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def less(
    x: Input | None = None,
    y: Input | None = None,
    *,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def equal(
    x: Input | None = None,
    y: Input | None = None,
    *,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def negate(
    x: Input | None = None,
    *,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def relu(
    x: Input | None = None,
    *,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def exp(
    x: Input | None = None,
    *,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def log(
    x: Input | None = None,
    *,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def sqrt(
    x: Input | None = None,
    *,
    bits: Input | None = None,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def sigmoid(
    x: Input | None = None,
    *,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def tanh(
    x: Input | None = None,
    *,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def clamp(
    x: Input | None = None,
    low: Input | None = None,
    high: Input | None = None,
    *,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def where(
    condition: Input | None = None,
    x: Input | None = None,
    y: Input | None = None,
    *,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def sum(
    x: Input | None = None,
    axes: int | Sequence[int] | None = None,
    *,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def max(
    x: Input | None = None,
    axes: int | Sequence[int] | None = None,
    *,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def transpose(
    x: Input | None = None,
    axes: int | Sequence[int] | None = None,
    *,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def quantise(
    x: Input | None = None,
    format: DTypeLike | Mapping[str, object] | None = None,
    round: str | None = "rn",
    *,
    bits: Input | None = None,
    random_bits: SupportsFloat | None = None,
    sr_scheme: str | None = None,
    noise: str | None = None,
    noise_offset: SupportsFloat | None = None,
    noise_scale: SupportsFloat | None = None,
    noise_min: SupportsFloat | None = None,
    noise_max: SupportsFloat | None = None,
    noise_p: SupportsFloat | None = None,
    saturate: bool = False,
    packed: bool = False,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def unpack(
    x: Input | None = None,
    format: DTypeLike | Mapping[str, object] | None = None,
    to: DTypeLike | None = "float32",
    *,
    scales: Input | None = None,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def matmul(
    x: Input | None = None,
    y: Input | None = None,
    partials: DTypeLike | None = None,
    parts: SupportsFloat | None = None,
    *,
    format: DTypeLike | Mapping[str, object] | None = None,
    y_format: str | None = None,
    scale: SupportsFloat | None = None,
    y_scale: SupportsFloat | None = None,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...
def accumulate(
    x: Input | None = None,
    format: DTypeLike | Mapping[str, object] | None = None,
    round: str | None = "rn",
    *,
    y: Input | None = None,
    bits: Input | None = None,
    random_bits: SupportsFloat | None = None,
    sr_scheme: str | None = None,
    noise: str | None = None,
    noise_offset: SupportsFloat | None = None,
    noise_scale: SupportsFloat | None = None,
    noise_min: SupportsFloat | None = None,
    noise_max: SupportsFloat | None = None,
    noise_p: SupportsFloat | None = None,
    saturate: bool = False,
    series: str | None = None,
    checkpoints: SupportsFloat | None = None,
    shape: int | Sequence[int] | None = None,
    **options: Unpack[_Options],
) -> Array: ...

quantize = quantise

class _Methods:
    uniform = staticmethod(uniform)
    log_uniform = staticmethod(log_uniform)
    bernoulli = staticmethod(bernoulli)
    normal = staticmethod(normal)
    truncated_normal = staticmethod(truncated_normal)
    dropout = staticmethod(dropout)
    shaped_dropout = staticmethod(shaped_dropout)
    cast = staticmethod(cast)
    fill = staticmethod(fill)
    add = staticmethod(add)
    subtract = staticmethod(subtract)
    multiply = staticmethod(multiply)
    divide = staticmethod(divide)
    quotient = staticmethod(quotient)
    maximum = staticmethod(maximum)
    minimum = staticmethod(minimum)
    less = staticmethod(less)
    equal = staticmethod(equal)
    negate = staticmethod(negate)
    relu = staticmethod(relu)
    exp = staticmethod(exp)
    log = staticmethod(log)
    sqrt = staticmethod(sqrt)
    sigmoid = staticmethod(sigmoid)
    tanh = staticmethod(tanh)
    clamp = staticmethod(clamp)
    where = staticmethod(where)
    sum = staticmethod(sum)
    max = staticmethod(max)
    transpose = staticmethod(transpose)
    quantise = staticmethod(quantise)
    quantize = staticmethod(quantize)
    unpack = staticmethod(unpack)
    matmul = staticmethod(matmul)
    accumulate = staticmethod(accumulate)
