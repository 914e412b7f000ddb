"""Pictures of what the papers' methods see and learn."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from headwise.angles import Floats
from headwise.boxes import BoxKind, as_heads
from headwise.crops import Pixels
from headwise.errors import InputError
from headwise.estimator import estimate
from headwise.media.photos import Photo, to_pixels
from headwise.methods import Recipe
from headwise.output.sheets import sheet
from headwise.pose import PoseModel, abstraction
from headwise.pose.classifiers import Perceptron
from headwise.pose.features import PLANES, features, head_crops
from headwise.pose.papers import PaperModel

MOST_HEADS = 16


def draw_abstractions(
    image: Photo, boxes: ArrayLike | None = None, *, box_kind: BoxKind = "head", size: int = 32
) -> Pixels:
    """An RGB sheet with a column for each head (the 16 largest) and a row for each abstraction."""
    pixels = to_pixels(image)
    heads = estimate(pixels, boxes, box_kind=box_kind)
    if not len(heads):
        raise InputError("no head was found; if the picture is one head, give its box or --crops")
    found = as_heads(heads.boxes, "head" if boxes is None else box_kind)
    found = found[np.argsort(-heads.size, kind="stable")[:MOST_HEADS]]
    crops = head_crops(Recipe("hybrid"), pixels, found, "head")
    rows = {
        "head": list(crops),
        "GrabCut": list(head_crops(Recipe("hybrid", grabcut=True), pixels, found, "head")),
        "segments": [abstraction.segments(crop) for crop in crops],
        "strokes": [abstraction.strokes(crop) for crop in crops],
    }
    for recipe in (Recipe("hybrid", size), Recipe("pixels", size), Recipe("gabor", size)):
        seen = features(recipe, head_crops(recipe, pixels, found, "head"))
        for number, plane in enumerate(PLANES[recipe.method]):
            rows[f"{plane}, {size} x {size}"] = _shades(seen[:, number])
    return sheet([f"head {number + 1}" for number in range(len(found))], rows)


def draw_model(model: PoseModel) -> Pixels:
    """An RGB sheet of each pose's mean and variance images, or a perceptron's weights."""
    if not isinstance(model, PaperModel):
        raise InputError("only a model of one of the papers' methods has pictures")
    classifier, grid = model.classifiers["head"], model.grid
    if isinstance(classifier, Perceptron):
        units = _shades(classifier.hidden_weights[:, 0])
        return sheet([f"unit {number + 1}" for number in range(len(units))], {"weights": units})
    rows = {}
    pitches = np.nan_to_num(grid.poses[:, 1])
    for number, plane in enumerate(PLANES[model.recipe.method]):
        for name, images in (("mean", classifier.means), ("variance", classifier.variances)):
            shades = _shades(images[:, number])
            for pitch in np.unique(pitches)[::-1]:
                row = [np.full((1, 1), 255, np.uint8)] * len(grid.yaws)
                for pose in np.flatnonzero(pitches == pitch):
                    row[np.searchsorted(grid.yaws, grid.poses[pose, 0])] = shades[pose]
                rows[f"{plane} {name}" + (f", {pitch + 0:g}" if pitches.any() else "")] = row
    return sheet([f"yaw {yaw + 0:g}" for yaw in grid.yaws], rows)


def _shades(images: Floats) -> list[Pixels]:
    """Grey pictures on one scale, from the least value to the greatest."""
    flat = images.reshape(len(images), -1)
    levels = cv2.normalize(flat, flat.copy(), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    return list(np.asarray(levels).reshape(images.shape))
