"""The shipped finder in video, where most of a frame is as it was."""

import math

import cv2
import numpy as np

from headwise.angles import Floats
from headwise.boxes import areas, centres, shares_inside, sizes
from headwise.crops import Pixels
from headwise.finding.network import WORTH_CHECKING, NetworkFinder
from headwise.finding.proposer import WINDOW

# All are in the video's own seconds, so that results do not depend on the computer's speed.
WHOLE_EVERY, SHORTEST_WAIT, LONGEST_WAIT = 2.0, 0.15, 0.4
# Pixels searched for new heads each second, which sets the wait between searches of a large video.
PIXEL_RATE = 10e6
# Change is measured between the means of blocks, and must pass this many grey levels.
_BLOCK, _CHANGE = 4, 14
_CELL, _MARGIN = 16, 32
# Pixels from which a head is best seen at half size, and a changed region may hold such a head.
_LARGE_HEAD, _LARGE_REGION = 36, 176


class Watcher:
    """Looks for known heads in each frame, and for new ones where the picture has changed.

    Make one for each video.
    """

    def __init__(self, finder: NetworkFinder) -> None:
        self._finder = finder
        self._searched: Pixels = np.zeros((0, 0), np.uint8)
        self._shape: tuple[int, ...] = ()
        self._next_search = self._next_whole = self._last_time = -math.inf

    def find(
        self, image: Pixels, time: float, expected: Floats, least_score: float
    ) -> tuple[Floats, Floats]:
        """Head boxes and scores, as `NetworkFinder.find`; `expected` is where known ones are."""
        proposer, whole = self._finder.proposer, np.array([[0, 0, *image.shape[1::-1]]])
        urgent = image.shape != self._shape or not self._last_time <= time < self._next_whole
        # Among very many heads, a window for each would cost more than the whole frame.
        urgent |= len(expected) * WINDOW**2 > areas(whole)[0]
        regions = whole[:0]
        if urgent or time >= self._next_search:
            blocks = _blocks(image)
            regions = whole if urgent else self._changed(blocks, whole)
            self._note(blocks, regions, time, regions is whole)
        self._shape, self._last_time = image.shape, time
        found: list[Floats] = [np.zeros((0, 5))]
        inners = _inner(regions, whole)
        for (x1, y1, x2, y2), inner in zip(regions.tolist(), inners, strict=True):
            thorough = regions is whole or min(x2 - x1, y2 - y1) > _LARGE_REGION
            rows = proposer.everywhere(image[y1:y2, x1:x2], WORTH_CHECKING, thorough)
            rows += (x1, y1, x1, y1, 0)
            found.append(rows[shares_inside(rows, inner[None])[:, 0] > 0.99])
        room = expected + sizes(expected)[:, None] * (-0.3, -0.3, 0.3, 0.3)
        missed = ~(shares_inside(room, inners) > 0.99).any(axis=1)
        missed |= sizes(expected) > _LARGE_HEAD
        missed &= ((centres(expected) > 0) & (centres(expected) < whole[0, 2:])).all(axis=1)
        if missed.any():
            found.append(proposer.near(image, expected[missed], WORTH_CHECKING))
        likely = room if regions is whole else np.concatenate([room, regions])
        return self._finder.judge(image, np.concatenate(found), least_score, likely)

    def _changed(self, blocks: Pixels, whole: np.ndarray) -> np.ndarray:
        """Boxes round what has changed since it was last searched; `whole` if that is most."""
        changed = cv2.compare(cv2.absdiff(blocks, self._searched), _CHANGE, cv2.CMP_GT)  # type: ignore[call-overload]
        step, reach = _CELL // _BLOCK, _MARGIN // _CELL
        cells = cv2.dilate(changed, np.ones((step, step), np.uint8), anchor=(0, 0))[::step, ::step]
        cells = cv2.dilate(cells, np.ones((2 * reach + 1,) * 2, np.uint8))
        left, top, width, height = cv2.connectedComponentsWithStats(cells)[2][1:, :4].T
        regions = np.minimum(
            _CELL * np.c_[left, top, left + width, top + height], whole[0, [2, 3] * 2]
        )
        return whole if areas(regions).sum() > 0.7 * areas(whole)[0] else regions

    def _note(self, blocks: Pixels, regions: np.ndarray, time: float, whole: bool) -> None:
        if whole:
            self._searched, self._next_whole = blocks, time + WHOLE_EVERY
        for x1, y1, x2, y2 in (-(-regions // _BLOCK)).tolist():
            self._searched[y1:y2, x1:x2] = blocks[y1:y2, x1:x2]
        wait = np.clip(areas(regions).sum() / PIXEL_RATE, SHORTEST_WAIT, LONGEST_WAIT)
        self._next_search = time + float(wait) * bool(len(regions))


def _blocks(image: Pixels) -> Pixels:
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    # At a quarter of the size, this averages the middle four pixels of each block.
    return np.asarray(cv2.resize(grey, [-(-side // _BLOCK) for side in image.shape[1::-1]]))


def _inner(regions: np.ndarray, whole: np.ndarray) -> Floats:
    """Where in each region a head is surely not cut by its edge."""
    outward = np.array([-1, -1, 1, 1])
    return np.where(regions == whole, 1e9 * outward, regions - 6 * outward)
