import inspect
import json
import re
import subprocess
from fractions import Fraction
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import tilesim
from tilesim._stubs import stubs

ROOT = Path(__file__).parents[3]


def printed_by(*words):
    return subprocess.run(["tilesim", *words], check=True, capture_output=True, text=True).stdout


def assert_same(ours, theirs):
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
    assert ours.tobytes() == theirs.tobytes()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (
            lambda x: tilesim.quantise(x, "e4m3fn", round="sr", seed=1),
            "quantise --format e4m3fn --round sr --seed 1",
        ),
        (
            lambda x: tilesim.quantize(x, {"e": 3, "m": 2}, "sx", random_bits=2, packed=True),
            "quantise --format e=3,m=2 --round sx --random-bits 2 --packed",
        ),
        (
            lambda x: tilesim.shaped_dropout(x, Fraction(1, 4), mask_shape=[30, 1], seed=2**64 - 1),
            "shaped-dropout --keep 0.25 --mask-shape 30,1 --seed 0xffffffffffffffff",
        ),
        (
            lambda x: tilesim.dropout(x, np.float32(0.1), None, tiles=np.int8(3), clocked=range(2)),
            "dropout --keep 0.10000000149011612 --tiles 3",
        ),
        (
            lambda x: tilesim.cast(
                x, np.half, stochastic_rounding=True, target={"rounding": {"bits": 2}}
            ),
            "cast --to float16 --stochastic-rounding --set rounding.bits=2",
        ),
    ],
)
def test_equals_the_command_line(call, words, x, command_line):
    theirs, summary = command_line(words, x=x)
    ours = call(x)
    assert_same(ours, theirs)
    assert ours.cycles == summary["cycles"]["total"]
    for key in "options", "seed", "target", "steps":
        assert ours.summary[key] == summary[key]


def test_sums_over_axes():
    x = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
    for axes in 0, (0, 2), -1, None:
        assert_same(tilesim.sum(x, axes), np.asarray(x.sum(axes)))


def test_an_operation_without_inputs_starts_with_its_shape(command_line):
    theirs, _ = command_line("uniform --shape 3,5 --min -7 --max -2 --type int32")
    assert_same(tilesim.uniform((3, 5), -7, -2, dtype=np.int32), theirs)
    assert tilesim.fill((), 2**63 + 1, dtype="uint64") == 2**63 + 1
    assert tilesim.fill(2, True, dtype=bool).tolist() == [True, True]


@pytest.mark.filterwarnings("ignore:the input .* is all ones")
@pytest.mark.parametrize("name", re.findall(r"^(\S+): ", printed_by("info", "ops"), re.M))
def test_every_operation_is_a_function_that_matches_the_golden_model(name):
    function = getattr(tilesim, name.replace("-", "_"))
    needs = {"format": "e5m2fnuz", "to": "float16"}
    options = {k: v for k, v in needs.items() if k in inspect.signature(function).parameters}
    result = function(shape=(10, 10), target="c600", tiles=2, verify=True, **options)
    assert result.summary["verified"]
    assert "--" not in function.__doc__


def test_the_stubs_match_the_registry():
    """The top of sim/python/tilesim/_stubs.py says how to renew them."""
    assert (ROOT / "sim/python/tilesim/_operations.pyi").read_text() == stubs()


def test_the_version_is_the_programs():
    assert printed_by("--version") == f"tilesim {tilesim.__version__}\n"


@pytest.mark.parametrize(
    "arrange",
    [
        np.asfortranarray,
        lambda x: x.T,
        lambda x: x[::-2, 1::3],
        lambda x: x.astype(">f4"),
        lambda x: x.astype(">f2").T[::2],
        lambda x: np.broadcast_to(x[0], (4, 3, 50)),
        lambda x: np.frombuffer(b"." + x.tobytes(), np.float32, offset=1),
        lambda x: x[:0],
        lambda x: x[0, 0],
        lambda x: memoryview(x),
    ],
)
def test_takes_any_strides_and_byte_order(arrange, x):
    given = arrange(x)
    plain = np.array(given, np.asarray(given).dtype.newbyteorder("="), order="C")
    assert_same(tilesim.dropout(given, 1, 2), np.asarray(plain + plain))


def test_float64_is_rounded_once_and_noted_at_the_callers_line():
    with pytest.warns(tilesim.Note, match="x: the chip has no float64") as caught:
        y = tilesim.quantise([1.0625 + 2**-30], "e4m3fn", packed=True)
    assert y.tolist() == [0x39]
    assert caught[0].filename == __file__
    assert y.notes == [str(caught[0].message)]


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_the_operations_of_a_network_agree_with_numpy(dtype, x):
    x, y = x.astype(dtype), x[0].astype(dtype)
    assert_same(tilesim.divide(x, y), x / y)
    assert_same(tilesim.sqrt(abs(x)), np.sqrt(abs(x)))
    assert_same(tilesim.maximum(x, y), np.maximum(x, y))
    assert_same(tilesim.minimum(x, y), np.minimum(x, y))
    assert_same(tilesim.relu(tilesim.negate(x)), np.maximum(-x, 0))
    assert_same(tilesim.where(tilesim.equal(x, y), 7, x), np.where(x == y, dtype(7), x))
    assert_same(tilesim.where([True, False], y[:2], 0), np.array([y[0], 0], dtype))
    assert_same(tilesim.transpose(x, verify=True), np.ascontiguousarray(x.T))
    for axis in 0, -1:
        assert_same(tilesim.max(x, axis), x.max(axis))
    wide = x.astype(np.float64)
    assert_same(tilesim.tanh(x), np.tanh(wide).astype(dtype))
    assert_same(tilesim.log(abs(x)), np.log(abs(wide)).astype(dtype))
    assert_same(tilesim.sigmoid(x), (1 / (1 + np.exp(-wide))).astype(dtype))
    with pytest.raises(tilesim.InputError, match="the condition must be bool"):
        tilesim.where(x, x, x)


def test_python_numbers_take_the_type_of_the_arrays(x):
    assert_same(tilesim.clamp(x.astype(np.half), -1, 0.5), x.astype(np.half).clip(-1, 0.5))
    assert_same(tilesim.subtract(1, np.arange(3, dtype=np.int32)), np.int32([1, 0, -1]))
    assert_same(tilesim.quantise(1.1, "e4m3fn"), np.array(1.125, np.float32))
    assert set(tilesim.quantise(1.1, "e4m3fn", "sr", shape=99).tolist()) == {1, 1.125}
    assert_same(tilesim.add([1, 2], np.float16([3, 4])), np.float16([4, 6]))
    assert tilesim.unpack([0x38, 0xC0], "e4m3fn", dtype=np.uint8).tolist() == [1, -2]
    with pytest.raises(tilesim.InputError, match="int64"):
        tilesim.unpack([0x138], "e4m3fn", dtype=np.uint8)
    with pytest.warns(tilesim.Note):
        assert tilesim.quantise([16, 17], "e4m3fn").tolist() == [16, 16]


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn", "float8_e5m2", "float4_e2m1fn"])
def test_ml_dtypes_are_numbers_codes_and_formats(name, x):
    dtype = getattr(ml_dtypes, name)
    narrow = x.astype(dtype).T[::2]
    with pytest.warns(tilesim.Note, match="computed in float32"):
        assert_same(tilesim.multiply(narrow, 2), narrow.astype(np.float32) * 2)
    assert_same(tilesim.unpack(narrow), narrow.astype(np.float32))
    assert_same(tilesim.quantise(x, dtype, packed=True).view(dtype), x.astype(dtype))


def test_ml_dtypes_integers_keep_their_sign():
    assert tilesim.cast(np.array([-8, 7], ml_dtypes.int4), "int32").tolist() == [-8, 7]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: tilesim.quantise(x), "^format= must be given$"),
        (lambda x: tilesim.quantise(x, "e5m2", random_bits=2), "^random_bits= needs round='sx'$"),
        (lambda x: tilesim.quantise(x, "e5m2", "a --seed"), "^round: .*'a --seed'"),
        (lambda x: tilesim.dropout(x, 1.5), "keep"),
        (lambda x: tilesim.dropout(x, seed=-1), "^seed: '-1' is not a whole number"),
        (lambda x: tilesim.dropout(x, dtype=float), "^dtype: the chip has no float64"),
        (lambda x: tilesim.dropout(), "needs its input x: pass it, or shape="),
        (lambda x: tilesim.dropout(x, target={"tile": 1}), "^target: .*did you mean tiles"),
        (lambda x: tilesim.dropout(x, trace="no/run.json"), "^cannot write no/run.json"),
        (lambda x: tilesim.dropout(x, trace="a\0.json"), "null character"),
        (lambda x: tilesim.dropout(x.astype(complex)), "^x: the element type"),
        (lambda x: tilesim.dropout(np.ma.masked_less(x, 0)), "masked"),
        (lambda x: tilesim.uniform(), "^uniform needs shape=$"),
    ],
)
def test_bad_input_is_a_value_error_in_pythons_spelling(call, message, x):
    with pytest.raises(tilesim.InputError, match=message) as caught:
        call(x)
    assert isinstance(caught.value, ValueError)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: tilesim.dropout(x, kep=1), "did you mean 'keep'"),
        (lambda x: tilesim.dropout(x, 1, keep=1), "multiple values"),
        (lambda x: tilesim.dropout(x, 1, 2, 3), "only x, keep, scale by position"),
        (lambda x: tilesim.dropout(x, verify="no"), "True or False"),
        (lambda x: tilesim.dropout(x, clocked=True), "clocked takes a value"),
        (lambda x: tilesim.dropout("x.npy"), "numpy.load"),
        (lambda x: tilesim.dropout([None]), "Python objects"),
    ],
)
def test_a_wrong_argument_is_a_type_error(call, message, x):
    with pytest.raises(TypeError, match=message):
        call(x)


def test_writes_traces(x):
    odd = Path("caf\udce9 --seed.json")
    tilesim.dropout(x, trace=[odd, "run.log"], trace_tiles=0, trace_cycles=range(500))
    assert json.loads(odd.read_text())["traceEvents"]
    assert Path("run.log").read_text().startswith("# tilesim instruction log")


def test_targets_pass_between_dicts_and_files(x):
    assert tilesim.target() == json.loads(printed_by("info", "target", "--json"))
    small = tilesim.target({"tiles": 4, "generator": {"kind": "lfsr"}})
    Path("small.json").write_text(json.dumps(small))
    assert tilesim.target(Path("small.json")) == small != tilesim.target()
    assert tilesim.dropout(x, target=small).summary["target"] == small
    assert "e4m3fn" in tilesim.formats()


def test_any_bool_byte_but_zero_is_true():
    bools = np.uint8([0, 1, 255, 2]).view(bool)
    assert tilesim.cast(bools, np.float32).tolist() == [0, 1, 1, 1]


def test_a_second_random_call_without_a_seed_gets_a_note():
    total = np.float16([2048])
    tilesim.add(total, 0.5, stochastic_rounding=True)
    with pytest.warns(tilesim.Note, match="this call has no seed"):
        tilesim.add(total, 0.5, stochastic_rounding=True)
    assert tilesim.add(total, 0.5, stochastic_rounding=True, seed=0).notes == []
    assert tilesim.add(total, 0.5).notes == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: tilesim.add(x.astype(ml_dtypes.bfloat16), 1), "^x: .*bfloat16 .*in float32"),
        (lambda x: tilesim.exp([1, 70000], dtype=np.half), "^the value 70000.* float16"),
        (lambda x: tilesim.normal(4, 0, 1e6, dtype=np.half), "^stddev=? 1000000 overflows"),
        (lambda x: tilesim.quantise(x, "e5m2", stochastic_rounding=True), "with round='sr'$"),
        (lambda x: tilesim.sweep("exp", x, vary={"rounding.bits": [1, 2]}), "^rounding.bits"),
    ],
)
def test_a_surprise_gets_a_note(call, message, x):
    with pytest.warns(tilesim.Note, match=message):
        call(x)
