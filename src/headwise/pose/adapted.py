"""The shipped networks with a correction learnt from a user's labels."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from headwise.angles import Floats, angles_to_facing, angles_to_rotation, axes_to_angles
from headwise.crops import Pixels
from headwise.pose.network import FEATURES, NetworkPose
from headwise.pose.views import Answer
from headwise.runtime import Runtime

# Bumps all over the sphere, so that each direction can be corrected on its own.
_BUMPS = angles_to_facing(*np.mgrid[-180:180:30, -60:61:30].reshape(2, -1))
_BUMP_SHARPNESS = 6
TERMS = len(_BUMPS) + 1 + FEATURES


class Reading(NamedTuple):
    """What the networks make of some heads."""

    outputs: Floats
    values: Floats
    """Shape (3, n): the sine and cosine of yaw, and pitch in radians."""
    terms: Floats
    """Shape (3, n, TERMS): what the correction of each value is a weighted sum of."""


def take_reading(network: NetworkPose, image: Pixels, boxes: Floats) -> Reading:
    """Read the heads in head boxes."""
    features = np.zeros((2, len(boxes), FEATURES))
    outputs = np.array(NetworkPose.read(network, image, boxes, features))
    yaw, pitch, _ = axes_to_angles(outputs[:, :3], outputs[:, 3:6])
    bumps = np.exp(_BUMP_SHARPNESS * (angles_to_facing(yaw, pitch) @ _BUMPS.T - 1))
    # The networks see some heads mirrored, which matters only to the sine.
    terms = [np.c_[bumps, np.ones(len(boxes)), features[signed]] for signed in (1, 0, 0)]
    return Reading(outputs, angles_to_values(yaw, pitch), np.array(terms))


def angles_to_values(yaw: Floats, pitch: Floats) -> Floats:
    """Angles in the form that is corrected, in which front can become back."""
    return np.array([np.sin(np.radians(yaw)), np.cos(np.radians(yaw)), np.radians(pitch)])


def values_to_angles(values: Floats) -> tuple[Floats, Floats]:
    """The inverse of `angles_to_values`."""
    return np.degrees(np.arctan2(values[0], values[1])), np.degrees(values[2]).clip(-89.9, 89.9)


class AdaptedPose(NetworkPose):
    """It carries its own copy of the networks, so later releases' do not change it.

    Args:
        contents: the two networks.
        weights: shape (3, TERMS).
        widening: added to the logarithms of `spread` and of the yaw interval.
        second_look: as it was when the correction was learnt.
    """

    def __init__(
        self,
        runtime: Runtime,
        path: Path,
        contents: Sequence[bytes],
        weights: Floats,
        widening: Floats,
        second_look: bool = False,
    ) -> None:
        super().__init__(runtime, path, contents, second_look)
        self.contents, self.weights, self.widening = contents, weights, widening

    def read(self, image: Pixels, boxes: Floats, features: Floats | None = None) -> list[Answer]:
        """The corrected outputs."""
        outputs, values, terms = take_reading(self, image, boxes)
        yaw, pitch = values_to_angles(values + np.matvec(terms, self.weights))
        axes = angles_to_rotation(yaw, pitch, axes_to_angles(outputs[:, :3], outputs[:, 3:6])[2])
        return list(np.c_[axes[..., 2], axes[..., 1], outputs[:, 6:] + self.widening].tolist())
