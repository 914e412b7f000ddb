"""The only crop: what a pose model sees of a head, in training and in use alike."""

import math
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from headwise.angles import Floats

Pixels = NDArray[np.uint8]

_WARP = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


def crop_heads(
    image: Pixels, boxes: Floats, *, side: int, context: float, stretch: bool = False
) -> Pixels:
    """Cut a square round each head box, black where it leaves the picture.

    Each square is `context` head sizes across and comes back `side` pixels across, in an array
    of shape (n, side, side, channels). With `stretch`, the cut has the box's own proportions.
    """
    crops = np.zeros((len(boxes), side, side, image.shape[2]), np.uint8)
    for crop, (x1, y1, x2, y2) in zip(crops, boxes.tolist(), strict=True):
        width, height = context * (x2 - x1), context * (y2 - y1)
        if not stretch:
            width = height = max(width, height)
        _cut(image, (x1 + x2 - width) / 2, (y1 + y2 - height) / 2, width, height, crop)
    return crops


def resize(image: Pixels, width: int, height: int) -> Pixels:
    """Resize, averaging where it shrinks."""
    return cast(Pixels, cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA))


def halve(image: Pixels) -> Pixels:
    """Average each 2 by 2 block, which OpenCV does many times faster than any other shrinking."""
    height, width = image.shape[0] // 2, image.shape[1] // 2
    return resize(image[: 2 * height, : 2 * width], width, height)


def _cut(image: Pixels, left: float, top: float, width: float, height: float, crop: Pixels) -> None:
    across, down = width / len(crop), height / len(crop)
    x, y = max(math.floor(left - across) - 1, 0), max(math.floor(top - down) - 1, 0)
    right, bottom = math.ceil(left + width + across) + 1, math.ceil(top + height + down) + 1
    region = image[y : max(bottom, 0), x : max(right, 0)]
    left, top = left - x, top - y
    # Bilinear sampling aliases when it skips pixels, so average them first.
    while across + down > 3 and min(region.shape[:2]) >= 2:
        region, left, top, across, down = halve(region), left / 2, top / 2, across / 2, down / 2
    if region.size:
        # OpenCV counts from pixel centres, boxes from pixel edges.
        matrix = np.array(((across, 0, left + (across - 1) / 2), (0, down, top + (down - 1) / 2)))
        cv2.warpAffine(region, matrix, crop.shape[:2], crop, _WARP)
