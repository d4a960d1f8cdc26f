#!/usr/bin/env python3
"""Compares the codes and values of `tilesim run quantise` and `unpack` with ml_dtypes'."""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

try:
    import ml_dtypes
    import numpy as np
except ImportError as error:
    print(f"Skipped: {sys.executable} has no {error.name}; conda-forge has ml_dtypes")
    sys.exit()

FORMATS = [
    "float16",
    "bfloat16",
    "float8_e4m3fn",
    "float8_e5m2",
    "float8_e4m3fnuz",
    "float8_e5m2fnuz",
    "float8_e4m3b11fnuz",
    "float8_e4m3",
    "float8_e3m4",
    "float6_e3m2fn",
    "float6_e2m3fn",
    "float4_e2m1fn",
]


class Comparison:
    """Counts the elements of one format that differ."""

    def __init__(self, program: str, name: str, directory: Path) -> None:
        self.program = program
        self.name = name
        self.directory = directory
        self.dtype = np.dtype(np.float16 if name == "float16" else getattr(ml_dtypes, name))
        self.code_type = np.dtype(f"u{self.dtype.itemsize}")
        self.bits = ml_dtypes.finfo(self.dtype).bits
        self.compared = 0
        self.differing = 0

    def run(self, array: np.ndarray, *command: str) -> np.ndarray:
        source, result = self.directory / "in.npy", self.directory / "out.npy"
        np.save(source, array)
        files = ["--in", str(source), "--out", str(result)]
        subprocess.run(
            [self.program, "run", *command, "--format", self.name, *files],
            check=True,
            stdout=subprocess.DEVNULL,
        )
        return np.load(result)

    def count(self, inputs: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> None:
        wrong = np.flatnonzero(ours != theirs)
        if wrong.size > 0 and self.differing == 0:
            first = wrong[0]
            print(f"{self.name}: {inputs[first]} gives {ours[first]:#x}, not {theirs[first]:#x}")
        self.compared += inputs.size
        self.differing += wrong.size

    def quantise(self, values: np.ndarray) -> None:
        if self.bits < 8:  # These formats have no NaN, and no standard says what one becomes.
            values = values[~np.isnan(values)]
        if self.name == "float16":  # NumPy keeps a NaN's payload.
            values = np.where(np.isnan(values), np.copysign(np.nan, values), values)
        theirs = values.astype(self.dtype).view(self.code_type)
        self.count(values, self.run(values, "quantise", "--packed"), theirs)

    def unpack(self) -> None:
        codes = np.arange(1 << self.bits).astype(self.code_type)
        narrow = codes.view(self.dtype)
        ours = self.run(codes if self.name == "float16" else narrow, "unpack")
        theirs = narrow.astype(np.float32)
        for values in ours, theirs:
            values[np.isnan(values)] = np.nan
        self.count(codes, ours.view(np.uint32), theirs.view(np.uint32))


def telling_floats() -> np.ndarray:
    """Every bfloat16, and floats beside each, among them ties of every format."""
    tops = np.arange(1 << 16, dtype=np.uint32) << 16
    bottoms = np.array([0, 1, 0x1000, 0x3000, 0x7FFF, 0x8000, 0x8001, 0xFFFF], dtype=np.uint32)
    chosen = np.random.default_rng(1).choice(bottoms, tops.size)
    return np.concatenate([tops, tops + chosen, tops - 1]).view(np.float32)


def every_float() -> Iterator[np.ndarray]:
    piece = np.arange(1 << 25, dtype=np.uint32)
    for first in range(0, 1 << 32, piece.size):
        yield (piece + np.uint32(first)).view(np.float32)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the tilesim binary")
    parser.add_argument("formats", nargs="*", default=FORMATS, help="as ml_dtypes names them")
    parser.add_argument("--every-float", action="store_true", help="all 2^32, which takes minutes")
    arguments = parser.parse_args()

    differing = 0
    with tempfile.TemporaryDirectory() as directory, np.errstate(all="ignore"):
        for name in arguments.formats:
            comparison = Comparison(arguments.program, name, Path(directory))
            if arguments.every_float:
                for values in every_float():
                    comparison.quantise(values)
            else:
                comparison.quantise(telling_floats())
                comparison.quantise(np.arange(1 << 16).astype(np.uint16).view(np.float16))
                comparison.unpack()
            print(f"{name}: {comparison.differing} of {comparison.compared} differ", flush=True)
            differing += comparison.differing
    return 1 if differing > 0 else 0


if __name__ == "__main__":
    sys.exit(main())
