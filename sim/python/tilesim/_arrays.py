"""Whatever a user passes for an array, as one in a type of NumPy's own."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError


@dataclasses.dataclass(frozen=True)
class PerReplica:
    """An input whose first axis is that of the replicas. Any other is the same on them all."""

    arrays: ArrayLike


Input = ArrayLike | PerReplica


def as_array(name: str, value: Input) -> NDArray[Any]:
    if isinstance(value, PerReplica):
        value = value.arrays
    if isinstance(value, str | bytes):
        raise TypeError(f"{name} must be an array, not text; numpy.load reads a file")
    array = np.asarray(value)
    if array.dtype.hasobject:
        raise TypeError(f"{name} must hold numbers, not Python objects")
    if isinstance(value, np.ma.MaskedArray) and value.mask.any():
        raise InputError(f"{name}: the chip has no masked elements; pass {name}.filled(...)")
    return array


def typed(numbers: NDArray[Any], name: str, notes: list[str]) -> NDArray[Any]:
    """A list has no type of its own. float64 is narrowed later, as the operation needs."""
    if numbers.dtype not in (np.int64, np.float64):
        return numbers
    if name == "float16":
        with np.errstate(over="ignore"):
            halves = numbers.astype(np.float16)
        lost = (np.isinf(halves) != np.isinf(numbers)) | ((halves == 0) != (numbers == 0))
        for value in numbers[lost][:1]:
            notes.append(f"the value {value} is outside the range of float16; use float32")
        return halves
    if "float" in name:
        return numbers.astype(np.float64)
    if name in np.sctypeDict and numbers.dtype == np.int64:
        narrowed = numbers.astype(name)
        return narrowed if (narrowed == numbers).all() else numbers
    return numbers


def is_narrow(dtype: np.dtype[Any]) -> bool:
    """Whether it is from ml_dtypes, which need not be installed."""
    return dtype.type.__module__ == "ml_dtypes"


def widened(array: NDArray[Any]) -> NDArray[Any]:
    """The same numbers, in a type of NumPy's own."""
    if not is_narrow(array.dtype):
        return array
    name = array.dtype.name
    for prefix, wide in ("int", "int8"), ("uint", "uint8"), ("complex", "c8"), ("bcomplex", "c8"):
        if name.startswith(prefix):
            return array.astype(wide)
    return array.astype(np.float32)


def as_codes(array: NDArray[Any]) -> NDArray[Any]:
    """The same bits, in a type of NumPy's own."""
    if not is_narrow(array.dtype):
        return array
    return array.view(np.dtype(f"u{array.itemsize}").newbyteorder(array.dtype.byteorder))
