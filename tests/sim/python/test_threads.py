import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import tilesim

ENDLESS = {"shape": 100_000, "repeat": 10**9, "tiles": 4}


def interrupt_once_running():
    """This thread can see the report's draft, and act, only if the run has released the GIL."""

    def watch():
        while not any(Path().glob(".tilesim-*")):
            os.sched_yield()
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=watch, daemon=True).start()


@pytest.mark.parametrize(
    "call",
    [
        lambda **more: tilesim.uniform(**ENDLESS, **more),
        lambda **more: tilesim.sweep("uniform", **ENDLESS, vary={"seed": range(9)}, **more),
        lambda **more: tilesim.run_codelet("spin:\nbri spin", max_cycles=10**18, **more),
    ],
)
def test_ctrl_c_stops_a_run_and_leaves_files_whole(call):
    Path("run.html").write_text("earlier")
    interrupt_once_running()
    with pytest.raises(KeyboardInterrupt):
        call(report="run.html")
    assert "tilesim" not in [thread.name for thread in threading.enumerate()]
    assert {file.name: file.read_text() for file in Path().iterdir()} == {"run.html": "earlier"}
    assert tilesim.fill(1, 3) == 3


def test_ctrl_c_stops_a_golden_function():
    def golden():
        os.kill(os.getpid(), signal.SIGINT)
        threading.Event().wait()

    with pytest.raises(KeyboardInterrupt):
        tilesim.verify_codelet("idle:\nexitz $mzero", "ptr:y", golden, outputs={"y": "int32"})


def mixed_job(number):
    if number % 4 == 3:
        return tilesim.run_codelet(
            "draw:\nld32 $m0, $mvertex_base, 0; urand32 $a0; st32 $a0, $m0, 0; exitz $mzero",
            "ptr:y",
            outputs={"y": ("uint32", 1)},
            kind="vertex",
            seed=number,
        )["y"]
    clocked = 0 if number % 4 == 2 else None
    x = tilesim.normal(3000, seed=number, tiles=1 + number, clocked=clocked)
    return np.append(tilesim.quantise(x, "e5m2", "sr", seed=number, tiles=20), x.cycles)


@pytest.mark.parametrize(
    "make_pool",
    [
        lambda: ThreadPoolExecutor(8),
        lambda: ProcessPoolExecutor(2, multiprocessing.get_context("fork")),
    ],
)
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_calls_at_once_equal_calls_in_turn(make_pool):
    in_turn = [mixed_job(number).tolist() for number in range(32)]
    with make_pool() as pool:
        assert [each.tolist() for each in pool.map(mixed_job, range(32))] == in_turn


def test_python_exits_cleanly_past_a_daemon_threads_run():
    program = f"""if True:
        import pathlib, threading, tilesim
        options = {ENDLESS | {"report": "run.html"}}
        threading.Thread(target=tilesim.uniform, kwargs=options, daemon=True).start()
        while not any(pathlib.Path().iterdir()): pass"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")
    assert not any(Path().iterdir())
