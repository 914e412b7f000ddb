"""The shipped finder: a centre-point network, run on a pyramid of the picture."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from headwise.angles import Floats
from headwise.boxes import areas, boxes_around, centres, sizes
from headwise.crops import Pixels, halve
from headwise.finding.merging import merge
from headwise.runtime import SHIPPED, open_network

STRIDE = 4
# Box sides are learnt as logarithms of their ratio to this.
TYPICAL_SIDE = 20
# The network learns heads of up to this many pixels; larger ones are left to the next level.
LARGEST_HEAD = 64

_MULTIPLE = 16
# A large picture is searched in tiles, which bounds memory. Each sees a margin beyond its edge.
_TILE, _MARGIN = 2048, 96


class NetworkFinder:
    """Finds whole heads, seen from any side, from 8 pixels to frame-filling."""

    def __init__(self, threads: int = 1, path: Path = SHIPPED / "finder.onnx") -> None:
        self._network = open_network(path, threads)

    def find(self, image: Pixels, least_score: float) -> tuple[Floats, Floats]:
        """Head boxes and their scores, best first."""
        least_logit, found = np.log(least_score / (1 - least_score)), []
        for level, scale in _pyramid(image):
            for top, left in product(*(range(0, side, _TILE) for side in level.shape[:2])):
                rows = self._search(level, left, top, least_logit)
                if scale > 1:
                    rows = rows[sizes(rows) >= 12]
                found.append(rows * (scale, scale, scale, scale, 1))
        rows = np.concatenate(found)
        rows[:, :4] = np.clip(rows[:, :4], 0, np.tile(image.shape[1::-1], 2))
        return merge(rows[areas(rows) > 0])

    def _search(self, image: Pixels, left: int, top: int, least_logit: float) -> Floats:
        x, y = max(left - _MARGIN, 0), max(top - _MARGIN, 0)
        tile = image[y : top + _TILE + _MARGIN, x : left + _TILE + _MARGIN]
        below, beside = -tile.shape[0] % _MULTIPLE, -tile.shape[1] % _MULTIPLE
        if below or beside:
            tile = np.asarray(cv2.copyMakeBorder(tile, 0, below, 0, beside, cv2.BORDER_CONSTANT))
        maps = self._network.run(["heads"], {"pixels": tile[None]})[0][0]
        rows = read_maps(maps, least_logit) + (x, y, x, y, 0)
        place = centres(rows[:, :4]) - (left, top)
        return rows[((place > -STRIDE) & (place < _TILE + STRIDE)).all(axis=1)]


def read_maps(maps: Floats, least_logit: float) -> Floats:
    """Rows of x1, y1, x2, y2, score from the network's output (20, h, w).

    Channels are logit, x offset, y offset, log width and log height, each for the four quarters
    of a cell.
    """
    maps = maps.reshape(5, 4, *maps.shape[1:])
    quarter, row, column = np.unravel_index(np.flatnonzero(maps[0] > least_logit), maps.shape[1:])
    values = maps[:, quarter, row, column].T.astype(float)
    cells = np.stack([2 * column + quarter % 2, 2 * row + quarter // 2], axis=1)
    boxes = boxes_around(
        (cells + 0.5 + values[:, 1:3]) * STRIDE, TYPICAL_SIDE * np.exp(values[:, 3:])
    )
    return np.column_stack([boxes, 1 / (1 + np.exp(-values[:, 0]))])


def _pyramid(image: Pixels) -> Iterator[tuple[Pixels, int]]:
    """The picture at full size, then halved again and again until any head in it is small."""
    scale = 1
    while True:
        yield image, scale
        if min(image.shape[:2]) < 2 * LARGEST_HEAD / 3:
            return
        image, scale = halve(image), scale * 2
