"""Which way each head points."""

from typing import NamedTuple, Protocol

from headwise.angles import Floats
from headwise.boxes import BoxKind
from headwise.crops import Pixels


class Poses(NamedTuple):
    """Degrees, one value a head; NaN for what a method cannot give."""

    yaw: Floats
    pitch: Floats
    roll: Floats
    spread: Floats
    yaw_low: Floats
    yaw_high: Floats


class PoseModel(Protocol):
    """What every pose method offers."""

    def estimate(self, image: Pixels, boxes: Floats, kind: BoxKind) -> Poses:
        """The pose of the head in each box of that kind, in the same order."""
        ...
