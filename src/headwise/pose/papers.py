"""A trained model of one of the papers' methods."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from headwise.angles import Floats, wrap
from headwise.boxes import BoxKind
from headwise.crops import Pixels
from headwise.methods import Recipe
from headwise.pose import Poses
from headwise.pose.classifiers import Classifier, pose_costs
from headwise.pose.features import features, head_crops
from headwise.pose.grid import PoseGrid

BATCH = 64


@dataclass(frozen=True, eq=False)
class PaperModel:
    """Gives yaw, a window, and pitch if it was trained with it; never roll."""

    recipe: Recipe
    grid: PoseGrid
    classifiers: Mapping[BoxKind, Classifier]
    """One for each kind of box, since in profile a face box sits well in front of a head box."""
    spread: float
    """The facing error that 9 in 10 of the cross-validation's answers stayed within."""

    def estimate(
        self,
        image: Pixels,
        boxes: Floats,
        kind: BoxKind = "head",
        *,
        within: tuple[Floats, Floats] | None = None,
    ) -> Poses:
        """The pose of the head in each box.

        `within` gives each head's lowest and highest yaw, such as a coarser model's window; only
        the poses in that range compete, or the nearest if there are none.
        """
        costs = np.empty((len(boxes), len(self.grid.poses)))
        for start in range(0, len(boxes), BATCH):
            batch = slice(start, start + BATCH)
            seen = features(self.recipe, head_crops(self.recipe, image, boxes[batch], kind))
            costs[batch] = pose_costs(self.recipe, self.classifiers[kind], seen)
        if within is not None:
            low, high = (np.asarray(end)[:, None] for end in within)
            beyond = abs(wrap(self.grid.poses[:, 0] - (low + high) / 2)) - (high - low) / 2
            costs[beyond > beyond.min(axis=1, keepdims=True).clip(0) + 1e-6] = np.inf
        yaw, pitch, low, high = self.grid.answer(costs, self.recipe.windowed)
        return Poses(
            yaw, pitch, np.full(len(yaw), np.nan), np.full(len(yaw), self.spread), low, high
        )
