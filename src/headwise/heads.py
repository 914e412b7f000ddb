"""The two types that pass between the stages."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from headwise.angles import Floats, angles_to_facing, angles_to_rotation, yaw_to_direction
from headwise.boxes import sizes
from headwise.crops import Pixels
from headwise.errors import InputError

if TYPE_CHECKING:
    from supervision import Detections

NO_TRACK = -1


@dataclass(frozen=True, eq=False)
class Heads:
    """The heads in one picture, as parallel arrays. Angles are degrees; NaN is unknown.

    Index it like an array, with a mask, a slice, a number or a list of numbers. The result is
    always another `Heads`.

    >>> heads = Heads.empty()
    >>> len(heads[heads.spread < 20])
    0
    """

    boxes: Floats
    """Shape (n, 4): x1, y1, x2, y2 in pixels."""
    score: Floats
    """How sure the finder is that this is a head, from 0 to 1; NaN for a given box."""
    track: NDArray[np.int64]
    """The head's number in a video, from 1; -1 in a photo."""
    yaw: Floats
    """0 faces the camera, +90 the picture's right, and 180 or -180 away."""
    pitch: Floats
    """Positive looks up."""
    roll: Floats
    """Positive is clockwise in the picture, for a head that faces the camera."""
    spread: Floats
    """Half-angle of the cone that holds the true facing direction 9 times in 10."""
    yaw_low: Floats
    """With `yaw_high`, a 90% interval for yaw. It is not wrapped, so it may pass 180."""
    yaw_high: Floats

    def __post_init__(self) -> None:
        count = len(self.boxes)
        for name, values in vars(self).items():
            expected = (count, 4) if name == "boxes" else (count,)
            if values.shape != expected:
                raise InputError(f"{name} has shape {values.shape}; expected {expected}")

    @classmethod
    def empty(cls) -> Heads:
        """No heads."""
        return cls(np.empty((0, 4)), np.empty(0), np.empty(0, np.int64), *np.empty((6, 0)))

    def __len__(self) -> int:
        return len(self.boxes)

    def __getitem__(self, which: int | slice | list[int] | list[bool] | NDArray[Any]) -> Heads:
        rows = np.atleast_1d(np.arange(len(self))[which])
        return Heads(**{name: values[rows] for name, values in vars(self).items()})

    def __iter__(self) -> Iterator[Heads]:
        return (self[i] for i in range(len(self)))

    @property
    def direction(self) -> NDArray[np.str_]:
        """`front`, `front-right`, `right`, `back-right`, `back` and so on, as in the picture."""
        return yaw_to_direction(self.yaw)

    @property
    def facing(self) -> Floats:
        """Shape (n, 3): unit vectors out of the nose; x right, y up, z toward the camera."""
        return angles_to_facing(self.yaw, self.pitch)

    @property
    def rotation(self) -> Floats:
        """Shape (n, 3, 3): rotation matrices whose third column is `facing`."""
        return angles_to_rotation(self.yaw, self.pitch, self.roll)

    @property
    def size(self) -> Floats:
        """The longer side of each box, in pixels."""
        return sizes(self.boxes)

    def to_supervision(self) -> Detections:
        """As `supervision.Detections`, with the angles and `direction` in its `data`."""
        from supervision import Detections

        names = ("yaw", "pitch", "roll", "spread", "yaw_low", "yaw_high", "direction")
        return Detections(
            xyxy=self.boxes.copy(),
            confidence=None if np.isnan(self.score).any() else self.score.copy(),
            # Its annotators colour by class.
            class_id=np.zeros(len(self), int),
            tracker_id=None if (self.track == NO_TRACK).any() else self.track.copy(),
            data={name: getattr(self, name).copy() for name in names},
        )


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture of a video, or a photo, with its heads."""

    index: int
    """Counts from 0."""
    time: float
    """Seconds from the first frame, by the file's own timestamps."""
    image: Pixels = field(repr=False)
    """RGB, shape (height, width, 3), as displayed."""
    heads: Heads = field(default_factory=Heads.empty)
    dropped: int = 0
    """How many frames of a camera or stream have been dropped so far."""
