"""Answers beside the truth, and the figures drawn from them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from headwise.angles import Floats, Mask, facing_error, wrap
from headwise.evaluation.tables import Table
from headwise.pose import Poses
from headwise.training.examples import Example

# Labels with more distinct yaws than this are measured angles, not a set of poses.
_MOST_POSES, _BIN = 37, 15


def mean(values: Floats | Mask) -> float:
    """The mean of the values that are known; NaN if none is."""
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan


def pose_yaws(examples: Sequence[Example]) -> Floats:
    """The yaws that count as poses: the labelled ones, or else every 15 degrees that has labels."""
    yaws = np.unique([example.yaw for example in examples])
    return yaws if len(yaws) <= _MOST_POSES else np.unique(wrap(np.rint(yaws / _BIN) * _BIN))


def nearest(yaw: Floats, yaws: Floats) -> NDArray[np.intp]:
    """For each yaw, the index of the closest of `yaws`."""
    return abs(wrap(yaw[:, None] - yaws)).argmin(axis=1)


@dataclass(frozen=True, eq=False)
class Scores:
    """Each method gives one value an example."""

    answers: Poses
    yaw: Floats
    pitch: Floats
    yaws: Floats
    """The set of poses."""
    windowed: bool
    """Whether an answer is a window between two poses."""

    def __getitem__(self, which: Mask) -> Scores:
        answers = Poses(*(values[which] for values in self.answers))
        return Scores(answers, self.yaw[which], self.pitch[which], self.yaws, self.windowed)

    def yaw_error(self) -> Floats:
        """Degrees from the answer's yaw to the truth."""
        return abs(wrap(self.answers.yaw - self.yaw))

    def pitch_error(self) -> Floats:
        """Degrees from the answer's pitch to the truth."""
        return abs(self.answers.pitch - self.pitch)

    def facing_error(self) -> Floats:
        """Degrees between the two facing directions."""
        return facing_error(self.answers.yaw, self.answers.pitch, self.yaw, self.pitch)

    def beyond_window(self) -> Floats:
        """Degrees by which the truth lies outside the answer's window."""
        low, high = self.answers.yaw_low, self.answers.yaw_high
        return (abs(wrap(self.yaw - (low + high) / 2)) - (high - low) / 2).round(6).clip(0)

    def right(self) -> Mask:
        """Whether the window holds the truth, ends included, or else the nearest pose is it."""
        if self.windowed:
            return self.beyond_window() == 0
        return nearest(self.answers.yaw, self.yaws) == nearest(self.yaw, self.yaws)

    def share_right(self) -> float:
        """Per cent."""
        return 100 * mean(self.right())

    def confusion(self, name: str) -> Table:
        """Counts of each true pose against each pose, or window's middle, given as the answer."""
        given = np.unique(self.answers.yaw) if self.windowed else self.yaws
        counts = np.zeros((len(self.yaws), len(given)))
        np.add.at(counts, (nearest(self.yaw, self.yaws), nearest(self.answers.yaw, given)), 1)
        rows = {f"{yaw + 0:g}": row.tolist() for yaw, row in zip(self.yaws, counts, strict=True)}
        title = f"{name}: true yaw (down) against the answer (across)"
        return Table(title, [f"{yaw + 0:g}" for yaw in given], rows, decimals=0)
