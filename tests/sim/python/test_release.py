import builtins
import inspect
from pathlib import Path

import pytest

import tilesim

RELEASED = Path(__file__).parents[2] / "install/release-0.1/python.txt"


@pytest.mark.parametrize("line", RELEASED.read_text().splitlines(), ids=lambda x: x.split(":")[0])
def test_a_released_name_keeps_its_members_or_parameters(line):
    name, rest = line.split(":")
    public = getattr(tilesim, name)
    if inspect.isclass(public):
        annotated = [each for base in public.__mro__ for each in inspect.get_annotations(base)]
        assert set(rest.split()) <= {*dir(public), *annotated}
        return
    positional, named = (part.split() for part in rest.split("*"))
    parameters = inspect.signature(public).parameters
    assert list(parameters)[: len(positional)] == positional
    assert all(parameters[each].kind != inspect.Parameter.KEYWORD_ONLY for each in positional)
    assert set(named) <= set(parameters)


def test_importing_everything_hides_no_builtin_that_the_release_left():
    names = {}
    exec("from tilesim import *", names)
    assert names.keys() & vars(builtins).keys() == {"sum"}
    assert names["Device"] is tilesim.Device
