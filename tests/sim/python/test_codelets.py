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


def test_a_fault_keeps_the_registers_and_the_buffers():
    halts = LOOP.replace("BODY", "cmpult $m6, $m0, 6; brnz $m6, 3f; trap 0; 3: add $m5, $m5, $m4")
    with pytest.raises(tilesim.TileFault) as caught:
        tilesim.run_codelet(halts, STATE, **BUFFERS)
    fault = pickle.loads(pickle.dumps(caught.value))
    assert (fault.registers["m0"], fault.registers["m4"]) == (6 + fault.worker, 10)
    assert fault.outputs["y"][:7].tolist() == [10, 11, 12, 13, 14, 15, 0]


def test_a_failed_exit_is_an_error_unless_it_is_ignored():
    fails = ADD.replace("exitz", "exitnz")
    with pytest.raises(tilesim.VerificationError, match=r"failed exit: .* codelet\.S:13"):
        tilesim.run_codelet(fails, STATE, **BUFFERS)
    tilesim.run_codelet(fails, STATE, **BUFFERS, ignore=["failed-exit@codelet.S:13"])


# On one worker: total = the float sum of the rows of a list of spans.
SUM = """
sum:
  ld32 $m0, $mvertex_base, 0; ld32 $m1, $mvertex_base, 1
  zero $a0; bri 4f
1:
  ld32step $m2, $mzero, $m0+=, 1; ld32step $m3, $mzero, $m0+=, 1; bri 3f
2:
  ld32step $a1, $mzero, $m2+=, 1; f32add $a0, $a0, $a1
3:
  brnzdec $m3, 2b
4:
  brnzdec $m1, 1b
  ld32 $m0, $mvertex_base, 2; st32 $a0, $m0, 0
  exitz $mzero
"""
LIST = {"kind": "vertex", "struct": {"rows": "span:x[*]"}}


def test_follows_a_list_to_a_buffer_at_a_chosen_address():
    x = np.linspace(0, 1, 35, dtype=np.float32).reshape(5, 7)
    buffers = {"inputs": {"x": x}, "outputs": {"total": (np.float32, 1)}}
    close = {"expect": {"total": [x.sum(dtype=np.float64)]}, "rtol": 1e-6}
    run = tilesim.run_codelet(
        SUM, "span:rows,ptr:total", **LIST, **buffers, **close, at={"x": 0x60004}, check=True
    )
    assert run.summary["verified"] and run.summary["outputs"][0]["address"] == 0x60004


def test_verifies_a_reduction_within_a_tolerance():
    def golden(x, chip):
        return np.array([x[part].sum(dtype=np.float64) for part in chip.parts], np.float32)

    def verify(code, **options):
        return tilesim.verify_codelet(
            code,
            "span:rows,ptr:total",
            golden,
            inputs={"x": np.float32},
            outputs={"total": np.float32},
            adjust=lambda x: {"x": (x.view(np.uint32) % 1000 / 7).astype(np.float32)},
            max_elements=2000,
            tiles=5,
            **LIST,
            **{"lengths": {"total": 1}, "rtol": 1e-4} | options,
        )

    assert verify(SUM) > verify(SUM, traps=False, lengths={"total": lambda n: 1, "x": lambda n: n})
    with pytest.raises(tilesim.VerificationError, match="elements differ"):
        verify(SUM, rtol=0)
    with pytest.raises(tilesim.VerificationError, match=r"traps on.*\n.*INV"):
        verify(
            SUM.replace("exitz", "ld32 $a1, $m2, 0; f32add $a1, $a1, $a1; exitz"), nan_padding=True
        )
    with pytest.raises(tilesim.InputError, match="must give a number of elements"):
        verify(SUM, lengths={"total": -1})


def test_takes_a_chip_by_name_and_a_path_as_a_file():
    Path("bow").write_text('{"clock.mhz": 7}')
    assert tilesim.target("C600")["generation"] == "ipu21"
    assert [tilesim.target(each)["clock.mhz"] for each in ("bow", Path("bow"))] == [1850, 7]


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
        ("span:y", None, tilesim.InputError, "lead to the buffer 'x'"),
    ],
)
def test_a_bad_test_is_refused(state, golden, kind, message):
    with pytest.raises(kind, match=message):
        tilesim.verify_codelet(ADD, state, golden, **TYPES)
