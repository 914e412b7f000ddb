"""Brown and Tian's finder: background subtraction, silhouettes, extremities, curvature."""

from collections.abc import Iterator

import cv2
import numpy as np

from headwise.angles import Floats
from headwise.crops import Pixels, halve
from headwise.finding.merging import merge

# Frames over which the background is learnt; a person who stands still fades into it.
HISTORY = 500
WORKING_WIDTH = 960
LEAST_RADIUS = 2.5
# A head's radius, as a share of the height of the silhouette beneath it.
SLIMMEST, STOUTEST = 1 / 26, 1 / 3.5
_SHADOW = 127


class SilhouetteFinder:
    """Finds the heads of people who move before a fixed camera. Make one for each video."""

    def __init__(self) -> None:
        self._background = cv2.createBackgroundSubtractorMOG2(HISTORY)

    def find(self, image: Pixels, least_score: float) -> tuple[Floats, Floats]:
        """Head boxes, each with a score of 1."""
        scale = 1
        while image.shape[1] > WORKING_WIDTH and len(image) > 1:
            image, scale = halve(image), 2 * scale
        moving = (np.asarray(self._background.apply(image)) > _SHADOW).astype(np.uint8)
        mask = cv2.morphologyEx(
            cv2.medianBlur(moving, 3), cv2.MORPH_CLOSE, np.ones((5, 3), np.uint8)
        )
        outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        rows = []
        for outline in outlines:
            left, top, width, height = cv2.boundingRect(outline)
            # A change of the whole picture is the light or the camera, not a person.
            if height >= LEAST_RADIUS / STOUTEST and width < 0.9 * mask.shape[1]:
                shape = np.zeros((height + 2, width + 2), np.uint8)
                cv2.drawContours(shape, [outline], 0, 1, cv2.FILLED, offset=(1 - left, 1 - top))
                rows += [[*(box + (left - 1, top - 1) * 2) * scale, 1] for box in heads_of(shape)]
        return merge(np.reshape(rows, (-1, 5)))


def heads_of(shape: Pixels) -> Iterator[Floats]:
    """Head boxes in one filled silhouette that has an empty border."""
    depth = np.asarray(cv2.distanceTransform(shape, cv2.DIST_L2, 5))
    height = len(shape) - 2
    for x, y in _upper_extremities(shape):
        # The radius of curvature: that of the largest circle that hangs from the extremity and
        # still fits inside the outline.
        drops = np.arange(1, height - y)
        reach = max(height // 30, 1)
        strip = depth[y + drops, max(x - reach, 0) : x + reach + 1]
        if not len(strip):
            continue
        fits = strip.max(axis=1) >= 0.8 * drops - 0.5
        last = max(int(np.argmin(np.r_[fits, False])) - 1, 0)
        radius = float(strip[last].max())
        middle = max(x - reach, 0) + int(strip[last].argmax()) + 0.5
        if radius >= LEAST_RADIUS and SLIMMEST <= radius / (height - y) <= STOUTEST:
            yield np.array([middle - radius, y, middle + radius, y + 2.4 * radius])


def _upper_extremities(shape: Pixels) -> Iterator[tuple[int, int]]:
    """The peaks of the silhouette's skyline that stand out, in its upper part."""
    from scipy.signal import find_peaks

    height = len(shape) - 2
    skyline = np.where(shape.any(axis=0), shape.argmax(axis=0), len(shape))
    for x in find_peaks(-skyline, prominence=max(height / 16, 2))[0].tolist():
        if skyline[x] < 0.4 * height:
            yield x, int(skyline[x])
