"""What the two pose networks are shown. Training and inference both come through here.

A head and its mirror image are shown the same way round, so their answers mirror each other.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import cv2

from headwise.angles import Floats, rolled
from headwise.crops import Pixels, crop_heads

WIDE_SIDE, WIDE_CONTEXT = 32, 1.5
CLOSE_SIDE, CLOSE_CONTEXT = 64, 1.15

# A network's outputs for one head. Plain numbers, since NumPy's overhead on so few would cost as
# much as the networks do.
type Answer = list[float]


class Views(NamedTuple):
    """Crops, and how each was made from the picture."""

    crops: Pixels
    tilts: list[float]
    signs: list[int]
    """-1 for a mirrored crop, else 1."""


def wide_views(image: Pixels, boxes: Floats, side: int = WIDE_SIDE) -> Views:
    """Each head with its shoulders, the darker half on the left."""
    crops = crop_heads(image, boxes, side=side, context=WIDE_CONTEXT)
    green = crops[:, side // 4 : -side // 4, side // 4 : -side // 4, 1]
    halves = green.reshape(len(crops), -1, 2, side // 4).sum(axis=(1, 3)).tolist()
    return _mirrored(crops, [0] * len(crops), (left > right for left, right in halves))


def close_views(
    image: Pixels, boxes: Floats, rough: Sequence[Answer], context: float = CLOSE_CONTEXT
) -> Views:
    """Each head alone, set upright and facing right by rough vectors out of its nose and crown."""
    # Seen from above a head has no clear upright, so it is turned less.
    tilts = [math.degrees(math.atan2(a[3], a[4] + a[5] ** 2)) for a in rough]
    crops = crop_heads(image, boxes, side=CLOSE_SIDE, context=context, tilts=tilts)
    leftward = (rolled(a[0], a[1], -tilt)[0] < 0 for a, tilt in zip(rough, tilts, strict=True))
    return _mirrored(crops, tilts, leftward)


def unturned(outputs: Floats, views: Views) -> list[Answer]:
    """A network's outputs for these views, with its two vectors put back in the picture's axes."""
    answers: list[Answer] = outputs.tolist()
    for answer, tilt, sign in zip(answers, views.tilts, views.signs, strict=True):
        for x in (0, 3):
            answer[x : x + 2] = rolled(sign * answer[x], answer[x + 1], tilt)
    return answers


def _mirrored(crops: Pixels, tilts: list[float], which: Iterable[bool]) -> Views:
    signs = [-1 if mirror else 1 for mirror in which]
    for crop, sign in zip(crops, signs, strict=True):
        if sign < 0:
            cv2.flip(crop, 1, crop)
    return Views(crops, tilts, signs)
