import copy
import html
import json
import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import tilesim

ROOT = Path(__file__).parents[3]


def data_of(report):
    return json.loads(re.search(r'id="data">(.*?)</script>', report.html)[1])


def test_a_result_is_an_ordinary_array(x):
    y = tilesim.dropout(x, 1, 1)
    assert isinstance(y, np.ndarray) and y.flags.writeable and y.flags.c_contiguous
    assert repr(y) == repr(x)
    assert type(y + 1) is np.ndarray and type(y.sum()) is np.float32
    y += 1
    assert y.cycles > 0
    np.save("y.npy", y)
    assert (np.load("y.npy") == x + 1).all()


def test_what_is_made_from_a_result_claims_no_cycles(x):
    y = tilesim.dropout(x)
    for made in y[1:], y.T, np.zeros_like(y):
        with pytest.raises(
            AttributeError, match="only the array that tilesim returned has 'cycles'"
        ):
            _ = made.cycles
        assert made._repr_html_() is None


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda y: pickle.loads(pickle.dumps(y))])
def test_a_result_survives_pickling(duplicate, x):
    y = tilesim.dropout(x, tiles=4)
    twin = duplicate(y)
    assert (twin == y).all() and not np.shares_memory(twin, y)
    assert twin.summary == y.summary
    assert data_of(twin.report)["steps"]


def test_a_later_report_is_of_the_run_as_it_was(x):
    at_once = tilesim.quantise(x, "e5m2", "sr", tiles=4, report="run.html")
    assert at_once.report.html == Path("run.html").read_text()
    later = tilesim.quantise(x, "e5m2", "sr", tiles=4, trace="run.json", trace_tiles=0)
    x[:] = later[:] = 0
    Path("run.json").unlink()
    for key in "steps", "histograms", "source":
        assert data_of(later.report)[key] == data_of(at_once.report)[key]
    assert not Path("run.json").exists()
    later.report.save("saved.html")
    assert Path("saved.html").read_text() == later.report.html


def test_a_report_is_refused_once_the_runs_files_have_changed(x):
    Path("chip.json").write_text('{"tiles": 4}')
    y = tilesim.dropout(x, target="chip.json")
    Path("chip.json").write_text('{"tiles": 5}')
    with pytest.raises(tilesim.Error, match="files have changed"):
        _ = y.report
    y = tilesim.dropout(x, target="chip.json", report=True)
    Path("chip.json").unlink()
    assert data_of(y.report)["steps"] and not any(Path().iterdir())


def test_a_notebook_shows_the_cycles_and_text_stays_text(x):
    y = tilesim.dropout(x, tiles=4, trace="<img>.json")
    shown = y._repr_html_()
    assert f"<b>{y.cycles:,} cycles</b>" in shown and "&lt;img&gt;.json" in shown
    assert "--" not in y.table
    assert html.unescape(re.search('srcdoc="([^"]*)"', y.report._repr_html_())[1]) == y.report.html


def test_a_sweep_equals_its_runs(x):
    formats = ["e5m2", {"e": 3, "m": 2}]
    grid = {"format": formats, "random_bits": np.arange(1, 3), "sync.cycles": [7]}
    points = tilesim.sweep(tilesim.quantise, x, round="sx", tiles=4, vary=grid, csv="points.csv")
    assert points["format"].tolist() == [formats[0]] * 2 + [formats[1]] * 2
    assert points["random_bits"].tolist() == [1, 2, 1, 2]
    assert points["status"].tolist() == ["ok"] * 4
    last = tilesim.quantise(x, formats[1], "sx", random_bits=2, tiles=4, target={"sync.cycles": 7})
    assert points["cycles_total"][-1] == last.cycles
    assert points["rms_error"][-1] == pytest.approx(np.sqrt(np.mean((last - x) ** 2)))
    assert len(Path("points.csv").read_text().splitlines()) == 5
    assert len(data_of(points.report)["rows"]) == 4
    assert points._repr_html_().count("<tr>") == 5


def test_a_failed_point_has_its_reason():
    grid = {"dtype": [np.float16, np.int8], "shape": [(2, 3)], "seed": [2**64 - 1]}
    points = tilesim.sweep("log-uniform", tiles=1, vary=grid)
    assert points["status"].tolist() == ["ok", "failed"]
    assert points["shape"].tolist() == [(2, 3)] * 2
    assert points["seed"].tolist() == [2**64 - 1] * 2
    assert np.isnan(points["cycles_total"]).tolist() == [False, True]
    assert "not int8" in points["reason"][1]


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({}, "vary is empty"),
        ({"kep": [1]}, "^vary: .*did you mean keep"),
        ({"keep": []}, "keep has no values"),
        ({"keep": [None, 1]}, "cannot take None"),
        ({"seed": range(10**12)}, "at most"),
        ({"keep": 0.5}, "must be a list"),
    ],
)
def test_a_bad_grid_is_refused(grid, message, x):
    with pytest.raises((tilesim.InputError, TypeError), match=message):
        tilesim.sweep("dropout", x, vary=grid)


@pytest.mark.filterwarnings("ignore:the input x was not given")
def test_the_manuals_examples_run():
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/guides/python.md").read_text(), re.S)
    assert blocks
    exec("\n".join(blocks), {})
