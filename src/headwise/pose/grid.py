"""The poses that a model was trained on, and how costs for them become an answer."""

import numpy as np
from numpy.typing import NDArray

from headwise.angles import Floats, wrap


class PoseGrid:
    """Pairs of yaw and pitch, sorted by yaw. Pitch is NaN throughout if it was not learnt."""

    def __init__(self, poses: Floats) -> None:
        self.poses = poses
        self.yaws, self._starts, self._column = np.unique(
            poses[:, 0], return_index=True, return_inverse=True
        )
        # The gap from each yaw to the next. The grid is a ring if none is far wider than the rest;
        # otherwise the widest is where it ends.
        self._after = np.diff(self.yaws, append=self.yaws[0] + 360)
        second, widest = np.argsort(self._after, kind="stable")[-2:]
        if self._after[widest] > min(1.5 * self._after[second], 179):
            self._after[widest] = np.nan
        self._before = np.roll(self._after, 1)

    def mirrored(self) -> NDArray[np.intp] | None:
        """For each pose, the index of its mirror image; None if some pose has none."""
        poses = np.nan_to_num(self.poses)
        same = (abs(wrap(poses[:, None, 0] + poses[:, 0])) < 1e-6) & (
            poses[:, None, 1] == poses[:, 1]
        )
        return same.argmax(axis=1) if same.any(axis=1).all() else None

    def answer(self, costs: Floats, windowed: bool) -> tuple[Floats, Floats, Floats, Floats]:
        """Yaw, pitch, and the window's two ends, from costs (n, poses)."""
        by_yaw = np.minimum.reduceat(costs, self._starts, axis=1)
        best = by_yaw.argmin(axis=1)
        before, after, yaw = self._before[best], self._after[best], self.yaws[best]
        other = best
        if windowed:
            # The best even and best odd pose, whenever those are neighbours: one of them is the
            # best of all, so the other is its better neighbour. That rule serves when they are not.
            rows, previous, following = np.arange(len(costs)), best - 1, (best + 1) % len(self.yaws)
            onward = np.isnan(before) | (
                ~np.isnan(after) & (by_yaw[rows, following] < by_yaw[rows, previous])
            )
            other = np.where(onward, following, previous % len(self.yaws))
            below = above = np.where(onward, after, before) / 2
            yaw = wrap(yaw + np.where(onward, above, -below))
        else:
            below = np.where(np.isnan(before), after, before) / 2
            above = np.where(np.isnan(after), before, after) / 2
        inside = (self._column == best[:, None]) | (self._column == other[:, None])
        pitch = self.poses[np.where(inside, costs, np.inf).argmin(axis=1), 1]
        return yaw, pitch, yaw - below, yaw + above
