"""Runs a half-trained finder over the training scenes, to mend labels and list its mistakes."""

from pathlib import Path

import numpy as np

from headwise.angles import Floats
from headwise.boxes import shares_inside, sizes
from headwise.finding import Finder
from recipes.packs import Label, Pack

ALARM, CONFIDENT = 0.35, 0.55


def review(finder: Finder, work: Path) -> dict[str, list[Label]]:
    """For each scene of each pack, new `heads` and `unsure` boxes, and its `false_alarms`."""
    packs = {name: Pack(work / name) for name in ("everyday", "workers")}
    return {
        name: [_review(*finder.find(pack[i][0], ALARM), pack[i][1]) for i in range(len(pack))]
        for name, pack in packs.items()
    }


def _review(boxes: Floats, scores: Floats, label: Label) -> Label:
    heads, unsure = np.reshape(label["heads"], (-1, 4)), np.reshape(label["unsure"], (-1, 4))
    new = ~(shares_inside(boxes, heads) > 0.3).any(axis=1)
    new &= ~(shares_inside(heads, boxes) > 0.7).any(axis=0)
    boxes, scores = boxes[new], scores[new]
    doubted = (shares_inside(boxes, unsure) > 0.3).any(axis=1)
    if "people" not in label:
        # With no person boxes to go by, a confident find may be a head that was left unlabelled.
        confident = scores > CONFIDENT + 0.1
        return {
            "unsure": np.vstack([unsure, boxes[confident]]),
            "false_alarms": boxes[~doubted & ~confident],
        }
    # A find at the very top of a person who shows no face is that person's head.
    people = np.reshape(label["people"], (-1, 4))
    chosen = np.zeros(len(boxes), bool)
    for person, shares in zip(people, shares_inside(boxes, people).T, strict=True):
        at_top = abs(boxes[:, 1] - person[1]) < 0.3 * sizes(boxes)
        fits = doubted & at_top & (shares > 0.6) & (sizes(boxes) > 0.11 * sizes(person))
        if (scores * fits).max(initial=0) > CONFIDENT - 0.1:
            chosen[np.argmax(scores * fits)] = True
    return {"heads": np.vstack([heads, boxes[chosen]]), "false_alarms": boxes[~doubted]}
