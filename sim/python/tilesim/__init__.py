"""A cycle-level simulator of an IPU-style chip.

>>> y = tilesim.quantise(x, "e4m3fn", round="sr", seed=1)
>>> y.cycles, y.summary, y.report

Every operation of `tilesim run` is a function here, and every option a keyword.
"""

from . import _core
from ._arrays import PerReplica as PerReplica
from ._codelets import Chip as Chip, run_codelet as run_codelet, verify_codelet as verify_codelet
from ._device import Device as Device
from ._errors import (
    AssemblyError as AssemblyError,
    Error as Error,
    InputError as InputError,
    Note as Note,
    TileFault as TileFault,
    VerificationError as VerificationError,
)
from ._machine import formats as formats, target as target
from ._models import run_model as run_model
from ._operations import *  # noqa: F403
from ._results import Array as Array, Outputs as Outputs, Report as Report
from ._stepper import Effect as Effect, Snapshot as Snapshot, Step as Step, Stepper as Stepper
from ._sweeps import Sweep as Sweep, sweep as sweep

__version__: str = _core.version

# Tracebacks, help() and pickles use these names, and the private modules may move.
for _name, _public in globals().copy().items():
    if not _name.startswith("_"):
        _public.__module__ = __name__

# `from tilesim import *` leaves Python's own max alone.
globals()["__all__"] = [_name for _name in globals() if _name[0] != "_" and _name != "max"]
