"""From pixels and lines of sight to metres and the axes of the camera and the room.

The camera's axes are x right, y up and z backward, so what it sees has negative z. The room's are
the same for a camera that is level and has its back to the wall.
"""

import math
from dataclasses import dataclass

import numpy as np

from headwise.angles import Floats, angles_to_rotation
from headwise.boxes import centres, sizes

# An adult's head, from the top of the hair to the chin.
HEAD_METRES = 0.23


@dataclass(frozen=True)
class Camera:
    """A lens without distortion, and how it is turned in the room. All are in degrees."""

    fov: float = 60
    """The field of view across the picture's width."""
    tilt: float = 0
    """Positive looks down."""
    pan: float = 0
    """Positive looks to its own right."""
    roll: float = 0
    """Positive is clockwise, seen from behind."""

    @property
    def to_room(self) -> Floats:
        """The rotation (3, 3) from the camera's axes to the room's."""
        return angles_to_rotation(-self.pan, self.tilt, self.roll)

    def rays(self, points: Floats, picture: Floats) -> Floats:
        """Where points (n, 2) in a picture of this width and height are, at a depth of one."""
        across = (points - picture / 2) * (1, -1) / self._focal_length(picture)
        return np.concatenate([across, np.full((len(across), 1), -1.0)], axis=1)

    def positions(self, boxes: Floats, picture: Floats) -> Floats:
        """Where heads are (n, 3), in metres along the camera's axes, going by their size."""
        depths = HEAD_METRES * self._focal_length(picture) / sizes(boxes)[:, None]
        return depths * self.rays(centres(boxes), picture)

    def sights(self, boxes: Floats, picture: Floats) -> Floats:
        """Rotations (n, 3, 3) from each head's line of sight to the camera's axes."""
        rays = self.rays(centres(boxes), picture)
        x, y, z = (-rays / np.linalg.norm(rays, axis=1, keepdims=True)).T
        # The shortest turn that takes (0, 0, 1) to the line from the head to the camera.
        k = 1 / (1 + z)
        rows = [[1 - k * x * x, -k * x * y, x], [-k * x * y, 1 - k * y * y, y], [-x, -y, z]]
        return np.moveaxis(np.array(rows), 2, 0)

    def aligned(self, ahead: Floats) -> Camera:
        """The camera in whose room the vector `ahead`, in its own axes, has no yaw or pitch."""
        x, y, z = ahead.tolist()
        side = math.copysign(1, z)
        pan, tilt = math.atan2(x, side * math.hypot(y, z)), math.atan2(-side * y, side * z)
        return Camera(self.fov, math.degrees(tilt), math.degrees(pan))

    def _focal_length(self, picture: Floats) -> Floats:
        return picture[..., :1] / 2 / math.tan(math.radians(self.fov / 2))
