"""The only crop: what a pose model sees of a head, in training and in use alike."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from headwise.angles import Floats

Pixels = NDArray[np.uint8]

_WARP = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


def crop_heads(image: Pixels, boxes: Floats, *, side: int, context: float) -> Pixels:
    """Cut a square round each head box, black where it leaves the picture.

    Each square is `context` head sizes across and comes back `side` pixels across, in an array
    of shape (n, side, side, channels).
    """
    crops = np.zeros((len(boxes), side, side, image.shape[2]), np.uint8)
    for crop, (x1, y1, x2, y2) in zip(crops, boxes.tolist(), strict=True):
        span = context * max(x2 - x1, y2 - y1)
        _cut(image, (x1 + x2 - span) / 2, (y1 + y2 - span) / 2, span, crop)
    return crops


def halve(image: Pixels) -> Pixels:
    """Average each 2 by 2 block, which OpenCV does many times faster than any other shrinking."""
    height, width = image.shape[0] // 2, image.shape[1] // 2
    even = image[: 2 * height, : 2 * width]
    return np.asarray(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA))


def _cut(image: Pixels, left: float, top: float, span: float, crop: Pixels) -> None:
    step = span / len(crop)
    x, y = max(math.floor(left - step) - 1, 0), max(math.floor(top - step) - 1, 0)
    right, bottom = math.ceil(left + span + step) + 1, math.ceil(top + span + step) + 1
    region = image[y : max(bottom, 0), x : max(right, 0)]
    left, top = left - x, top - y
    # Bilinear sampling aliases when it skips pixels, so average them first.
    while step > 1.5 and min(region.shape[:2]) >= 2:
        region, left, top, step = halve(region), left / 2, top / 2, step / 2
    if region.size:
        # OpenCV counts from pixel centres, boxes from pixel edges.
        shift = (step - 1) / 2
        matrix = np.array(((step, 0, left + shift), (0, step, top + shift)))
        cv2.warpAffine(region, matrix, crop.shape[:2], crop, _WARP)
