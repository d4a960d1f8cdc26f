import json
import subprocess

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def in_scratch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def x():
    return np.random.default_rng(1).normal(size=(30, 50)).astype(np.float32)


@pytest.fixture
def command_line():
    """Runs `tilesim run` on arrays, and gives its output and summary."""

    def run(words, **inputs):
        words = ["tilesim", "run", *words.split(), "--json", "--out", "out.npy"]
        for name, array in inputs.items():
            np.save(f"{name}.npy", array)
            words += ["--in", f"{name}={name}.npy"]
        summary = json.loads(subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout)
        return np.load("out.npy"), summary

    return run
