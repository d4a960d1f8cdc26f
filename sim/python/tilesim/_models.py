"""ONNX models."""

from __future__ import annotations

import contextlib
import importlib
import os
from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Input, PerReplica, as_array, as_codes, is_narrow, typed, widened
from ._errors import InputError
from ._options import encoded
from ._request import FileName, Request
from ._results import Outputs, simulate

#: What messages call a model that is in memory.
_IN_MEMORY = b"model.onnx"


class _Message(Protocol):
    def SerializeToString(self) -> bytes: ...


Model = FileName | bytes | _Message


def run_model(
    model: Model, inputs: Mapping[str, Input] | Input | None = None, **options: object
) -> Outputs:
    """Runs an ONNX model, and returns its outputs by name.

    model: a file, its bytes, or an `onnx.ModelProto`.
    inputs: arrays by name. If the model needs just one, it may stand alone.
    options: round, and those of an operation for the run, the replicas and the machine.
    """
    request, types = request_for("run", model, inputs, options)
    return simulate(
        request, lambda arrays: Outputs({k: _decoded(v, types[k]) for k, v in arrays.items()})
    )


def request_for(
    command: str,
    model: Model,
    inputs: Mapping[str, Input] | Input | None,
    options: Mapping[str, object],
) -> tuple[Request, dict[str, str]]:
    """Also returns the type of each output."""
    request = Request(command, "model")
    if isinstance(model, str | os.PathLike):
        request.sources.append((encoded(model), None))
    elif isinstance(model, bytes):
        request.sources.append((_IN_MEMORY, model))
    elif hasattr(model, "SerializeToString"):
        request.sources.append((_IN_MEMORY, model.SerializeToString()))
    else:
        raise TypeError(
            f"expected an ONNX file, its bytes or a ModelProto, not {type(model).__name__}"
        )
    ports, outputs = _core.Call("model").open_model(*request.sources[0])
    types = {name: dtype for name, dtype, _ in ports}
    if not isinstance(inputs, Mapping) and inputs is not None:
        needed = [name for name, _, has_default in ports if not has_default] or list(types)
        if len(needed) != 1:
            raise InputError(f"give the inputs as a dict; the model has {list(types)}")
        inputs = {needed[0]: inputs}
    for name, value in (inputs or {}).items():
        if name not in types:
            raise InputError(f"the model has no input {name!r}; it has {list(types)}")
        _add_input(request, name, value, types[name])
    request.add_options("run_model" if command == "run" else command, options)
    return request, {name: dtype for name, dtype, _ in outputs}


def _is_narrow_float(dtype: str) -> bool:
    return dtype.startswith(("bfloat", "float8"))


def _add_input(request: Request, name: str, value: Input, dtype: str) -> None:
    if isinstance(value, int | float) and not _is_narrow_float(dtype):
        request.add_number(name, value)
        return
    array = as_array(name, value)
    if not _is_narrow_float(dtype):
        array = (
            typed(array, dtype, request.notes)
            if isinstance(value, list | tuple | range)
            else widened(array)
        )
    elif is_narrow(array.dtype) and array.dtype.name != dtype:
        raise InputError(f"the input {name!r} is {dtype}, not {array.dtype}")
    request.add_array(
        "per-replica" if isinstance(value, PerReplica) else "input", name, as_codes(array)
    )


def _decoded(array: NDArray[Any], dtype: str) -> NDArray[Any]:
    """NumPy has no narrow floats of its own, so without ml_dtypes they stay codes."""
    if _is_narrow_float(dtype):
        with contextlib.suppress(ImportError):
            return array.view(np.dtype(getattr(importlib.import_module("ml_dtypes"), dtype)))
    return array
