"""Tunes all of DINOv2 to read pose, on a GPU, and has it read every real head.

python -m recipes.tutor WORK

It is far too slow to ship. `recipes.relabel` makes labels of its readings.
"""

from functools import partial
from pathlib import Path
from random import Random

import numpy as np
import torch
import typer
from torch import nn
from torch.utils.data import DataLoader

from headwise.angles import Floats
from headwise.pose.views import Views, unturned, wide_views
from recipes import gpu_loop
from recipes.dino import TunedDino
from recipes.loop import to_tensor
from recipes.packs import Pack
from recipes.pose import batch_loss, held_out_error, start_facing_front
from recipes.pose_batches import TUTOR_SIDE, PoseBatches
from recipes.relabel import LOOKS, shaken

SIDE = 9 * 14


@torch.no_grad()
def read(network: nn.Module, pack: Pack, workers: int) -> Floats:
    """Several readings of each head, in shape (heads, LOOKS, 8)."""

    def views(indices: list[int]) -> Views:
        parts = (wide_views(pack[i][0], shaken(pack, i), TUTOR_SIDE) for i in indices)
        return Views(*map(np.concatenate, zip(*parts, strict=True)))

    answers = []
    for seen in DataLoader(
        range(len(pack)), 128, num_workers=workers, collate_fn=views, multiprocessing_context="fork"
    ):
        with torch.autocast(gpu_loop.DEVICE, torch.bfloat16):
            outputs = network(to_tensor(torch.from_numpy(seen.crops).to(gpu_loop.DEVICE)))
        answers += unturned(outputs.cpu().numpy(), seen)
    return np.reshape(answers, (len(pack), LOOKS, 8))


def main(work: Path, minutes: float = 2, workers: int = 14, seed: int = 0) -> None:
    """Write WORK/tutored.npy."""
    pool = gpu_loop.Pool(PoseBatches(work).tutor, workers, seed)
    network, held_out = TunedDino(8, SIDE), PoseBatches(work, held_out=True).tutor(Random(0), 2000)
    start_facing_front(network.last)
    loss, validate = partial(batch_loss, network), partial(held_out_error, network, held_out)
    gpu_loop.train_on_gpu(network, pool, loss, validate, work / "tutor.pt", minutes, 384, 3e-4)
    np.save(work / "tutored.npy", read(network, Pack(work / "real-heads"), workers))


if __name__ == "__main__":
    typer.run(main)
