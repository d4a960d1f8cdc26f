"""What can be simulated."""

from __future__ import annotations

import json
from collections.abc import Mapping

from . import _core
from ._request import FileName, Request


def target(base: FileName | Mapping[str, object] = "mk2", /) -> dict[str, int | str]:
    """Every parameter of a chip, checked: "mk2", "bow", "c600", a file, or changes to the Mk2.

    Any function takes the result as `target=`, and `json.dump` makes a target file of it.
    """
    request = Request("run", "exec")
    request.add_options("target", {"target": base})
    return dict(json.loads(request.to_call().target()))


def formats() -> list[str]:
    """The named float formats. A dict such as {"e": 4, "m": 3, "bias": 7} describes any other."""
    return _core.formats()
