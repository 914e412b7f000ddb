"""The only crop: what a pose model sees of a head, in training and in use alike."""

import math
from collections.abc import Sequence
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from headwise.angles import Floats

type Pixels = NDArray[np.uint8]

_WARP = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


def crop_heads(
    image: Pixels,
    boxes: Floats,
    *,
    side: int,
    context: float,
    stretch: bool = False,
    tilts: Sequence[float] | None = None,
) -> Pixels:
    """Cut a square round each head box, black where it leaves the picture.

    Each square is `context` head sizes across and comes back `side` pixels across, in an array
    of shape (n, side, side, channels). With `stretch`, the cut has the box's own proportions.
    `tilts` turns each square clockwise by so many degrees, which sets such a head upright.
    """
    crops = np.zeros((len(boxes), side, side, image.shape[2]), np.uint8)
    turns = [0.0] * len(boxes) if tilts is None else map(math.radians, tilts)
    for crop, (x1, y1, x2, y2), turn in zip(crops, boxes.tolist(), turns, strict=True):
        across, down = context * (x2 - x1) / side, context * (y2 - y1) / side
        if not stretch:
            across = down = max(across, down)
        _cut(image, (x1 + x2) / 2, (y1 + y2) / 2, across, down, turn, crop)
    return crops


def resize(image: Pixels, width: int, height: int) -> Pixels:
    """Resize, averaging where it shrinks."""
    return cast(Pixels, cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA))


def halve(image: Pixels) -> Pixels:
    """Average each 2 by 2 block, which OpenCV does many times faster than any other shrinking."""
    height, width = image.shape[0] // 2, image.shape[1] // 2
    return resize(image[: 2 * height, : 2 * width], width, height)


def _cut(
    image: Pixels, x: float, y: float, across: float, down: float, turn: float, crop: Pixels
) -> None:
    """Fill `crop` from round the point x, y, in steps of `across` and `down`."""
    cos, sin, half = math.cos(turn), math.sin(turn), (len(crop) - 1) / 2
    reach = (abs(cos) + abs(sin)) * max(across, down) * (half + 2) + 1
    left, top = max(math.floor(x - reach), 0), max(math.floor(y - reach), 0)
    region = image[top : max(math.ceil(y + reach), 0), left : max(math.ceil(x + reach), 0)]
    x, y = x - left, y - top
    # Bilinear sampling aliases when it skips pixels, so average them first.
    while across + down > 3 and min(region.shape[:2]) >= 2:
        region, x, y, across, down = halve(region), x / 2, y / 2, across / 2, down / 2
    if region.size:
        a, b, c, d = cos * across, -sin * down, sin * across, cos * down
        # OpenCV counts from pixel centres, boxes from pixel edges.
        matrix = np.array(((a, b, x - 0.5 - (a + b) * half), (c, d, y - 0.5 - (c + d) * half)))
        cv2.warpAffine(region, matrix, crop.shape[:2], crop, _WARP)
