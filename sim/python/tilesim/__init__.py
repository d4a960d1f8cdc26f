"""A cycle-level simulator of an IPU-style chip.

>>> y = tilesim.quantise(x, "e4m3fn", round="sr", seed=1)
>>> y.cycles, y.summary, y.report

Every operation of `tilesim run` is a function here, and every option a keyword.
"""

from . import _core
from ._arrays import PerReplica
from ._codelets import Chip, run_codelet, verify_codelet
from ._errors import AssemblyError, Error, InputError, Note, TileFault, VerificationError
from ._machine import formats, target
from ._models import run_model
from ._operations import *  # noqa: F403
from ._results import Array, Outputs, Report
from ._sweeps import Sweep, sweep

__version__: str = _core.version

# Tracebacks, help() and pickles use these names, and the private modules may move.
for _public in (
    Array, AssemblyError, Chip, Error, InputError, Note, Outputs, PerReplica, Report, Sweep,
    TileFault, VerificationError, formats, run_codelet, run_model, sweep, target, verify_codelet,
):  # fmt: skip
    _public.__module__ = __name__
