"""What a run returns: arrays that also know their cycles, summary and report."""

from __future__ import annotations

import dataclasses
import functools
import html
import itertools
import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import Error, TileFault, VerificationError
from ._request import FileName, Request, warn_of
from ._waiting import wait_for

_MOST_FINDINGS_SHOWN = 20
_REPEATED_BITS = (
    "this call has no seed, so it uses the same random bits as the last one that had none; "
    "give each call its own seed=, or make the calls on one tilesim.Device"
)
_unseeded_calls = itertools.count()


@dataclasses.dataclass(frozen=True)
class Report:
    """One self-contained HTML page. A notebook shows it."""

    html: str = dataclasses.field(repr=False)

    def save(self, file: FileName) -> None:
        Path(file).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        return (
            f'<iframe sandbox="allow-scripts" srcdoc="{html.escape(self.html)}" '
            'style="width: 100%; height: 48em; border: none"></iframe>'
        )


@dataclasses.dataclass
class _Run:
    request: Request | None  # None on a device, whose generators have moved on since.
    summary_text: str
    table: str
    notes: list[str]
    report: Report | None

    @functools.cached_property
    def summary(self) -> dict[str, Any]:
        return dict(json.loads(self.summary_text))

    def repeat_for_report(self) -> Report:
        if self.request is None:
            raise Error("a call on a Device cannot be repeated; give it report=True")
        call = self.request.for_report().to_call()
        _, summary, _, page, *_ = wait_for(call, lambda _: call.simulate())
        again = json.loads(summary)
        if any(again[key] != self.summary[key] for key in ("target", "cycles", "instructions")):
            raise Error("the run's files have changed since; run it again for a report")
        return Report(page)


class _Result:
    _run: _Run

    @property
    def cycles(self) -> int:
        """Of the whole run. `summary["steps"]` has those of each step."""
        return int(self.summary["cycles"]["total"])

    @property
    def summary(self) -> dict[str, Any]:
        """What `tilesim run --json` prints."""
        return self._run.summary

    @property
    def table(self) -> str:
        """What `tilesim run` prints."""
        return self._run.table

    @property
    def notes(self) -> list[str]:
        """Each was also a `Note` warning."""
        return self._run.notes

    @property
    def report(self) -> Report:
        """It needs a profile, so unless `report=` was given, the first use repeats the run."""
        if self._run.report is None:
            self._run.report = self._run.repeat_for_report()
        return self._run.report

    def _repr_html_(self) -> str | None:
        if "_run" not in vars(self):
            return None
        heading, _, rest = self.table.encode(errors="replace").decode().partition("\n")
        return (
            f"<pre>{html.escape(repr(self))}</pre><details><summary><b>{self.cycles:,} cycles</b>"
            f" &middot; {html.escape(heading)}</summary>"
            f"<pre>{html.escape(rest.strip())}</pre></details>"
        )


class Array(_Result, np.ndarray[Any, np.dtype[Any]]):
    """A NumPy array that came from a run. Arrays that are made from it know nothing of the run."""

    _outputs: dict[str, NDArray[Any]]

    @property
    def outputs(self) -> dict[str, NDArray[Any]]:
        """The run's other outputs, by name: `scales` beside MX codes, `partials` beside sums."""
        return self._outputs

    if not TYPE_CHECKING:  # Or a checker would take any name for an attribute.

        def __getattr__(self, name: str) -> Any:
            if name in (*vars(_Result), "outputs"):
                raise AttributeError(
                    f"only the array that tilesim returned has {name!r}, not views or copies"
                )
            raise AttributeError(f"'Array' object has no attribute {name!r}")

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def __array_wrap__(
        self, array: Any, context: Any = None, return_scalar: bool | None = None
    ) -> Any:
        if array is self:  # Arithmetic in place.
            return self
        plain = np.asarray(array)
        return plain[()] if plain.ndim == 0 else plain

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        return _restore_array, (np.asarray(self), vars(self))

    def __deepcopy__(self, memo: Any) -> Array:
        return _restore_array(np.array(self), vars(self))


def as_result(arrays: dict[str, NDArray[Any]]) -> Array:
    """An operation's output, which carries any others."""
    return _restore_array(arrays.pop("out"), {"_outputs": arrays})


def _restore_array(plain: NDArray[Any], attributes: dict[str, Any]) -> Array:
    array = plain.view(Array)
    vars(array).update(attributes)
    return array


class Outputs(_Result, dict[str, NDArray[Any]]):
    """The arrays that a run left, by name."""


_R = TypeVar("_R", Array, Outputs)


def simulate(
    request: Request,
    wrap: Callable[[dict[str, NDArray[Any]]], _R],
    device: _core.Device | None = None,
) -> _R:
    call: _core.Call = request.to_call(device)
    is_short = device is not None and request.is_short()
    try:
        arrays, text, table, page, is_random, has_failed = wait_for(
            call, lambda _: call.simulate(), is_short
        )
    except TileFault as fault:
        fault.args = ("\n".join([str(fault), *call.notes()]),)
        raise
    notes = call.notes()
    repeats_bits = is_random and device is None and not request.has_seed()
    if repeats_bits and next(_unseeded_calls) > 0:
        notes.append(_REPEATED_BITS)
    warn_of(notes)
    result = wrap(arrays)
    result._run = _Run(
        None if device else request, text, table, notes, Report(page) if page else None
    )
    if not has_failed:
        return result

    summary = result.summary
    problems = [finding["message"] for finding in summary.get("findings", [])]
    if len(problems) > _MOST_FINDINGS_SHOWN:
        problems[_MOST_FINDINGS_SHOWN:] = ["result.summary['findings'] has the rest"]
    if "mismatch" in summary:
        problems.insert(0, summary["mismatch"])
    error = VerificationError("\n".join(problems))
    error.result = result
    raise error
