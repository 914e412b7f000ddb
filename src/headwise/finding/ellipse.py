"""Birchfield's elliptical head tracker, as Puri and Lall use it: gradient and colour histogram."""

import cv2
import numpy as np
from numpy.typing import NDArray

from headwise.angles import Floats
from headwise.boxes import boxes_around, centres, sizes
from headwise.crops import Pixels, crop_heads
from headwise.finding import Finder

ASPECT = 1.2
# Below this histogram intersection for so many frames, the head is lost and is sought afresh.
LOST_BELOW, LOST_AFTER = 0.45, 8
SEED_SCORE = 0.55

# The search runs in a window scaled so that the head is always `_HEAD` pixels high.
_HEAD, _WINDOW, _REACH = 30, 56, 8
_SCALES = np.array([1, 0.96, 1.04])
_BINS = 8 * 8 * 4
_SHIFTS = np.mgrid[-_REACH : _REACH + 1, -_REACH : _REACH + 1].reshape(2, -1).T[:, ::-1]


class EllipseFinder:
    """Follows one head. `seed` finds it to begin with. Make one for each video."""

    def __init__(self, seed: Finder) -> None:
        self._seed = seed
        self._model: Floats | None = None
        self._middle: Floats = np.zeros(2)
        self._velocity: Floats = np.zeros(2)
        self._height, self._doubts = 0.0, 0

    def start(self, image: Pixels, box: Floats) -> None:
        """Follow the head in this box, learning its colours."""
        self._middle, self._height = centres(box), float(sizes(box))
        self._velocity, self._doubts = np.zeros(2), 0
        bins = _colour_bins(self._window(image, self._middle))
        self._model = _histograms(bins, 1, np.zeros((1, 2), int))[0]

    def find(self, image: Pixels, least_score: float) -> tuple[Floats, Floats]:
        """The head's box with a score of 1, or nothing while it is lost."""
        if self._model is not None:
            self._step(image, self._model)
        if self._model is None:
            boxes, _ = self._seed.find(image, SEED_SCORE)
            if not len(boxes):
                return boxes, np.zeros(0)
            self.start(image, boxes[sizes(boxes).argmax()])
        return boxes_around(self._middle, self._height / np.array([ASPECT, 1]))[None], np.ones(1)

    def _window(self, image: Pixels, middle: Floats) -> Pixels:
        box = boxes_around(middle, np.full(2, self._height))
        return crop_heads(image, box[None], side=_WINDOW, context=_WINDOW / _HEAD)[0]

    def _step(self, image: Pixels, model: Floats) -> None:
        expected = self._middle + self._velocity
        window = self._window(image, expected)
        grey, bins = cv2.cvtColor(window, cv2.COLOR_RGB2GRAY), _colour_bins(window)
        slopes = np.dstack(cv2.spatialGradient(grey)).astype(float)
        gradient = np.array([_rim_strength(slopes, scale) for scale in _SCALES])
        colour = np.array(
            [np.minimum(_histograms(bins, s, _SHIFTS), model).sum(1) for s in _SCALES]
        )
        # Each cue is spread over the same range, so that neither needs a weight.
        total = sum((cue - cue.min()) / (np.ptp(cue) + 1e-9) for cue in (gradient, colour))
        scale, shift = np.unravel_index(np.argmax(total), colour.shape)
        middle = expected + _SHIFTS[shift] * self._height / _HEAD
        self._middle, self._velocity = middle, (middle - self._middle) / 2
        self._height = float(np.clip(self._height * _SCALES[scale], 6, 2 * len(image)))
        self._doubts = self._doubts + 1 if colour[scale, shift] < LOST_BELOW else 0
        gone = (middle < 0).any() or (middle > image.shape[1::-1]).any()
        if gone or self._doubts >= LOST_AFTER:
            self._model = None


def _radii(scale: float) -> Floats:
    return scale * _HEAD / 2 / np.array([ASPECT, 1])


def _rim_strength(slopes: Floats, scale: float) -> Floats:
    """For each shift, the mean gradient across the ellipse's rim."""
    turns = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    circle = np.c_[np.cos(turns), np.sin(turns)]
    normals = circle / _radii(scale)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    x, y = ((_WINDOW / 2 + circle * _radii(scale)).astype(int) + _SHIFTS[:, None]).T
    return abs((slopes[y, x] * normals[:, None]).sum(axis=2)).mean(axis=0)


def _colour_bins(window: Pixels) -> NDArray[np.intp]:
    """Birchfield's space: eight bins for each of blue − green and green − red, four for the sum."""
    red, green, blue = np.moveaxis(window.astype(np.intp), 2, 0)
    first, second = (np.clip((d + 72) // 16, 0, 7) for d in (blue - green, green - red))
    return (first * 8 + second) * 4 + (red + green + blue) // 192


def _histograms(bins: NDArray[np.intp], scale: float, shifts: NDArray[np.intp]) -> Floats:
    """For each shift, the colours inside the ellipse, as shares."""
    y, x = np.mgrid[:_WINDOW, :_WINDOW] + 0.5 - _WINDOW / 2
    inside = np.flatnonzero(np.hypot(x / _radii(scale)[0], y / _radii(scale)[1]) <= 1)
    values = bins.ravel()[inside + (shifts @ (1, _WINDOW))[:, None]]
    values += _BINS * np.arange(len(shifts))[:, None]
    return np.bincount(values.ravel(), minlength=_BINS * len(shifts)).reshape(-1, _BINS) / len(
        inside
    )
