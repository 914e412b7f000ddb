"""Puri and Lall's crop along the head's boundary: GrabCut, seeded from an ellipse."""

import cv2
import numpy as np

from headwise.angles import Floats
from headwise.boxes import centres, sizes
from headwise.crops import Pixels, crop_heads

BACKGROUND = 128
_SIDE, _CONTEXT = 48, 1.5


def cut_out(image: Pixels, box: Floats, side: int) -> Pixels:
    """The head in a head box, alone on grey, stretched to fill a square of `side` pixels."""
    mask = _head_mask(crop_heads(image, box[None], side=_SIDE, context=_CONTEXT)[0], box)
    left, top, width, height = cv2.boundingRect(mask)
    bounds = np.array([[left, top, left + width, top + height]], float)
    in_picture = (bounds / _SIDE - 0.5) * _CONTEXT * sizes(box) + np.tile(centres(box), 2)
    head = crop_heads(image, in_picture, side=side, context=1, stretch=True)[0]
    alpha = np.asarray(
        cv2.resize(255 * mask[top : top + height, left : left + width], (side, side))
    )
    return (BACKGROUND + (head - float(BACKGROUND)) * alpha[..., None] / 255).astype(np.uint8)


def _head_mask(patch: Pixels, box: Floats) -> Pixels:
    """Surely head well inside the box's ellipse, surely not well outside it."""
    radii = np.maximum((box[2:] - box[:2]) / sizes(box), 0.3) * _SIDE / _CONTEXT / 2
    y, x = np.mgrid[:_SIDE, :_SIDE] + 0.5 - _SIDE / 2
    reach = np.hypot(x / radii[0], y / radii[1])
    kinds = np.array([cv2.GC_FGD, cv2.GC_PR_FGD, cv2.GC_PR_BGD, cv2.GC_BGD], np.uint8)
    marks = kinds[np.digitize(reach, (0.7, 1.0, 1.25))]
    # Its colour models start from random clusters.
    cv2.setRNGSeed(1)
    models = np.zeros((2, 1, 65))
    cv2.grabCut(patch, marks, (0, 0, 0, 0), models[0], models[1], 1, cv2.GC_INIT_WITH_MASK)
    return np.isin(marks, (cv2.GC_FGD, cv2.GC_PR_FGD)).astype(np.uint8)
