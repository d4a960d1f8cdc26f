"""Trains a small classifier on the simulated chip, in float32 and twice in half precision.

Usage: python train_mlp.py [LOSS.png [STEPS]]

As the loss falls, each update becomes smaller than half the gap between two halves. Rounding to
nearest then drops it, and learning stops. Stochastic rounding keeps it on average.
"""

import sys
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

import tilesim

Array = NDArray[Any]

SAMPLES, INPUTS, HIDDEN, CLASSES = 32, 16, 16, 4
LEARNING_RATE = 0.02


def make_problem() -> tuple[Array, Array, list[Array]]:
    """A cloud of points for each class, their one-hot labels, and the network's first weights."""
    random = np.random.default_rng(1)
    labels = np.arange(SAMPLES) % CLASSES
    points = random.normal(size=(CLASSES, INPUTS))[labels] + random.normal(size=(SAMPLES, INPUTS))
    shapes = [(INPUTS, HIDDEN), (HIDDEN,), (HIDDEN, CLASSES), (CLASSES,)]
    return points, np.eye(CLASSES)[labels], [random.normal(0, 0.35, shape) for shape in shapes]


def step(chip: tilesim.Device, x: Array, y: Array, weights: list[Array]) -> Array:
    """One step of gradient descent on the cross-entropy. Returns the predicted probabilities."""
    w1, b1, w2, b2 = weights
    hidden = chip.relu(chip.add(chip.matmul(x, w1), b1))
    logits = chip.add(chip.matmul(hidden, w2), b2)
    powers = chip.exp(chip.subtract(logits, chip.max(logits, 1)[:, None]))
    predicted = chip.divide(powers, chip.sum(powers, 1)[:, None])

    d_logits = chip.subtract(predicted, y)
    d_hidden = chip.where(chip.less(0, hidden), chip.matmul(d_logits, w2.T), 0)
    gradients = [
        chip.matmul(x.T, d_hidden),
        chip.sum(d_hidden, 0),
        chip.matmul(hidden.T, d_logits),
        chip.sum(d_logits, 0),
    ]
    for i, gradient in enumerate(gradients):
        weights[i] = chip.subtract(weights[i], chip.multiply(gradient, LEARNING_RATE / SAMPLES))
    return predicted


def train(dtype: str, stochastic: bool, steps: int) -> tuple[list[float], int]:
    """Returns the loss at each step, and the cycles of a step."""
    chip = tilesim.Device(seed=1, stochastic_rounding=stochastic, tiles=1)
    points, labels, start = make_problem()
    x, y, *weights = (array.astype(dtype) for array in (points, labels, *start))
    losses = []
    for _ in range(steps):
        predicted = step(chip, x, y, weights)
        # The host works out the loss, which is only for the plot.
        losses.append(float(-np.log(predicted[y == 1].astype(np.float64)).mean()))
    return losses, chip.cycles // steps


def main(plot: str = "loss.png", steps: str = "1500") -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name, dtype, stochastic, style in (
        ("half, nearest", "float16", False, "-"),
        ("half, stochastic", "float16", True, "-"),
        ("float32", "float32", False, "k--"),
    ):
        losses, cycles = train(dtype, stochastic, int(steps))
        print(f"{name:17} final loss {losses[-1]:.5f}, {cycles:,} cycles a step")
        axes.semilogy(losses, style, label=f"{name}: {cycles:,} cycles a step")
    axes.set(xlabel="Step", ylabel="Cross-entropy loss")
    axes.legend()
    figure.savefig(plot)


if __name__ == "__main__":
    main(*sys.argv[1:])
