"""What each of the papers' methods sees of a head."""

import math

import cv2
import numpy as np

from headwise.angles import Floats
from headwise.boxes import BoxKind, as_heads
from headwise.crops import Pixels, crop_heads, resize
from headwise.methods import Method, Recipe
from headwise.pose import abstraction
from headwise.pose.cutout import cut_out
from headwise.pose.gabor import gabor_features

_GABOR = ("gaussian", "fine gabor", "middle gabor", "coarse gabor")
PLANES: dict[Method, tuple[str, ...]] = {
    "segments": ("segments",),
    "strokes": ("strokes",),
    "hybrid": ("segments", "strokes"),
    "pixels": ("pixels",),
    "gabor": _GABOR,
    "gabor-robust": _GABOR,
    "perceptron": ("pixels",),
}


def head_crops(recipe: Recipe, image: Pixels, boxes: Floats, kind: BoxKind) -> Pixels:
    """The RGB squares that a method starts from."""
    # The papers equalise before they reduce.
    side = abstraction.SIDE if recipe.abstracts else recipe.size * math.ceil(32 / recipe.size)
    boxes = as_heads(boxes, kind)
    if recipe.grabcut:
        return np.stack([cut_out(image, box, side) for box in boxes])
    return crop_heads(image, boxes, side=side, context=recipe.context, stretch=True)


def features(recipe: Recipe, crops: Pixels) -> Floats:
    """Shape (n, planes, size, size), the planes being those that `PLANES` names."""
    if recipe.abstracts:
        planes = [
            [_abstracted(c, name, recipe.size) for name in PLANES[recipe.method]] for c in crops
        ]
        return np.array(planes, np.float32)
    greys = np.stack(
        [resize(abstraction.equalised_grey(crop), recipe.size, recipe.size) for crop in crops]
    )
    if PLANES[recipe.method] is _GABOR:
        return gabor_features(greys)
    return (greys[:, None] - np.float32(127.5)) / np.float32(127.5)


def _abstracted(crop: Pixels, name: str, size: int) -> Floats:
    if name == "segments":
        drawing = np.asarray(cv2.cvtColor(abstraction.segments(crop), cv2.COLOR_RGB2GRAY), np.uint8)
    else:
        drawing = abstraction.strokes(crop)
    small = resize(drawing, size, size).astype(np.float32)
    return (small - small.mean()) / (small.std() + 1e-3)
