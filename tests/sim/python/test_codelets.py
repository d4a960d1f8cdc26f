import pickle
import threading
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import tilesim

# y[i] = BODY(x[i], the last field), in $m5. Worker n takes elements n, n + 6 and so on.
LOOP = """
each:
  get $m0, $WSR; and $m0, $m0, 7
  ld32 $m1, $mvertex_base, 0; ld32 $m2, $mvertex_base, 1
  ld32 $m3, $mvertex_base, 2; ld32 $m4, $mvertex_base, 3
1:
  cmpult $m5, $m0, $m3; brz $m5, 2f
  ld32 $m5, $m1, $m0
  BODY
  stm32 $m5, $m2, $m0
  add $m0, $m0, CTXT_WORKERS; bri 1b
2:
  exitz $mzero
"""
ADD = LOOP.replace("BODY", "add $m5, $m5, $m4")
STATE = "ptr:x,span:y,u32:10"
WORDS = np.arange(1000, dtype=np.uint32)
BUFFERS = {"inputs": {"x": WORDS}, "outputs": {"y": (np.uint32, 1000)}}
TYPES = {"inputs": {"x": np.uint32}, "outputs": {"y": np.uint32}, "tiles": 20}


def test_runs_source_text_and_files_alike():
    Path("-each.S").write_text('#include "body.h"\n' + LOOP)
    Path("headers").mkdir()
    Path("headers/body.h").write_text("#define BODY OP $m5, $m5, $m4")
    text = tilesim.run_codelet(ADD, STATE, **BUFFERS, tiles=4, check=True)
    file = tilesim.run_codelet(
        Path("-each.S"), STATE, **BUFFERS, tiles=4, include="headers", define={"OP": "add"}
    )
    for run in text, file, pickle.loads(pickle.dumps(text)):
        assert list(run) == ["x", "y"] and (run["y"] == WORDS + 10).all()
        assert run.cycles == text.cycles
    assert '"codelet.S"' in text.report.html and "add $m5, $m5, $m4" in text.report.html


def test_a_buffer_of_ml_dtypes_holds_its_codes():
    x = np.array([1, -2], ml_dtypes.bfloat16)
    run = tilesim.run_codelet(
        ADD, "ptr:x,ptr:y,u32:1,u32:0x80", inputs={"x": x}, outputs={"y": (x.dtype, [2])}
    )
    assert run["y"].dtype == x.dtype and run["y"].tolist() == [2, -2]


def test_a_mismatch_names_the_store_and_keeps_the_result():
    tilesim.run_codelet(ADD, STATE, **BUFFERS, expect={"y": WORDS + 10})
    with pytest.raises(tilesim.VerificationError, match=r"(?s)^y: .* codelet\.S:10") as caught:
        tilesim.run_codelet(ADD, STATE, **BUFFERS, expect={"y": WORDS})
    assert (caught.value.result["y"] == WORDS + 10).all()


def test_a_finding_is_an_error():
    with pytest.raises(tilesim.VerificationError) as caught:
        tilesim.run_codelet("idle:\nexitz $mzero", STATE, **BUFFERS, check=True)
    assert "unwritten" in caught.value.result.summary["findings"][0]["kind"]


def test_a_fault_says_where():
    with pytest.raises(tilesim.TileFault, match=r" codelet\.S:3") as caught:
        tilesim.run_codelet("bad:\nnop\nld32 $m0, $mzero, 1\nexitz $mzero", kind="vertex")
    fault = pickle.loads(pickle.dumps(caught.value))
    assert (fault.tile, fault.worker, fault.source) == (0, 0, "codelet.S:3")
    assert f"cycle {fault.cycle}" in str(fault)


def test_bad_assembly_names_its_line():
    with pytest.raises(tilesim.AssemblyError, match=r"^codelet\.S:2: .*setzii"):
        tilesim.run_codelet("bad:\nsetzii $m0, 1")


def test_verifies_against_a_function_on_the_callers_thread():
    lengths = set()

    def golden(x):
        assert threading.current_thread() is threading.main_thread()
        lengths.add(len(x))
        return x + np.uint32(10)

    assert tilesim.verify_codelet(ADD, STATE, golden, **TYPES) >= len(lengths) > 70
    assert min(lengths) == 0 and max(lengths) > 90_000


def test_a_wrong_codelet_fails_in_a_case_that_can_be_run_again():
    def golden(x):
        return x + np.uint32(10 + (len(x) == 7))

    with pytest.raises(tilesim.VerificationError, match=r"(?s)\[7\].* codelet\.S:10") as caught:
        tilesim.verify_codelet(ADD, STATE, golden, **TYPES)
    with pytest.raises(tilesim.VerificationError) as again:
        tilesim.verify_codelet(ADD, STATE, golden, **TYPES, case=caught.value.case)
    assert str(again.value) == str(caught.value)


def test_a_golden_function_draws_as_the_codelet_does():
    noise = LOOP.replace("BODY", "urand64 $a0:1; atom $m5, $a0")

    def golden(x, chip):
        for tile, part in enumerate(chip.parts):
            for worker in range(chip.workers):
                share = part[worker :: chip.workers]
                x[share] = chip.draw(tile, worker, len(share))[:, 0].astype(np.uint32)
        return x

    tilesim.verify_codelet(noise, STATE, golden, **TYPES, max_elements=1000)
    with pytest.raises(tilesim.VerificationError, match="the generator of tile 0"):
        tilesim.verify_codelet(noise.replace("atom $m5, $a0", ""), STATE, lambda x: x, **TYPES)
    with pytest.raises(IndexError):
        tilesim.verify_codelet(noise, STATE, lambda x, chip: chip.draw(1, 0, 1), **TYPES)


def test_verifies_several_outputs_with_a_count_and_a_single_element():
    both = LOOP.replace("BODY", "ld32 $m6, $m4, 0; add $m6, $m6, $m5; stm32 $m6, $m1, $m0")

    def golden(x, step):
        assert (x < 100).all()
        return {"x": x + step, "y": x}

    tilesim.verify_codelet(
        both,
        "ptr:x,ptr:y,count:x,ptr:step",
        golden,
        inputs={"x": "uint32", "step": np.uint32(3)},
        outputs={"x": "uint32", "y": "uint32"},
        adjust=lambda x, step: {"x": x % 100},
        max_elements=20,
    )


@pytest.mark.parametrize(
    ("state", "golden", "kind", "message"),
    [
        (STATE, lambda x: 1 / 0, ZeroDivisionError, "division"),
        (STATE, lambda x: x + 0.5, tilesim.InputError, "of uint32, not 0 of float64"),
        (STATE, lambda x: x[1:], tilesim.InputError, "1 elements of uint32, not 0"),
        (STATE, lambda x: {"z": x}, tilesim.InputError, "a dict of y"),
        ("ptr:x,span:z", None, tilesim.InputError, "^state: unknown buffer 'z'"),
        ("ptr:x[1:],span:y", None, tilesim.InputError, "takes no slice"),
        ("span:y", None, tilesim.InputError, "the buffer 'x' just once"),
    ],
)
def test_a_bad_test_is_refused(state, golden, kind, message):
    with pytest.raises(kind, match=message):
        tilesim.verify_codelet(ADD, state, golden, **TYPES)
