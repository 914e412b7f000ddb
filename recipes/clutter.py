"""Things that are not heads. Nearly every photo at hand has people in it; most walls do not."""

import string
from random import Random

import cv2
import numpy as np

from headwise.angles import Floats
from headwise.boxes import boxes_around, intersections
from headwise.crops import Pixels
from recipes.augment import log_uniform, resize


def scatter_shapes(rng: Random, picture: Pixels, keep_clear: Floats) -> None:
    """Draw blobs, blocks, cones, poles and lettering, in the colours of hair and skin too."""
    for _ in range(rng.randint(3, 20)):
        size = log_uniform(rng, 3, 25)
        middle = np.array([rng.uniform(0, len(picture)), rng.uniform(0, len(picture))])
        if intersections(boxes_around(middle, np.full(2, 3 * size))[None], keep_clear).any():
            continue
        shade = rng.uniform(60, 255)
        colour: list[float] = rng.choice(
            [
                [rng.randrange(50)] * 3,
                [shade, 0.75 * shade, 0.6 * shade],
                [rng.randrange(256) for _ in range(3)],
                [shade] * 3,
            ]
        )
        at, kind = middle.astype(int).tolist(), rng.random()
        if kind < 0.4:
            axes = (round(size * rng.uniform(0.6, 1)), round(size))
            cv2.ellipse(picture, at, axes, rng.gauss(0, 30), 0, 360, colour, -1, cv2.LINE_AA)
        elif kind < 0.85:
            top = rng.choice((0.1, 0.6, 1, 1))
            corners = np.array([(-top, -1), (top, -1), (1, 1), (-1, 1)]) * (
                rng.uniform(0.4, 1.2),
                1,
            )
            cv2.fillConvexPoly(
                picture, (middle + size * corners).astype(np.int32), colour, cv2.LINE_AA
            )
        else:
            text = "".join(rng.choices(string.ascii_letters + string.digits * 4, k=2))
            cv2.putText(picture, text, at, 0, size / 25, colour, rng.randint(1, 2), cv2.LINE_AA)
        for _ in range(rng.choice((0, 0, 1, 3))):
            foot = (middle + size * np.array([rng.gauss(0, 1.2), rng.uniform(3, 8)])).astype(int)
            cv2.line(picture, at, foot.tolist(), colour, rng.randint(1, 2), cv2.LINE_AA)


def repeated(rng: Random, image: Pixels, box: Floats, side: int) -> Pixels:
    """Rows and rows of the thing in the box, like chairs in a hall or goods on a shelf."""
    x1, y1, x2, y2 = (box + np.multiply((-1, -1, 1, 1), rng.uniform(1, 6))).clip(0).astype(int)
    size = log_uniform(rng, 9, 50)
    tile = resize(image[y1:y2, x1:x2], round(size * rng.uniform(0.8, 1.2)), round(size))
    lean = np.array([[1, rng.gauss(0, 0.3), 0], [rng.gauss(0, 0.15), 1, 0]])
    return np.asarray(cv2.warpAffine(tile, lean, (side, side), borderMode=cv2.BORDER_WRAP))
