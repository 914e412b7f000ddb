"""Fits the weights in `headwise.finding.checker` on held-out scenes, and shows what they give.

python -m recipes.weigh WORK FOLDER
"""

from collections.abc import Iterator
from pathlib import Path
from random import Random

import cv2
import numpy as np
import typer
from sklearn.linear_model import LogisticRegression

from headwise.angles import Floats
from headwise.crops import Pixels
from headwise.evaluation.tables import Table
from headwise.finding.network import WORTH_CHECKING, NetworkFinder
from recipes import augment
from recipes.finds import scenes, verdicts
from recipes.packs import HEAD_CONTEXT
from recipes.photos import NO_BOXES
from recipes.pose_batches import PoseBatches, observe

# Portraits and scenes with nobody in them are rare among those held out, and common in use.
PORTRAITS, RETAKES, EMPTY_WEIGHT = 600, 7, 4


def _retake(rng: Random, image: Pixels) -> Pixels:
    """Turned, resized and recoloured, so that other things in it look like heads."""
    turned = np.rot90(image, rng.choice((0, 0, 1, 2, 3)))[:, :: rng.choice((1, -1))]
    scale = augment.log_uniform(rng, 0.55, 1.15)
    resized = cv2.resize(np.ascontiguousarray(turned), None, fx=scale, fy=scale)
    return augment.recolour(rng, np.asarray(resized))


def _portrait(rng: Random, poses: PoseBatches) -> tuple[Pixels, Floats]:
    """A picture that one head fills or nearly fills, and its box."""
    head = poses.portrait(rng)._replace(face=None)
    size = len(head.picture) / HEAD_CONTEXT
    picture, box, _ = observe(rng, head, size, 0.2, turned=0.2)
    margins = size * np.array([rng.uniform(-0.1, 0.5) for _ in range(4)])
    x1, y1, x2, y2 = (box + margins * (-1, -1, 1, 1)).clip(0).astype(int).tolist()
    scale = rng.uniform(1, 4)
    picture = np.asarray(cv2.resize(picture[y1:y2, x1:x2], None, fx=scale, fy=scale))
    return picture, scale * (box[None] - (x1, y1) * 2)


def _held_out(work: Path) -> Iterator[tuple[str, Pixels, Floats, Floats]]:
    rng = Random(1)
    for name, image, heads, unsure in scenes(work, Random(0), held_out=True):
        yield name, image, heads, unsure
        if name == "things" and not (len(heads) or len(unsure)):
            yield from ((name, _retake(rng, image), heads, unsure) for _ in range(RETAKES))
    rng, poses = Random(3), PoseBatches(work, held_out=True)
    yield from (("portrait", *_portrait(rng, poses), NO_BOXES) for _ in range(PORTRAITS))


def main(work: Path, folder: Path) -> None:
    """Print the weights for the networks in FOLDER, and the figures at each least score."""
    finder, found, present, empty = NetworkFinder(folder=folder), [], 0, []
    for name, image, heads, unsure in _held_out(work):
        boxes, proposed = finder.proposer.propose(image, WORTH_CHECKING)
        evidence = finder.checker.evidence(image, boxes, proposed)
        found.append(
            np.c_[evidence, verdicts(boxes, heads, unsure), [name == "things"] * len(boxes)]
        )
        present += len(heads)
        if name == "things":
            empty.append(evidence)
    table = np.concatenate(found)
    evidence, right, nobody = np.hsplit(table[~np.isnan(table[:, -2])], [-2, -1])
    counts = np.where(nobody[:, 0], EMPTY_WEIGHT, 1)
    weights = LogisticRegression(fit_intercept=False).fit(evidence, right[:, 0], counts).coef_[0]
    print(f"WEIGHTS = {weights.round(2).tolist()}\n")
    rows = {}
    for score in np.arange(0.2, 0.96, 0.05):
        least = np.log(score / (1 - score))
        kept = right[evidence @ weights > least]
        alarms = np.mean([(scene @ weights > least).any() for scene in empty])
        totals = np.array([present, len(kept), (present + len(kept)) / 2])
        rows[f"{score:.2f}"] = [*(100 * kept.sum() / totals), 100 * alarms]
    print(Table("Held-out scenes, %", ["recall", "precision", "F1", "empty with a head"], rows))


if __name__ == "__main__":
    typer.run(main)
