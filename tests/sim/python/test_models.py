import os
import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
import onnx.parser
import pytest

import tilesim


def model_of(graph):
    return onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": 21]> model {graph}')


NOISY = model_of("""(float[N, M] x) => (float[N, M] y) {
    noise = RandomUniformLike(x)
    y = Add(x, noise) }""")
BOTH = model_of("""(float16[N] a, float16[] b) => (float16[N] sum, float16[N] product) {
    sum = Add(a, b)
    product = Mul(a, b) }""")
NARROW = model_of("""(bfloat16[N] x) => (float8e4m3fn[N] y) {
    wide = Cast<to = 1>(x)
    y = Cast<to = 17>(wide) }""")


def test_a_model_in_any_form_equals_the_command_line(x, command_line):
    onnx.save(NOISY, "noisy.onnx")
    Path("-noisy").write_bytes(NOISY.SerializeToString())
    theirs, summary = command_line("noisy.onnx --seed 3 --tiles 8", x=x)
    for model in NOISY, NOISY.SerializeToString(), "noisy.onnx", Path("-noisy"):
        run = tilesim.run_model(model, np.asfortranarray(x, ">f4"), seed=3, tiles=8, verify=True)
        assert list(run) == ["y"] and (run["y"] == theirs).all()
        assert run.cycles == summary["cycles"]["total"]
    assert "noise" in run.report.html


def test_numbers_and_lists_take_the_declared_types():
    run = tilesim.run_model(BOTH, {"a": [1, 2], "b": 0.5}, tiles=2)
    assert run["sum"].dtype == np.float16
    assert {k: v.tolist() for k, v in run.items()} == {"sum": [1.5, 2.5], "product": [0.5, 1]}


def test_an_input_may_be_named_like_a_file():
    model = model_of("(float[2] x) => (float[2] y) { y = Identity(x) }")
    for name in "model.onnx", "a=b/c:0", "weights.pb":
        model.graph.input[0].name = model.graph.node[0].input[0] = name
        assert tilesim.run_model(model, np.float32([1, 2]), tiles=1)["y"].tolist() == [1, 2]


def test_narrow_floats_go_in_and_come_out_as_ml_dtypes(x):
    given = x[0].astype(ml_dtypes.bfloat16)
    y = tilesim.run_model(NARROW, given, tiles=2)["y"]
    assert y.dtype == ml_dtypes.float8_e4m3fn and (y == given.astype(y.dtype)).all()


def test_external_data_is_beside_the_file():
    model = model_of("(float[2] x) => (float[2] y) { y = Add(x, w) }")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32([10, 20]), "w"))
    os.mkdir("models")
    onnx.save(model, "models/m.onnx", save_as_external_data=True, size_threshold=0)
    assert tilesim.run_model("models/m.onnx", np.float32([1, 2]))["y"].tolist() == [11, 22]


@pytest.mark.parametrize(
    ("model", "inputs", "message"),
    [
        (BOTH, {"a": [1]}, r"^the model needs 'b' \(float16 .*\)$"),
        (BOTH, {"c": [1]}, r"no input 'c'; it has \['a', 'b'\]"),
        (BOTH, [1], "as a dict"),
        (
            BOTH,
            {"a": np.float32([1]), "b": 1},
            "^a is read as float32, and the input 'a' is float16",
        ),
        (NARROW, np.ones(2, ml_dtypes.float8_e5m2), "is bfloat16, not float8_e5m2"),
        (model_of("(float[2] x) => (float[2] y) { y = Det(x) }"), None, "Det"),
        (b"not a model", None, "^model.onnx is not an ONNX model"),
        ("absent.onnx", None, "^cannot read absent.onnx"),
    ],
)
def test_a_bad_model_or_input_is_refused(model, inputs, message):
    with pytest.raises(tilesim.InputError, match=message):
        tilesim.run_model(model, inputs)


def test_replicas_take_shared_inputs_and_their_own(x):
    rows = x[:3].astype(np.float16)
    run = tilesim.run_model(BOTH, {"a": tilesim.PerReplica(rows), "b": 2}, tiles=2)
    assert (run["product"] == rows * 2).all() and run.summary["replicas"] == 3
    total = tilesim.add(tilesim.PerReplica(x[:2]), x[2], tiles=2)
    assert (total == x[:2] + x[2]).all() and total.summary["replicas"] == 2
    with pytest.raises(tilesim.InputError, match="the first axis must be that of the 4 replicas"):
        tilesim.exp(tilesim.PerReplica(x), replicas=4)


def test_a_run_resumes_from_saved_generators_and_still_has_its_report(x):
    options = {"round": "sr", "tiles": 2, "replicas": 2, "save_rng": "rng.json"}
    first = tilesim.quantise(x, "e5m2", **options)
    Path("first.json").write_bytes(Path("rng.json").read_bytes())
    second = tilesim.quantise(x, "e5m2", **options, load_rng="rng.json")
    assert (second != first).any()
    assert (second == tilesim.quantise(x, "e5m2", **options, load_rng="first.json")).all()
    Path("rng.json").unlink()
    assert second.report.html and not Path("rng.json").exists()


def test_sweeps_a_model(x):
    points = tilesim.sweep(NOISY, x, vary={"tiles": [1, 4]})
    cycles = [tilesim.run_model(NOISY, x, tiles=tiles).cycles for tiles in (1, 4)]
    assert points["cycles_total"].tolist() == cycles


@pytest.mark.parametrize("modules", ["onnx.parser, tilesim", "tilesim, onnx.parser"])
def test_shares_a_process_with_the_onnx_packages_own_protobuf(modules):
    onnx.save(NOISY, "noisy.onnx")
    program = f"""import {modules}
onnx.checker.check_model("noisy.onnx")
tilesim.run_model(onnx.load("noisy.onnx"), [[1]], tiles=1)"""
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)
