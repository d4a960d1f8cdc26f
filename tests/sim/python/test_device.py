import copy
import json
import pickle
import runpy
import signal
import threading
from pathlib import Path

import numpy as np
import pytest

import tilesim

ROOT = Path(__file__).parents[3]


def device(**options):
    return tilesim.Device(**{"seed": 1, "stochastic_rounding": True, "tiles": 3, **options})


def work(chip, x, **options):
    """Operations that draw and one that does not, with a program that comes back."""
    halves = chip.cast(x, np.float16, **options)
    kept = chip.dropout(chip.relu(halves, **options), 0.5, **options)
    return [kept, chip.cast(x, np.float16, **options), chip.normal(50, **options)]


def same(first, second):
    return all(a.tobytes() == b.tobytes() for a, b in zip(first, second, strict=True))


def test_a_long_sum_does_not_stagnate():
    chip, total, cycles = device(), np.full(1000, 2048, np.float16), 0
    for _ in range(200):
        total = chip.add(total, 0.5)
        cycles += total.cycles
    assert total.mean(dtype=float) == pytest.approx(2148, abs=2)  # Five standard errors.
    assert total.std(dtype=float) == pytest.approx(2 * (200 * 0.25 * 0.75) ** 0.5, rel=0.15)
    assert chip.cycles == cycles == 200 * total.cycles
    assert [step["name"] for step in total.summary["steps"] if step["kind"] == "compute"] == ["add"]


def test_calls_continue_the_generators_as_passes_of_one_run_do(x):
    chip = device()
    for repeat in 1, 2, 3:
        options = {"seed": 1, "stochastic_rounding": True, "tiles": 3, "repeat": repeat}
        assert same([chip.cast(x, np.float16)], [tilesim.cast(x, np.float16, **options)])
        chip.exp(x)


@pytest.mark.parametrize(
    "option", [{"verify": True}, {"check": True}, {"report": True}, {"trace": "run.vcd"}]
)
def test_watching_changes_no_bit_or_cycle(x, option):
    plain, watched = device(), device()
    for _ in range(2):
        assert same(work(plain, x[:2]), work(watched, x[:2], **option))
    assert plain.cycles == watched.cycles


def test_every_difference_between_calls_gets_its_own_program(x):
    chip = device()
    for _ in range(2):
        assert same([chip.add(x, x)], [x + x])
        assert same([chip.add(x, x[0])], [x + x[0]])
        assert same([chip.sum(np.sign(x), 0)], [np.sign(x).sum(0)])
        assert same([chip.sum(np.sign(x), 1)], [np.sign(x).sum(1)])
        assert not same([chip.cast(x, np.float16)], [x.astype(np.float16)])
        assert same([chip.cast(x, np.float16, stochastic_rounding=False)], [x.astype(np.float16)])


def test_programs_that_are_dropped_take_nothing_with_them(x):
    busy, quiet = device(), device()
    assert same(work(busy, x), work(quiet, x))
    for size in range(1, 131):
        busy.negate(x.flat[:size], stochastic_rounding=False)
    assert same(work(busy, x), work(quiet, x))


def test_a_call_with_a_seed_leaves_the_generators_alone(x):
    chip, other = device(), device()
    assert same([chip.dropout(x, seed=7)], [tilesim.dropout(x, seed=7, tiles=3)])
    assert chip.cycles > 0
    assert same(work(chip, x), work(other, x))


def test_a_saved_device_goes_on_as_the_original_does(x):
    chip = device(seeding="mixed", target={"workers": 4, "rounding.bits": 5})
    work(chip, x)
    chip.save("chip.json")
    text = Path("chip.json").read_text()
    Path("windows.json").write_text(text.replace(",", ",\r\n"), encoding="utf-8-sig")
    copies = [*map(tilesim.Device.load, ("chip.json", "windows.json"))]
    copies += [pickle.loads(pickle.dumps(chip)), copy.deepcopy(chip)]
    expected = [*work(chip, x), chip.uniform(9, seed=3)]
    for each in copies:
        assert same([*work(each, x), each.uniform(9, seed=3)], expected)
        assert (each.cycles, each.target) == (chip.cycles, chip.target)

    for bad in text[:99], "[]", json.dumps(json.loads(text) | {"device": {"cycles": -1}}):
        Path("bad.json").write_text(bad)
        with pytest.raises(tilesim.InputError, match=r"bad\.json is not a saved device"):
            tilesim.Device.load("bad.json")
    with pytest.raises(tilesim.InputError, match="states are for 3 tiles"):
        tilesim.Device.load("chip.json", tiles=4)


def test_a_call_that_fails_changes_nothing(x):
    chip, other = device(max_cycles=50_000), device()
    assert same(work(chip, x), work(other, x))
    with pytest.raises(tilesim.TileFault):
        chip.normal(300_000)
    with pytest.raises(tilesim.InputError):
        chip.add(x, x.T)
    threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        chip.normal(1000, repeat=10**9)
    assert same(work(chip, x), work(other, x))
    assert chip.cycles == other.cycles


def test_keywords_that_are_out_of_place_are_named(x):
    with pytest.raises(TypeError, match="no keyword 'verify'"):
        device(verify=True)
    for keyword, value in ("tiles", 2), ("target", {"workers": 2}), ("replicas", 2):
        with pytest.raises(TypeError, match=f"takes no {keyword}="):
            device().exp(x, **{keyword: value})
    with pytest.raises(TypeError, match="one chip"):
        device().exp(tilesim.PerReplica(x))
    with pytest.raises(tilesim.Error, match="report=True"):
        _ = device().exp(x).report


def test_a_setting_that_a_loop_never_uses_gets_a_note(x):
    chip = device()
    for _ in range(99):
        chip.add(x, x)
    with pytest.warns(tilesim.Note, match="first 100 calls, stochastic_rounding changed nothing"):
        chip.add(x, x)
    chip.add(x, x)


@pytest.mark.parametrize("name", ["add", "subtract", "multiply", "divide", "cast"])
def test_own_bits_round_as_the_unit_would_with_that_noise(name):
    random = np.random.default_rng(2)
    x = (random.uniform(1, 9, (20, 30)) * random.choice([-1, 1], 30)).astype(np.float16)
    y = random.uniform(0.1, 0.9, 30).astype(np.float16)
    bits = random.integers(1 << 13, size=x.shape)
    chip, other = device(), device()
    if name == "cast":
        exact = x * np.float32(1.001)
        result = chip.cast(exact, np.float16, bits=bits, verify=True)
    else:
        exact = getattr(np, name)(x, y, dtype=np.float32)
        result = getattr(chip, name)(x, y, bits=bits, verify=True)
    truncated = (exact.view(np.uint32) + bits.astype(np.uint32)) >> 13 << 13
    assert same([result], [truncated.view(np.float32).astype(np.float16)])
    assert same([chip.uniform(9)], [other.uniform(9)])
    with pytest.raises(tilesim.InputError, match="the bits are"):
        chip.add(x, y, bits=bits[0])


def test_the_training_example_learns():
    train = runpy.run_path(str(ROOT / "examples/training/train_mlp.py"))
    losses, _ = train["train"]("float16", True, 40)
    assert losses == pytest.approx(train["train"]("float32", False, 40)[0], rel=0.01)
    assert losses[-1] < 0.6 * losses[0]
    train["main"]("loss.png", "2")
    assert Path("loss.png").read_bytes().startswith(b"\x89PNG")


def test_no_seed_or_option_is_dropped_in_silence(tmp_path):
    chip, file = device(), tmp_path / "chip.json"
    with pytest.raises(TypeError, match="only with its own seed"):
        chip.uniform(2, modifier=3)
    with pytest.warns(tilesim.Note, match="nan_on_overflow changed nothing"):
        tilesim.Device(tiles=1).add(np.float16([1]), 1, bits=[1], nan_on_overflow=True)
    chip.save(file)
    with pytest.raises(TypeError, match="not both"):
        tilesim.Device(load_rng=file, seed=9, tiles=3)
    assert tilesim.Device.load(file, target="bow").target["tiles"] == 3
    file.write_text(file.read_text().replace("stochastic_rounding", "stochastic"))
    with pytest.raises(tilesim.InputError, match="unknown option 'stochastic'"):
        tilesim.Device.load(file)
