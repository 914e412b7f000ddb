"""Turns a shipped pose network back into a checkpoint, so that training need not start afresh.

python -m recipes.thaw WORK wide|close
"""

from pathlib import Path
from random import Random
from typing import cast

import onnx
import torch
import typer
from onnx import numpy_helper
from torch import Tensor, nn

from headwise.runtime import SHIPPED
from recipes.loop import to_tensor
from recipes.networks import CropNetwork
from recipes.pose import View
from recipes.pose_batches import PoseBatches

# Batch norm makes a filter's length free, but it sets how far one step turns the filter.
TYPICAL_WEIGHT = 0.07


def _layers(path: Path) -> list[list[Tensor]]:
    """The weight and bias of each layer, as floats."""
    graph = onnx.load(path).graph
    values = {t.name: torch.tensor(numpy_helper.to_array(t)) for t in graph.initializer}
    for node in graph.node:
        if node.op_type == "DequantizeLinear" and node.input[0] in values:
            levels, step = values[node.input[0]], values[node.input[1]]
            values[node.output[0]] = (levels.movedim(0, -1) * step).movedim(-1, 0)
    layers = (node for node in graph.node if node.op_type in ("Conv", "Gemm"))
    return [[values[name] for name in node.input[1:]] for node in layers]


@torch.no_grad()
def thaw(path: Path, pictures: Tensor) -> CropNetwork:
    """The network exported to `path`, with its batch norms measured anew on typical pictures."""
    *layers, last = _layers(path)
    network = CropNetwork(pictures.shape[-1], len(last[1]))
    network.whitening.fit(pictures)
    network.last.load_state_dict({"weight": last[0], "bias": last[1]})
    for block, (weight, bias) in zip(network.body, layers, strict=True):
        convolution, norm, _ = cast(nn.Sequential, block)
        # The first layer's own parameter is in whitened space.
        own = next(convolution.parameters())
        filters = weight.flatten(1)
        if block is network.body[0]:
            filters = filters @ network.whitening.matrix.inverse()
        scale = filters.square().mean(1).sqrt().clamp(min=1e-12) / TYPICAL_WEIGHT
        own.copy_((filters / scale[:, None]).view(own.shape))
        variance, mean = torch.var_mean(convolution(pictures), (0, 2, 3), correction=0)
        norm.load_state_dict(
            {
                "weight": scale * (variance + 1e-5).sqrt(),
                "bias": scale * mean + bias,
                "running_mean": mean,
                "running_var": variance,
            }
        )
        pictures = block.eval()(pictures)
    return network.eval()


def main(work: Path, view: View) -> None:
    """Write the checkpoint that a new run for this VIEW in WORK starts from."""
    crops, _, _ = getattr(PoseBatches(work), view)(Random(0), 2000, 0.55)
    network = thaw(SHIPPED / f"pose-{view}.onnx", to_tensor(crops))
    torch.save({"network": network.state_dict()}, work / f"pose-{view}.start")


if __name__ == "__main__":
    typer.run(main)
