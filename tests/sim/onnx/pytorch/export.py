"""Writes the models in this folder, each with an input and PyTorch's answer.

The tests only read the files. To renew them, run this with PyTorch, onnx and onnxscript installed.
They were made with PyTorch 2.10.0 and onnxscript 0.5.6.
"""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

FOLDER = Path(__file__).parent
WIDTH = 16
HEADS = 2


def classifier() -> nn.Module:
    return nn.Sequential(
        nn.Flatten(),
        nn.Linear(3 * WIDTH, 12),
        nn.ReLU(),
        nn.Dropout(0.2),
        nn.Linear(12, 8, bias=False),
        nn.LayerNorm(8),
        nn.Tanh(),
        nn.Linear(8, 8),
        nn.Sigmoid(),
        nn.Linear(8, 3),
        nn.LogSoftmax(1),
    )


class Multihead(nn.Module):
    """PyTorch's own attention, with a padding mask."""

    def __init__(self) -> None:
        super().__init__()
        self.attention = nn.MultiheadAttention(WIDTH, HEADS, batch_first=True)
        self.norm = nn.LayerNorm(WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        y, _ = self.attention(x, x, x, key_padding_mask=x[:, :, 0] > 1, need_weights=False)
        return self.norm(x + y)


class Causal(nn.Module):
    """Attention as people write it out, pooled over the sequence."""

    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(WIDTH, 3 * WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        batch, length, _ = x.shape
        parts = self.project(x).split(WIDTH, dim=2)
        q, k, v = (part.view(batch, length, HEADS, -1).transpose(1, 2) for part in parts)
        scores = q @ k.transpose(-2, -1) / math.sqrt(WIDTH // HEADS)
        is_later = torch.ones(length, length).tril() == 0
        y = scores.masked_fill(is_later, -math.inf).softmax(-1) @ v
        y = y.transpose(1, 2).reshape(batch, length, WIDTH)
        return y.mean(1) + y.amax(1) - y[:, -1]


MODELS: dict[str, Callable[[], nn.Module]] = {
    "classifier": classifier,
    "multihead": Multihead,
    "causal": Causal,
}
TORCHSCRIPT = {"dynamo": False, "dynamic_axes": {"x": {0: "batch"}}}
EXPORTERS: dict[str, dict[str, Any]] = {
    "torchscript": TORCHSCRIPT,
    "functions": {**TORCHSCRIPT, "export_modules_as_functions": True, "opset_version": 17},
    "dynamo": {"dynamo": True, "dynamic_shapes": ({0: "batch"},)},
}


def drop_stack_traces(path: Path) -> None:
    """They are most of a small file, and name the exporting machine's paths."""
    model = onnx.load(path, load_external_data=False)
    for part in model.graph, *model.graph.node:
        part.ClearField("metadata_props")
    path.write_bytes(model.SerializeToString())


def main() -> None:
    for name, make in MODELS.items():
        for exporter, options in EXPORTERS.items():
            torch.manual_seed(0)
            model = make().eval()
            path = FOLDER / f"{name}_{exporter}.onnx"
            example = (torch.randn(2, 3, WIDTH),)
            torch.onnx.export(model, example, path, input_names=["x"], **options)
            drop_stack_traces(path)
        x = torch.randn(5, 3, WIDTH)  # Another batch size than the example's.
        np.save(FOLDER / f"{name}_x.npy", x.numpy())
        np.save(FOLDER / f"{name}_y.npy", model(x).detach().numpy())


if __name__ == "__main__":
    main()
