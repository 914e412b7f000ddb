"""Trains a pose network.

python -m recipes.pose WORK wide|close
"""

import math
from functools import partial
from pathlib import Path
from random import Random
from typing import Literal

import torch
import typer
from torch import Tensor, nn
from torch.nn import functional

from headwise.pose.views import CLOSE_SIDE, WIDE_SIDE
from recipes.gpu_loop import Pool, train_on_gpu
from recipes.loop import to_tensor, train
from recipes.networks import CropNetwork
from recipes.pose_batches import Batch, PoseBatches

BATCH, GPU_BATCH = 192, 2048
COVERAGE = 0.9

View = Literal["wide", "close"]
SIDES = {"wide": WIDE_SIDE, "close": CLOSE_SIDE}


def _angle(a: Tensor, b: Tensor) -> Tensor:
    return torch.atan2(torch.linalg.cross(a, b).norm(dim=1), (a * b).sum(1)).rad2deg()


def pose_errors(outputs: Tensor, rotations: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Degrees by which the facing direction, the crown's direction and the yaw are wrong."""
    facing, truth = functional.normalize(outputs[:, :3]), rotations[..., 2]
    up = outputs[:, 3:6] - facing * (facing * outputs[:, 3:6]).sum(1, keepdim=True)
    level = torch.arange(3, device=outputs.device) != 1
    yaw = _angle(facing.detach() * level, truth * level)
    return _angle(facing, truth), _angle(up, rotations[..., 1]), yaw


def pose_loss(outputs: Tensor, rotations: Tensor, trust: Tensor) -> Tensor:
    """Angular error, and a quantile loss that makes the last two outputs 90% bounds."""
    outputs = outputs.float()
    with torch.autocast(outputs.device.type, enabled=False):
        facing, up, yaw = pose_errors(outputs, rotations)
        # A logarithm keeps heads that cannot be read from drowning those that can.
        angular = torch.log1p(facing / 20) + 0.5 * torch.log1p(up / 20)
        excess = (torch.stack([facing, yaw], 1).detach() + 0.1).log() - outputs[:, 6:]
        bounds = torch.maximum(COVERAGE * excess, (COVERAGE - 1) * excess).sum(1)
        # Short vectors would swing wildly once quantised.
        lengths = (outputs[:, :6].view(-1, 2, 3).norm(dim=2) - 1).square().sum(1)
        return (trust * (angular + 0.25 * bounds) + 0.02 * lengths).mean()


def start_facing_front(last: torch.nn.Linear) -> None:
    """Begin at "front, and unsure"."""
    with torch.no_grad():
        last.weight *= 0.1
        last.bias.copy_(torch.tensor([0, 0, 0.3, 0, 1, 0, math.log(60), math.log(60)]))


def held_out_error(network: nn.Module, batch: Batch) -> str:
    """How far the facing directions are from their labels."""
    crops, rotations, _ = (torch.from_numpy(p).to(next(network.parameters()).device) for p in batch)
    error = pose_errors(network(to_tensor(crops)), rotations)[0]
    return f"held out: mean error {error.mean():.2f}, median {error.median():.2f}"


def batch_loss(network: nn.Module, crops: Tensor, rotations: Tensor, trust: Tensor) -> Tensor:
    """The loss on one of `PoseBatches`' batches."""
    return pose_loss(network(to_tensor(crops)), rotations, trust)


def main(
    work: Path,
    view: View,
    steps: int = 20_000,
    gpu_minutes: float = 0,
    workers: int = 7,
    harm: float = 0.55,
    rate: float = 0.003,
    seed: int = 0,
) -> None:
    """Train the network for a VIEW on the packs in WORK; run it again to resume.

    With `gpu_minutes` it trains that long on a GPU instead, while `workers` processes draw crops.
    `harm` scales how often pictures are spoilt.
    """
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    network = CropNetwork(SIDES[view], 8)
    draw = partial(getattr(PoseBatches(work), view), harm=harm)
    start_facing_front(network.last)
    network.whitening.fit(to_tensor(draw(Random(seed), 500, harm=1)[0]))
    held_out = getattr(PoseBatches(work, held_out=True), view)(Random(0), 3000, 0.2)
    validate, path = partial(held_out_error, network, held_out), work / f"pose-{view}.pt"

    def loss(*batch: Tensor) -> Tensor:
        return batch_loss(network, *batch)

    def drawn_loss(rng: Random) -> Tensor:
        return loss(*map(torch.from_numpy, draw(rng, BATCH)))

    if gpu_minutes:
        pool, compiled = Pool(draw, workers, seed), torch.compile(loss, dynamic=False)
        train_on_gpu(network, pool, compiled, validate, path, gpu_minutes, GPU_BATCH, rate)
    else:
        train(network, drawn_loss, validate, path, steps, seed, rate)


if __name__ == "__main__":
    typer.run(main)
