"""accumulate, MX formats and the caller's own random bits, against NumPy and ml_dtypes."""

import ml_dtypes
import numpy as np
import pytest

import tilesim

RANDOM = np.random.default_rng(1)


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16, np.float32])
def test_accumulate_is_the_plain_loop(dtype):
    x = RANDOM.standard_normal((2, 3, 50), np.float32)
    y = RANDOM.standard_normal(50, np.float32)
    steps = [np.zeros((2, 3), np.float32)]
    for k in range(50):
        steps.append((steps[-1] + x[..., k] * y[k]).astype(dtype).astype(np.float32))
    sums = tilesim.accumulate(x, dtype, y=y, tiles=2)
    np.testing.assert_array_equal(sums, steps[-1])
    np.testing.assert_array_equal(sums.outputs["partials"], np.stack(steps[1:-1], -1))
    errors = steps[-1] - x.astype(float) @ y.astype(float)
    assert sums.summary["rounding"]["sums"]["mean_error"] == pytest.approx(errors.mean())


def test_the_callers_bits_decide_the_rounding():
    options = {"round": "sx", "random_bits": 2, "tiles": 1}
    y = tilesim.quantise(np.full(4, 2.25, np.float32), "e2m1fn", bits=[0, 1, 2, 3], **options)
    assert y.tolist() == [2, 2, 2, 3]
    assert not y.summary["random"]
    terms = np.array([[2, 0.25, 0.25]] * 2, np.float32)
    bits = np.array([[0, 3, 3], [3, 2, 2]])
    assert tilesim.accumulate(terms, "e2m1fn", bits=bits, **options).tolist() == [4, 2]


def test_mx_codes_and_scales_are_those_of_ml_dtypes():
    x = RANDOM.standard_normal((3, 64), np.float32) * np.float32([[1], [1e-9], [1e20]])
    scales = 2 ** (np.floor(np.log2(np.abs(x).reshape(3, 2, 32).max(-1))) - 8)
    elements = np.clip(x / scales.repeat(32, -1), -448, 448).astype(ml_dtypes.float8_e4m3fn)
    codes = tilesim.quantise(x, "mxfp8_e4m3", packed=True, tiles=2)
    np.testing.assert_array_equal(codes, elements.view(np.uint8))
    e8m0 = codes.outputs["scales"].view(ml_dtypes.float8_e8m0fnu)
    np.testing.assert_array_equal(e8m0.astype(np.float32), scales)
    values = tilesim.unpack(elements, "mxfp8_e4m3", scales=e8m0, tiles=2)
    np.testing.assert_array_equal(values, elements.astype(np.float32) * scales.repeat(32, -1))
