"""A command for the compiled module, built from Python's arguments."""

from __future__ import annotations

import contextlib
import copy
import difflib
import inspect
import os
import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from numpy.typing import NDArray

from . import _core
from ._arrays import as_npy
from ._errors import Error, InputError, Note, TileFault
from ._options import keywords, respelt, text_of, words_for
from ._waiting import Relay, wait_for

_T = TypeVar("_T")

FileName = str | os.PathLike[str]


class Scratch(str):
    """The name of a file in a directory that lasts as long as one run."""


class Request:
    """It holds copies of its arrays and generator states, so that the run can be repeated."""

    def __init__(self, *command: str) -> None:
        #: Such as ("run", "dropout"). It decides which keywords there are.
        self.command = command
        #: The command, and then each operand, or flag with its value.
        self.words: list[tuple[str, ...]] = [(word,) for word in command]
        self.memory_files: dict[str, bytes] = {}
        self.scratch_files: dict[str, bytes] = {}
        #: About the arguments, before the run adds its own.
        self.notes: list[str] = []
        self._replicas: int | None = None

    def add(self, *words: str) -> None:
        self.words.append(words)

    def add_array(self, flag: str, name: str, array: NDArray[Any], label: str = "") -> None:
        """Messages call it by its label, if it has one."""
        self.memory_files[label or name] = as_npy(array)
        self.add(flag, f"{name}={label or name}")

    def add_input(self, name: str, array: NDArray[Any], is_per_replica: bool) -> None:
        # In a model, an input can have any name, such as that of a file.
        label = name if name.isidentifier() else repr(name)
        self.add_array("--in-per-replica" if is_per_replica else "--in", name, array, label)
        if is_per_replica and array.ndim > 0:
            self._replicas = len(array)

    def add_options(self, function: str, options: Mapping[str, object]) -> None:
        """Comes after the inputs."""
        known = keywords(*self.command)
        if self._replicas is not None and options.get("replicas") is None:
            options = {**options, "replicas": self._replicas}
        if (states := options.get("load_rng")) is not None:
            with contextlib.suppress(OSError):  # The run reports it.
                self.memory_files[text_of(states)] = Path(text_of(states)).read_bytes()
        for name, value in options.items():
            if name not in known:
                near = difflib.get_close_matches(name, known, 1)
                advice = f"; did you mean {near[0]!r}?" if near else ""
                raise TypeError(f"{function}() got an unexpected keyword argument {name!r}{advice}")
            if name == "report" and isinstance(value, bool):
                self.words += [("--report", Scratch("report.html"))] if value else []
            elif value is not None:
                self.words += words_for(known[name], value)

    def scratch_file(self, name: str, contents: bytes) -> Scratch:
        self.scratch_files[name] = contents
        return Scratch(name)

    def has_seed(self) -> bool:
        return any(words[0] in ("--seed", "--modifier", "--load-rng") for words in self.words)

    def report_file(self) -> str | None:
        return next((words[-1] for words in self.words if words[0] == "--report"), None)

    def writing_no_files(self) -> Request:
        other = copy.copy(self)
        other.words = [
            # Reading the states out is part of the run.
            (words[0], os.devnull) if words[0] == "--save-rng" else words
            for words in self.words
            if words[0] not in ("--report", "--trace", "--trace-tiles", "--trace-cycles")
        ]
        return other

    @contextlib.contextmanager
    def opened(self) -> Iterator[Execution]:
        needs_scratch = any(isinstance(word, Scratch) for words in self.words for word in words)
        with contextlib.ExitStack() as stack:
            directory = stack.enter_context(tempfile.TemporaryDirectory()) if needs_scratch else ""
            yield Execution(self, directory)


class Execution:
    """One run of a request."""

    def __init__(self, request: Request, directory: str) -> None:
        self._directory = directory
        self.notes = request.notes.copy()
        self._report_file = request.report_file()
        self._keywords = keywords(*request.command)
        for name, contents in request.scratch_files.items():
            Path(directory, name).write_bytes(contents)
        words = [os.fsencode(self._path_of(word)) for words in request.words for word in words]
        for word in words:
            if b"\0" in word:
                raise InputError(f"{os.fsdecode(word)!r} has a null character in it")
        files = {os.fsencode(name): contents for name, contents in request.memory_files.items()}
        self.call = _core.Call(words, files)

    def _path_of(self, word: str) -> str:
        return os.path.join(self._directory, word) if isinstance(word, Scratch) else word

    def wait_for(self, work: Callable[[Relay], _T]) -> _T:
        """Gives Python's spelling to the errors of `work`."""

        def respelling(relay: Relay) -> _T:
            try:
                return work(relay)
            except Error as error:
                lines = [str(error)]
                if isinstance(error, TileFault):
                    error.source = self.without_scratch(error.source)
                    lines += self.call.notes()
                error.args = (self.respelt("\n".join(lines)),)
                raise error.with_traceback(None) from None

        return wait_for(self.call, respelling)

    def without_scratch(self, text: str) -> str:
        return text.replace(self._directory + os.sep, "") if self._directory else text

    def respelt(self, message: str) -> str:
        return respelt(self.without_scratch(message), self._keywords)

    def report_text(self) -> str:
        """Empty if there was no report, or it went to a pipe or a device."""
        file = Path(self._path_of(self._report_file or ""))
        return self.without_scratch(file.read_text(encoding="utf-8")) if file.is_file() else ""

    def warn_of_notes(self) -> list[str]:
        notes = self.notes + [self.respelt(note) for note in self.call.notes()]
        for note in notes:
            warnings.warn(note, Note, stacklevel=_levels_to_user())
        return notes


def operand_for(file: FileName) -> str:
    """A word that cannot be taken for a flag."""
    name = os.fsdecode(file)
    return os.path.join(os.curdir, name) if name.startswith("-") else name


def _levels_to_user() -> int:
    frame, levels = inspect.currentframe(), 0
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, levels = frame.f_back, levels + 1
    return levels
