"""Trains the checker, which takes a second look at each thing that the finder proposes.

python -m recipes.checker WORK FINDER.onnx
"""

import json
import math
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
import typer
from torch import Tensor, nn
from torch.nn import functional

from headwise.angles import Floats
from headwise.boxes import boxes_around, centres
from headwise.crops import Pixels, crop_heads
from headwise.finding.checker import CHECK_CONTEXT, CHECK_SIDE
from headwise.finding.proposer import Proposer
from recipes import augment
from recipes.dino import TunedDino
from recipes.finds import CONTEXT, SIDE, finds
from recipes.loop import half_precision, to_tensor, train
from recipes.networks import CropNetwork
from recipes.packs import Pack, ensure_pack, write_json
from recipes.pose_batches import FULL_SIZE, PoseBatches, cut_surroundings, observe

BATCH = 192


class CheckerBatches:
    """Draws crops, about half of heads, and those that the finder got wrong most often."""

    def __init__(self, work: Path, held_out: bool = False) -> None:
        pack = Pack(work / "finds")
        if (path := work / "judged.json").exists():
            for label, chance in zip(pack.labels, json.loads(path.read_text()), strict=True):
                # The sets leave heads unlabelled, and label some that cannot be seen.
                label["head"] = (
                    chance if math.isnan(label["head"]) else (label["head"] + chance) / 2
                )
        self._finds = [find for find in pack.part(held_out) if not math.isnan(find[1]["head"])]
        head, score = np.array([(s["head"] > 0.5, s["score"]) for _, s in self._finds]).T
        shares = {"workers": 0.35, "composed": 0.7, "everyday": 1.3, "unlabelled": 1.3}
        odds = np.where(head, 1.1 - score, score**1.5)
        odds *= [shares.get(label["scenes"], 1) for _, label in self._finds]
        odds /= np.where(head, odds @ head, odds @ (1 - head))
        self._odds = (odds * np.where(head, 0.8, 1)).cumsum().tolist()
        self._poses = PoseBatches(work, held_out)

    def draw(self, rng: Random, count: int) -> tuple[Pixels, Floats]:
        """Crops, and 1 for each that is of a head."""
        chosen = rng.choices(self._finds, cum_weights=self._odds, k=count - count // 7)
        examples = [(_vary(rng, picture, label), label["head"]) for picture, label in chosen]
        examples += [self._portrait(rng) for _ in range(count // 7)]
        crops, heads = zip(*examples, strict=True)
        return np.concatenate(crops), np.array(heads, np.float32)

    def _portrait(self, rng: Random) -> tuple[Pixels, float]:
        """Otherwise whatever fills a picture against a plain wall is a thing, and never a head."""
        picture, box, _ = observe(rng, self._poses.portrait(rng), FULL_SIZE, 0.6, turned=0.2)
        # The crop is wider than the picture, and a black frame must not be what tells a head.
        picture, box = np.pad(picture, [(20, 20), (20, 20), (0, 0)], "edge"), box + 20
        if rng.random() < 0.25:
            picture = augment.washed_out(rng, picture)
        if rng.random() < 0.45:
            cut_surroundings(rng, picture, box + (0, rng.uniform(0, 8), 0, 0), FULL_SIZE)
        if rng.random() < 0.85:
            return _crop(picture, box), 1
        # A chin and a neck are not a second head.
        middle = centres(box) + (rng.gauss(0, 4), rng.uniform(0.45, 0.7) * FULL_SIZE)
        chin = boxes_around(middle, np.full(2, rng.uniform(0.6, 0.9) * FULL_SIZE))
        return _crop(picture, chin), 0


def _vary(rng: Random, picture: Pixels, label: dict[str, float]) -> Pixels:
    side = SIDE
    if label["size"] > 14 and rng.random() < 0.5:
        side = round(CONTEXT * augment.log_uniform(rng, 9, min(label["size"], SIDE / CONTEXT)))
        picture = augment.resize(picture, side, side)
    if rng.random() < 0.5:
        picture = np.asarray(cv2.flip(picture, 1))
    if rng.random() < 0.6:
        picture = augment.recolour(rng, picture)
    if rng.random() < 0.06:
        picture = augment.washed_out(rng, picture)
    if label["size"] > 14 and rng.random() < 0.4:
        picture = augment.degrade(rng, picture, blur=side / 25)
    size = side / CONTEXT * rng.gauss(1, 0.08)
    middle = centres(np.array([0, 0, side, side])) + [rng.gauss(0, 0.05 * size) for _ in range(2)]
    box, tilt = boxes_around(middle, np.full(2, size)), rng.gauss(0, 7)
    if rng.random() < 0.18:
        picture, tilt = picture.copy(), 0
        cut_surroundings(rng, picture, box, size)
    return _crop(picture, box, tilt)


def _crop(picture: Pixels, box: Floats, tilt: float = 0) -> Pixels:
    return crop_heads(picture, box[None], side=CHECK_SIDE, context=CHECK_CONTEXT, tilts=[tilt])


def _learn(
    network: nn.Module, checkpoint: Path, steps: int, batch: int, rate: float, seed: int
) -> None:
    batches = CheckerBatches(checkpoint.parent)
    held_out = CheckerBatches(checkpoint.parent, held_out=True).draw(Random(0), 2000)
    if isinstance(network, CropNetwork):
        network.whitening.fit(to_tensor(batches.draw(Random(seed), 500)[0]))

    def loss(crops: Pixels, heads: Floats) -> Tensor:
        # Some labels are wrong, so it is never asked to be certain.
        targets = 0.005 + 0.99 * torch.from_numpy(heads)
        return functional.binary_cross_entropy_with_logits(network(to_tensor(crops))[:, 0], targets)

    train(
        network,
        lambda rng: loss(*batches.draw(rng, batch)),
        lambda: f"held out {loss(*held_out):.3f}",
        checkpoint,
        steps,
        seed,
        rate,
    )


def judge(work: Path, steps: int, seed: int) -> None:
    """Tune DINOv2 on the labelled finds, and write each find's chance to WORK/judged.json."""
    network, pack = TunedDino(1), Pack(work / "finds")
    _learn(network, work / "judge.pt", steps, 256, 2.5e-4, seed)
    chances = np.array([label["head"] for label in pack.labels])
    doubted = np.flatnonzero((chances != 1) & [s["scenes"] != "composed" for s in pack.labels])
    middle = boxes_around(np.full(2, SIDE / 2), np.full(2, SIDE / CONTEXT))
    for some in np.array_split(doubted, len(doubted) // 256 + 1):
        crops = to_tensor(np.concatenate([_crop(pack[i][0], middle) for i in some]))
        with torch.no_grad(), half_precision():
            chances[some] = network(crops)[:, 0].float().sigmoid().numpy()
    write_json(work / "judged.json", chances.round(3))


def main(
    work: Path, finder: Path, steps: int = 35_000, judge_steps: int = 170, seed: int = 0
) -> None:
    """Train on what FINDER proposes in the packs in WORK, into WORK/checker.pt."""
    cv2.setNumThreads(1)
    ensure_pack(work / "finds", finds(work, Proposer(path=finder)))
    torch.manual_seed(seed)
    if not (work / "judged.json").exists():
        judge(work, judge_steps, seed)
    _learn(CropNetwork(CHECK_SIDE, 1), work / "checker.pt", steps, BATCH, 0.002, seed)


if __name__ == "__main__":
    typer.run(main)
