"""Takes a second look at each proposed head."""

from pathlib import Path

import cv2
import numpy as np

from headwise.angles import Floats
from headwise.boxes import centres, shares_inside, sizes
from headwise.crops import Pixels, crop_heads
from headwise.runtime import ONE_THREAD, SHIPPED, Runtime

CHECK_SIDE, CHECK_CONTEXT = 64, 2.5
# What each column of `Checker.evidence` adds to the log odds; `recipes.weigh` fits them.
WEIGHTS = np.array([0.97, 1.75, 1.3, 1.15, 1.61, -2.86])
# More say nothing new, and in a packed hall would make every hand a head.
_MOST_NEIGHBOURS = 4
_BATCH = 32


class Checker:
    """A network that sees one proposal at a time, centred and at one size, with its shoulders."""

    def __init__(
        self, runtime: Runtime = ONE_THREAD, path: Path = SHIPPED / "checker.onnx"
    ) -> None:
        self._network = runtime.open(path)

    def scores(self, image: Pixels, boxes: Floats, proposed: Floats, likely: Floats) -> Floats:
        """How sure it is, from 0 to 1, of each box, given the score it was proposed with.

        A head in one of the boxes `likely` is judged as one that has a neighbour.
        """
        evidence = self.evidence(image, boxes, proposed)
        known = (shares_inside(boxes, likely) > 0.5).any(axis=1)
        evidence[known, 2:4] = np.maximum(evidence[known, 2:4], (1, np.log1p(1)))
        return 1 / (1 + np.exp(-evidence @ WEIGHTS))

    def evidence(self, image: Pixels, boxes: Floats, proposed: Floats) -> Floats:
        """Columns of: its logit, the proposer's, company anywhere and near, prominence, and 1."""
        logits = np.empty(len(boxes))
        for start in range(0, len(boxes), _BATCH):
            batch = slice(start, start + _BATCH)
            crops = crop_heads(image, boxes[batch], side=CHECK_SIDE, context=CHECK_CONTEXT)
            logits[batch] = self._logits(crops, proposed[batch])
        # A blur in a row of heads of its size is likely one more; alone on a shelf it is not.
        size, middle = sizes(boxes), centres(boxes) @ (1, 1j)
        clear = np.flatnonzero((logits > 1) & (proposed > 0.45))
        alike = abs(np.log(size[:, None] / size[clear])) < np.log(1.7)
        alike[clear, np.arange(len(clear))] = False
        near = alike & (abs(middle[:, None] - middle[clear]) < 8 * size[:, None])
        company = np.c_[alike.any(axis=1), np.log1p(np.minimum(near.sum(axis=1), _MOST_NEIGHBOURS))]
        # The subject of a portrait has no company, and needs none.
        prominence = np.minimum(size / min(image.shape[:2]), 1)
        first = np.log(proposed / (1.001 - proposed))
        return np.c_[logits, first, company, prominence, np.ones(len(boxes))]

    def _logits(self, crops: Pixels, proposed: Floats) -> Floats:
        logits = self._network.run(["head"], {"pixels": crops})[0][:, 0]
        # Where it could go either way, the mirror image is a second opinion.
        (close,) = np.nonzero(abs(logits + 5 * (proposed - 0.6)) < 3)
        if len(close):
            mirrored = np.array([cv2.flip(crop, 1) for crop in crops[close]])
            logits[close] += self._network.run(["head"], {"pixels": mirrored})[0][:, 0]
            logits[close] /= 2
        return logits
