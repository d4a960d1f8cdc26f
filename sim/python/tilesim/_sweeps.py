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
from ._errors import InputError
from ._models import Model, request_for
from ._options import identifier, keywords, text_of
from ._registry import OPERATIONS
from ._request import Request
from ._results import Report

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
    """Runs an operation or a model for every combination of the values in `vary`, in parallel.

    `vary` maps options or target keys to their values, and the last changes fastest. The other
    arguments are the operation's, or those of `run_model`. `csv=FILE` also saves the rows.

    >>> sweep(quantise, x, "e4m3fn", round="sx", vary={"random_bits": range(1, 9)})
    """
    request = _request_for(operation, args, options)
    if not vary:
        raise InputError("vary is empty; give it names and values, such as {'seed': [1, 2]}")
    axes = {name: _add_axis(request, name, values) for name, values in vary.items()}
    if request.report_file() is None:
        request.add_options("sweep", {"report": True})

    with request.opened() as execution:
        names, *rows = execution.wait_for(lambda _: execution.call.sweep())
        execution.warn_of_notes()
        *columns, reasons = zip(*rows, strict=True)
        result = Sweep()
        for (name, values), cells in zip(axes.items(), columns, strict=False):
            result[name] = _settings([values.get(cell, cell) for cell in cells])
        result["status"] = np.array(columns[len(axes)])
        for place in range(len(axes) + 1, len(columns)):
            result[names[place]] = _figures(columns[place])
        result["reason"] = np.array([execution.respelt(reason) for reason in reasons])
        result.report = Report(execution.report_text())
    return result


def _request_for(
    subject: Callable[..., object] | Model, args: tuple[Any, ...], options: dict[str, Any]
) -> Request:
    name = subject.__name__ if callable(subject) else subject
    if isinstance(name, str) and (found := OPERATIONS.get(identifier(name))):
        return found.request("sweep", args, options)
    if callable(subject) or (isinstance(name, str) and not {".", os.sep} & {*name}):
        raise InputError(f"{name!r} is not a model's file, nor one of {', '.join(OPERATIONS)}")
    if len(args) > 1:
        raise TypeError("sweep() takes a model's inputs as one dict")
    inputs = args[0] if args else options.pop("inputs", None)
    return request_for("sweep", subject, inputs, options)[0]


def _add_axis(request: Request, name: str, values: Iterable[object]) -> dict[str, object]:
    """Returns the values, by their text."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeError(f"vary[{name!r}] must be a list of values, not {values!r}")
    values = list(
        itertools.islice(values, _core.max_sweep_points + 1)
    )  # One more gets the refusal.
    texts = [text_of(value) for value in values]
    for value, text in zip(values, texts, strict=True):
        if value is None or not text.strip() or ";" in text:
            raise InputError(f"vary[{name!r}] cannot take {value!r}")
    flag = keywords(*request.command).get(name)
    request.add("--vary", f"{flag.name[2:] if flag else name}={';'.join(texts)};")
    return dict(zip(texts, values, strict=True))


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
