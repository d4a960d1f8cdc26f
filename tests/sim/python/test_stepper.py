import numpy as np
import pytest

import tilesim

MEMORY = 0x4C000  # `run` takes an offset from here.
DATA = 0x80000
PROGRAM = """
.supervisor
main:   setzi $m1, 1 << 19
        put $FP_ICTL, $m1
        setzi $m1, worker
        run $m1, $m0, 0
        sync 2
        sync 3
.worker
worker: ld64 $a0:1, $mvertex_base, $mzero, 0
        f32v2tof16 $a2, $a0:1
        st32 $a2, $mvertex_base, $mzero, 2
        exitz $mzero
"""


def started(argument=DATA - MEMORY, **options):
    tile = tilesim.Stepper(**options)
    tile.load("round.S", text=PROGRAM)
    tile.write(DATA, np.array([1 + 2**-12, 1 + 2**-12], ">f4"))
    tile.start("main", argument)
    return tile


def test_steps_tell_what_each_cycle_did():
    tile = started()
    tile.inject_draw(0, 0x0000_1FFF)
    steps = []
    while tile.running:
        steps.append(tile.step())
    assert [step.cycle for step in steps] == list(range(tile.cycle))
    assert {step.context for step in steps} == {None, "supervisor", 0}
    _, rounds, stores, _ = (step for step in steps if step.context == 0)
    assert (rounds.source, rounds.instruction) == ("round.S:11", "f32v2tof16 $a2, $a0:1")
    assert rounds.effects == (("register", "$a2", None, 0x3C003C01), ("draw", "draw", None, 0x1FFF))
    assert stores.effects == (("store", "st32", DATA + 8, 0x3C003C01),)
    assert tile.read(DATA + 8, 2, np.float16).tolist() == [1 + 2**-10, 1]


def test_a_snapshot_restores_into_another_tile():
    tile = started()
    tile.set_generator(0, 1 << 63, 5)
    while not tile.is_active(0):
        tile.step("supervisor")
    other = tilesim.Stepper()
    other.restore(tile.snapshot())
    assert other.generator(0) == (1 << 63, 5)
    other.set(0, "m3", -1)
    tile.run()
    other.run()
    assert other.registers(0) == tile.registers(0) | {"$m3": 0xFFFFFFFF}
    assert other.cycle == tile.cycle


def test_the_target_applies():
    tile = started(target={"rounding.bits": 1, "generator.kind": "lfsr"})
    tile.inject_draw(0, 0x1FFF)
    tile.run()
    assert tile.read(DATA + 8, 1).tolist() == [0x3C003C00]


def test_errors_are_exceptions():
    tile = started(argument=0xA0000)
    with pytest.raises(tilesim.TileFault, match="0xec000 is not mapped") as fault:
        tile.run()
    assert (fault.value.worker, fault.value.source) == (0, "round.S:10")
    with pytest.raises(tilesim.AssemblyError, match="<text>:1"):
        tile.load(text="frob")
    for bad in (
        tile.step,
        lambda: tile.load("missing.S"),
        lambda: tile.get(6, "$m0"),
        lambda: tile.get(-1, "$m0"),
        lambda: tile.registers("worker"),
        lambda: tile.set(0, "$m0", 1 << 32),
        lambda: tile.read(DATA + (1 << 32), 1),
        lambda: tile.read(DATA, 1, object),
        lambda: tile.write(DATA, [1, 2]),
    ):
        with pytest.raises(tilesim.InputError):
            bad()


@pytest.mark.parametrize("name", ["$FP_NFMT", "$FP_SCL"])
def test_only_a_worker_of_the_c600_has_the_registers_of_fp8(name):
    tile = tilesim.Stepper("c600")
    tile.set(2, name, 3)
    assert (tile.get(2, name), tile.get(1, name)) == (3, 0)
    assert name not in tilesim.Stepper("mk2").registers(2)


def test_the_weights_can_be_read_and_written_and_their_loads_are_effects():
    tile = tilesim.Stepper()
    tile.load("w.S", text=".supervisor; entry: ld64putcs $CWEI_1_0; sync 3")
    tile.write(0x80000, (7).to_bytes(4, "little") + (9).to_bytes(4, "little"))
    tile.set("supervisor", "$CCCSLOAD", 0x80000)
    tile.set(3, "$CWEI[127]", 5)
    tile.start("entry")
    written = {each.name: each.value for each in tile.step().effects}
    assert (written["$CWEI[8]"], written["$CWEI[9]"]) == (7, 9)
    assert [tile.get(0, f"$CWEI[{i}]") for i in (8, 9, 127)] == [7, 9, 5]
