"""A run at each point of a grid."""

from __future__ import annotations

import html
import itertools
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._codelets import request_for as codelet_request_for, run_codelet
from ._errors import InputError
from ._models import Model, request_for
from ._options import identifier, keywords, setting_of
from ._registry import OPERATIONS
from ._request import Request, warn_of
from ._results import Report
from ._waiting import wait_for

_MOST_ROWS_SHOWN = 60


class Sweep(dict[str, NDArray[Any]]):
    """Columns by name, with an element for each point: `pandas.DataFrame` takes it as it is.

    A point that failed has its `status` and `reason`, and NaN for its figures.
    """

    #: A page of curves.
    report: Report

    def _repr_html_(self) -> str:
        def row(tag: str, cells: Iterable[object]) -> str:
            texts = (f"{cell:.6g}" if isinstance(cell, float) else str(cell) for cell in cells)
            return (
                "<tr>" + "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts) + "</tr>"
            )

        shown = {k: v for k, v in self.items() if any(x == x and str(x) for x in v.tolist())}
        rows = list(zip(*shown.values(), strict=True))
        body = "".join(row("td", cells) for cells in rows[:_MOST_ROWS_SHOWN])
        more = f"<p>and {len(rows) - _MOST_ROWS_SHOWN} more</p>" if rows[_MOST_ROWS_SHOWN:] else ""
        return f"<table>{row('th', shown)}{body}</table>{more}"


def sweep(
    operation: Callable[..., object] | Model,
    /,
    *args: Any,
    vary: Mapping[str, Iterable[object]],
    **options: object,
) -> Sweep:
    """Runs an operation, a model or `run_codelet` for every combination of the values in `vary`.

    `vary` maps options or target keys to their values, and the last changes fastest. The other
    arguments are that function's, or those of `run_model`. `csv=FILE` also saves the rows.

    >>> sweep(quantise, x, "e4m3fn", round="sx", vary={"random_bits": range(1, 9)})
    """
    request = _request_for(operation, args, options)
    if not vary:
        raise InputError("vary is empty; give it names and values, such as {'seed': [1, 2]}")
    axes = {name: _add_axis(request, name, values) for name, values in vary.items()}
    call = request.to_call()
    names, rows, page = wait_for(call, lambda _: call.sweep())
    warn_of(call.notes())
    result = Sweep()
    for name, values in zip(
        axes, zip(*itertools.product(*axes.values()), strict=True), strict=True
    ):
        result[name] = _settings(list(values))
    for name, cells in list(zip(names, zip(*rows, strict=True), strict=True))[len(axes) :]:
        result[name] = np.array(cells) if name in ("status", "reason") else _figures(cells)
    result.report = Report(page)
    return result


def _request_for(
    subject: Callable[..., object] | Model, args: tuple[Any, ...], options: dict[str, Any]
) -> Request:
    if subject is run_codelet:
        return codelet_request_for("sweep", *args, **options)[0]
    name = subject.__name__ if callable(subject) else subject
    if isinstance(name, str) and (found := OPERATIONS.get(identifier(name))):
        return found.request("sweep", args, options)
    if callable(subject) or (isinstance(name, str) and not {".", os.sep} & {*name}):
        raise InputError(f"{name!r} is not a model's file, nor one of {', '.join(OPERATIONS)}")
    if len(args) > 1:
        raise TypeError("sweep() takes a model's inputs as one dict")
    inputs = args[0] if args else options.pop("inputs", None)
    return request_for("sweep", subject, inputs, options)[0]


def _add_axis(request: Request, name: str, values: Iterable[object]) -> list[object]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeError(f"vary[{name!r}] must be a list of values, not {values!r}")
    listed = list(itertools.islice(values, _core.max_sweep_points + 1))  # One more is refused.
    if any(value is None for value in listed):
        raise InputError(f"vary[{name!r}] cannot take None")
    option = keywords(request.command, request.subject).get(name)
    request.axes[option.name if option else name] = [setting_of(value) for value in listed]
    return listed


def _settings(values: list[object]) -> NDArray[Any]:
    if all(isinstance(value, str) for value in values) or all(
        isinstance(value, int | float | np.number | np.bool_) for value in values
    ):
        column = np.array(values)
        if column.tolist() == values:  # A mixture of large and small seeds would become floats.
            return column
    return np.fromiter(values, dtype=object)


def _figures(cells: tuple[str, ...]) -> NDArray[Any]:
    if all(cell.isdigit() for cell in cells):
        return np.array([int(cell) for cell in cells])
    return np.array([float(cell or "nan") for cell in cells])
