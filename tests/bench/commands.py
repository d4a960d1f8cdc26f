"""Compares whole commands, files included, by their wall time and their peak memory.

Usage: python tests/bench/commands.py [numpy | watching | small | scaling | models | traces]...

The Python must have NumPy and onnx, and build/ must hold tilesim and tilesim_bench. This process
never imports them itself, since a child's peak memory starts from that of its parent.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

BUILD = Path(__file__).resolve().parents[2] / "build"
ROUNDS = 7

# The quickest plain way: single-precision draws, and no temporary copy of the array.
NUMPY_DROPOUT = """
import numpy as np
x = np.load("x.npy")
x *= np.random.default_rng(42).random(x.shape, dtype=np.float32) < 0.8
x *= np.float32(1.25)
np.save("y.npy", x)
"""

# A chain of half-precision arithmetic, and one step of data-parallel training.
MODELS = """
from onnx import TensorProto, helper as h, save
def save_graph(path, nodes, kind, size):
    x, y = (h.make_tensor_value_info(name, kind, [size]) for name in ("0", nodes[-1].output[0]))
    graph = h.make_graph(nodes, "", [x], [y], [h.make_tensor("k", kind, [], [1.001])])
    save(h.make_model(graph, opset_imports=[h.make_opsetid("", 24)]), path)
for size in 16, 1024, 4096:
    for n in 1000, 10000:
        nodes = [h.make_node(("Add", "Mul")[i % 2], [str(i), "k"], [str(i + 1)]) for i in range(n)]
        save_graph(f"{size}-{n}.onnx", nodes, TensorProto.FLOAT16, size)
step = [
    h.make_node("RandomNormalLike", ["0"], ["noise"]),
    h.make_node("Mul", ["noise", "0"], ["gradient"]),
    h.make_node("AllReduce", ["gradient"], ["total"], domain="tilesim"),
    h.make_node("Sub", ["0", "total"], ["updated"]),
]
save_graph("step.onnx", step, TensorProto.FLOAT, 1_000_000)
"""

# A long step that needs no more of the tile's memory than a short one.
COUNTED_LOOP = """
.worker
.global entry
entry:
  ld32 $m0, $mvertex_base, 0
1:
  urand64 $a0:1
  brnzdec $m0, 1b
  exitz $mzero
"""

Command = list[str]


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:6.3f} s {self.megabytes:5.0f} MB"


def cost_of(command: Command) -> Cost:
    Path("y.npy").unlink(missing_ok=True)  # Or it would pay to free another command's file.
    start = time.perf_counter()
    with open("output.txt", "w") as output:
        child = subprocess.Popen(command, stdout=output, stderr=output)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{Path('output.txt').read_text()}")
    return Cost(seconds, usage.ru_maxrss * 1024 / 1e6)


def median_costs(*commands: Command) -> list[Cost]:
    """Runs them in turn, so that a busy spell of the host falls on all alike."""
    rounds = [[cost_of(command) for command in commands] for _ in range(ROUNDS)]
    return [
        Cost(
            statistics.median(cost.seconds for cost in costs),
            statistics.median(cost.megabytes for cost in costs),
        )
        for costs in zip(*rounds, strict=True)
    ]


def compare(name: str, baseline: Command, subject: Command) -> Cost:
    before, after = median_costs(baseline, subject)
    print(
        f"{name:36} {before} -> {after}   time x {after.seconds / before.seconds:5.2f}"
        f"   memory x {after.megabytes / before.megabytes:5.2f}",
        flush=True,
    )
    return after


def python(script: str) -> Command:
    return [sys.executable, "-c", script]


def save_input(elements: int, name: str) -> str:
    values = f"np.random.default_rng(1).standard_normal({elements}, dtype=np.float32)"
    cost_of(python(f"import numpy as np; np.save('{name}', {values})"))
    return name


def dropout(flags: str) -> Command:
    return [str(BUILD / "tilesim"), *f"run dropout --keep 0.8 --threads 1 {flags}".split()]


def from_file(elements: int, flags: str = "") -> Command:
    return dropout(f"--in {save_input(elements, f'{elements}.npy')} --out y.npy {flags}")


def against_numpy() -> None:
    megabytes = Path(save_input(18_000_000, "x.npy")).stat().st_size / 1e6
    for name, flags in ("widest vectors", ""), ("256 bits", "--vector-bits 256"):
        command = dropout(f"--in x.npy --out y.npy {flags}")
        cost = compare(f"NumPy -> tilesim, {name}", python(NUMPY_DROPOUT), command)
        print(f"  which is {cost.megabytes / megabytes:.2f} times the input's {megabytes:.0f} MB")


def watching() -> None:
    """On all cores, as a user would run it."""
    plain = [str(BUILD / "tilesim"), "run", "dropout", "--keep", "0.8", "--out", "y.npy", "--in"]
    plain.append(save_input(18_000_000, "x.npy"))
    for flags in "--profile", "--report run.html", "--check", "--verify":
        compare(flags, plain, [*plain, *flags.split()])


def small_run() -> None:
    print(f"{'1,000 elements':36} {median_costs(from_file(1000))[0]}")


def scaling() -> None:
    for elements in 1_800_000, 10_000_000:
        compare(f"{elements:,} elements x 10", from_file(elements), from_file(10 * elements))
    for tiles in 147, 1470:
        few, many = (from_file(1024 * count, f"--tiles {count}") for count in (tiles, 10 * tiles))
        compare(f"{tiles:,} tiles and their data x 10", few, many)
    compare("100 repeats x 10", *(from_file(500_000, f"--repeat {count}") for count in (100, 1000)))
    chain = [str(BUILD / "tilesim_bench"), "--benchmark_filter"]
    few, many = ([chain[0], f"{chain[1]}=chainOfSteps/{count}/"] for count in (50, 500))
    compare("50 different steps x 10", few, many)


def models() -> None:
    cost_of(python(MODELS))
    run = [str(BUILD / "tilesim"), "run", "--values", "1", "--threads", "1", "--out", "y.npy"]
    for size in 16, 1024, 4096:
        few, many = ([*run, f"{size}-{n}.onnx", "--stochastic-rounding"] for n in (1000, 10000))
        compare(f"1,000 nodes of {size:,} halves x 10", few, many)
    compare("2 replicas x 8", *([*run, "step.onnx", "--replicas", n] for n in ("2", "16")))


def traces() -> None:
    for kind, repeats in ("json", 80), ("log", 40), ("vcd", 40):
        flags = f"--tiles 16 --trace run.{kind}"
        short, long = (from_file(1600, f"{flags} --repeat {n}") for n in (repeats, 10 * repeats))
        compare(f".{kind}, steps x 10", short, long)
    Path("loop.S").write_text(COUNTED_LOOP)
    for kind in "log", "vcd":
        command = [str(BUILD / "tilesim"), "exec", "loop.S", "--trace", f"run.{kind}", "--state"]
        compare(f".{kind}, one step x 10", [*command, "u32:4000"], [*command, "u32:40000"])


def main() -> None:
    parts = {
        "numpy": against_numpy,
        "watching": watching,
        "small": small_run,
        "scaling": scaling,
        "models": models,
        "traces": traces,
    }
    names = sys.argv[1:] or list(parts)
    if not set(names) <= set(parts):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        for name in names:
            parts[name]()


if __name__ == "__main__":
    main()
