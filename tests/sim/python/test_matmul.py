import ml_dtypes
import numpy as np
import pytest

import tilesim

RANDOM = np.random.default_rng(1)


def errors_of(result, x, y):
    return result.astype(np.float64) - np.matmul(x.astype(np.float64), y.astype(np.float64))


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((1, 1), (1, 1)),
        ((37,), (37,)),
        ((37,), (2, 37, 5)),
        ((3, 4, 37), (37,)),
        ((2, 1, 20, 33), (3, 33, 17)),
        ((3, 0), (0, 2)),
        ((0, 4, 3), (3, 2)),
    ],
)
@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_agrees_with_numpy_on_whole_numbers(left, right, dtype):
    x, y = (RANDOM.integers(-4, 5, shape).astype(dtype) for shape in (left, right))
    result = tilesim.matmul(x, y, tiles=8, verify=True)
    np.testing.assert_array_equal(np.asarray(result), np.matmul(x, y), strict=True)


@pytest.mark.parametrize("replicas", [1, 2])
def test_measures_its_errors_against_float64(replicas):
    x = RANDOM.standard_normal((2, 1, 20, 100)).astype(np.float16)
    y = RANDOM.standard_normal((3, 100, 7)).astype(np.float16)
    result = tilesim.matmul(x, y, "float16", tiles=4, replicas=replicas)
    errors = errors_of(np.asarray(result), x, y)
    rounding = result.summary["rounding"]
    assert rounding["rms_error"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert 0.1 < rounding["rms_error_ulp"] < rounding["max_error_ulp"] < 5


def test_samples_the_errors_of_a_large_product():
    x, y = (RANDOM.standard_normal((512, 512)).astype(np.float16) for _ in "xy")
    result = tilesim.matmul(x, y, "float16", tiles=32)
    errors = errors_of(np.asarray(result), x, y)
    assert result.summary["rounding"]["sample_size"] == errors[::2].size
    assert result.summary["rounding"]["rms_error"] == pytest.approx(errors[::2].std(), rel=1e-3)


@pytest.mark.parametrize("partials", ["float16", "float32"])
def test_takes_fp8_arrays_of_either_format(partials):
    x = RANDOM.integers(-4, 5, (5, 40)).astype(ml_dtypes.float8_e4m3fnuz)
    y = RANDOM.integers(-4, 5, (40, 3)).astype(ml_dtypes.float8_e5m2fnuz)
    result = tilesim.matmul(x, y, partials, target="c600", tiles=2, scale=-1, verify=True)
    assert result.dtype == np.float16
    assert not errors_of(2 * np.asarray(result), x, y).any()
    assert result.summary["rounding"]["rms_error"] == 0


def test_says_that_the_c600_does_not_round_partials_at_random():
    x = np.ones((2, 64), np.float16)
    with pytest.warns(tilesim.Note, match="rounds its partials to nearest"):
        tilesim.matmul(x, x.T, "float16", 2, target="c600", tiles=2, stochastic_rounding=True)


@pytest.mark.parametrize(
    ("dtype", "options", "cause"),
    [
        (np.uint8, {}, "needs their format"),
        (np.float16, {"scale": 1}, "is for FP8"),
        (np.float16, {"format": "e4m3fn"}, "e4m3fnuz or e5m2fnuz"),
        (np.float16, {"format": "e4m3fnuz", "scale": 20, "y_scale": 12}, "add up to 32"),
        (np.float16, {"parts": 0}, "parts"),
        (np.float16, {"format": "e4m3fnuz", "partials": "float32", "scale": 9}, "-14 to 8"),
        (np.float16, {"format": "e5m2fnuz", "partials": "float32", "y_scale": -8}, "-7 to 0"),
        (ml_dtypes.float8_e4m3fnuz, {"format": "e5m2fnuz"}, "conflicts"),
    ],
)
def test_refuses_options_that_do_not_go_together(dtype, options, cause):
    with pytest.raises(tilesim.Error, match=cause):
        tilesim.matmul(np.ones(2, dtype), np.ones(2, dtype), target="c600", tiles=1, **options)


@pytest.mark.parametrize(
    ("dtype", "scales"), [("float8_e4m3fnuz", (-14, 8)), ("float8_e5m2fnuz", (-7, 0))]
)
def test_float_partials_lose_no_fp8_value_at_the_scales_that_they_take(dtype, scales):
    x = np.arange(128, dtype=np.uint8).view(getattr(ml_dtypes, dtype))[:, None]
    for scale in scales:
        y = np.ones((1, 1), x.dtype)
        result = tilesim.matmul(x, y, "float32", scale=scale, tiles=1)
        assert (result.astype(np.float64) == x.astype(np.float64) * 2.0**scale).all()


def test_a_result_that_stays_in_place_passes_a_strict_run():
    x = np.ones((210, 210), np.float16)
    assert (tilesim.matmul(x, x, tiles=1, strict=True) == 210).all()


def test_notes_what_would_otherwise_surprise():
    x, y = np.repeat(np.float16([200, -200]), 32), np.full(64, 200, np.float16)
    with pytest.warns(tilesim.Note, match="partials may have overflowed"):
        assert tilesim.matmul(x, y, "float16", 1, tiles=1) != 0
    assert tilesim.matmul(x, y, "float32", 1, tiles=1) == 0
    with pytest.warns(tilesim.Note, match="counts as 2"):
        tilesim.matmul(x, y, parts=4, tiles=2)
    other = np.ones(4, ml_dtypes.float8_e4m3fn)
    with pytest.warns(tilesim.Note, match="computed in float32"):
        tilesim.matmul(other, other, tiles=1)
