"""Running a call so that Ctrl-C, or the end of the program, stops it."""

from __future__ import annotations

import atexit
import contextlib
import os
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from . import _core

_T = TypeVar("_T")

#: Runs a function on the thread that made the call, where a debugger or a notebook expects it.
Relay = Callable[[Callable[[], Any]], Any]

#: `_thread.interrupt_main`, which some shells use for Ctrl-C, does not end a wait.
_POLL_SECONDS = 0.05

_ABANDONED = object()
_exiting = threading.Event()
_running: dict[_core.Call, threading.Event] = {}


def wait_for(call: _core.Call, work: Callable[[Relay], _T], is_short: bool = False) -> _T:
    """Returns what `work` does. Only the main thread gets signals, so only it needs a helper.

    A short call does without one, since a thread would take longer to start than the call does.
    """
    if is_short or threading.current_thread() is not threading.main_thread():
        return _until_exit(call, lambda: work(lambda task: task()))

    tasks: queue.SimpleQueue[Callable[[], Any] | None] = queue.SimpleQueue()
    answers: queue.SimpleQueue[object] = queue.SimpleQueue()
    outcome: Future[_T] = Future()

    def relay(task: Callable[[], Any]) -> object:
        tasks.put(task)
        if (answer := answers.get()) is _ABANDONED:
            raise SystemExit
        return answer

    def help_out() -> None:
        try:
            outcome.set_result(work(relay))
        except BaseException as error:
            outcome.set_exception(error)
        tasks.put(None)

    helper = threading.Thread(target=help_out, name="tilesim", daemon=True)
    try:
        helper.start()
        while (task := _next_of(tasks)) is not None:
            answers.put(task())
    finally:
        call.stop()
        answers.put(_ABANDONED)
        if helper.is_alive():
            helper.join()
    return outcome.result()


def _next_of(items: queue.SimpleQueue[_T]) -> _T:
    while True:
        with contextlib.suppress(queue.Empty):
            return items.get(timeout=_POLL_SECONDS)


def _until_exit(call: _core.Call, work: Callable[[], _T]) -> _T:
    done = _running[call] = threading.Event()
    try:
        if _exiting.is_set():
            raise SystemExit
        return work()
    finally:
        del _running[call]
        done.set()


@atexit.register
def _stop_daemon_threads() -> None:
    """One that was still simulating when the process tore itself down would crash it."""
    _exiting.set()
    for call, done in _running.copy().items():
        call.stop()
        done.wait()


os.register_at_fork(after_in_child=_running.clear)
