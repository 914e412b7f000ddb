"""The only place that knows which way the angles turn.

Axes: x to the picture's right, y up, z toward the camera. Yaw is 0 facing the camera and +90
facing the picture's right; pitch is positive looking up; roll is positive clockwise. A rotation
is SciPy's ``Rotation.from_euler("YXZ", [yaw, -pitch, -roll], degrees=True)`` as a matrix: its
second column points out of the crown and its third out of the nose. All angles are in degrees.
"""

import math
from collections.abc import Sequence
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Floats = NDArray[np.floating[Any]]
type Indices = NDArray[np.intp]
type Mask = NDArray[np.bool_]

DIRECTIONS = (
    "front",
    "front-right",
    "right",
    "back-right",
    "back",
    "back-left",
    "left",
    "front-left",
)


def wrap(angle: ArrayLike) -> Floats:
    """Bring angles into [-180, 180).

    >>> wrap([190, -30]).tolist()
    [-170.0, -30.0]
    """
    return (np.asarray(angle, dtype=float) + 180) % 360 - 180


def angles_to_facing(yaw: ArrayLike, pitch: ArrayLike) -> Floats:
    """Unit vectors out of the nose, shape (..., 3)."""
    y, p = np.broadcast_arrays(np.radians(yaw), np.radians(pitch))
    return np.stack([np.sin(y) * np.cos(p), np.sin(p), np.cos(y) * np.cos(p)], axis=-1)


def angles_to_rotation(yaw: ArrayLike, pitch: ArrayLike, roll: ArrayLike) -> Floats:
    """Rotation matrices, shape (..., 3, 3)."""
    yaw, pitch, roll = np.broadcast_arrays(yaw, pitch, roll)
    level_side = angles_to_facing(yaw + 90, 0)
    level_up = angles_to_facing(yaw, pitch + 90)
    cos, sin = np.cos(np.radians(roll))[..., None], np.sin(np.radians(roll))[..., None]
    side, up = cos * level_side - sin * level_up, sin * level_side + cos * level_up
    return np.stack([side, up, angles_to_facing(yaw, pitch)], axis=-1)


def rolled(x: float, y: float, roll: float) -> tuple[float, float]:
    """The first two parts of a vector, once the picture is turned clockwise by `roll`."""
    cos, sin = math.cos(math.radians(roll)), math.sin(math.radians(roll))
    return cos * x + sin * y, cos * y - sin * x


def axes_to_angles(facing: Floats, up: Floats) -> tuple[Floats, Floats, Floats]:
    """Yaw, pitch and roll from vectors out of the nose and the crown, each (..., 3).

    Neither need be of unit length, nor exactly at right angles to the other.
    """
    return _to_angles(np, [vectors[..., i] for vectors in (facing, up) for i in range(3)])


def numbers_to_angles(axes: Sequence[float]) -> tuple[float, float, float]:
    """The same for one head, from its two vectors as six plain numbers."""
    return _to_angles(math, axes)


def _to_angles(maths: ModuleType, axes: Sequence[Any]) -> tuple[Any, Any, Any]:
    x, y, z, up_x, up_y, up_z = axes
    yaw, pitch = maths.atan2(x, z), maths.atan2(y, maths.hypot(x, z))
    sin, cos = maths.sin(yaw), maths.cos(yaw)
    upward = up_y * maths.cos(pitch) - (up_x * sin + up_z * cos) * maths.sin(pitch)
    roll = maths.atan2(up_x * cos - up_z * sin, upward)
    return maths.degrees(yaw), maths.degrees(pitch), maths.degrees(roll)


def rotation_to_angles(rotation: Floats) -> tuple[Floats, Floats, Floats]:
    """Yaw, pitch and roll of rotation matrices (..., 3, 3)."""
    return axes_to_angles(rotation[..., 2], rotation[..., 1])


def mirror_rotation(rotation: Floats) -> Floats:
    """The pose seen when the picture is mirrored left to right."""
    return rotation * np.array([[1, -1, -1], [-1, 1, 1], [-1, 1, 1]])


def mirror_vectors(vectors: Floats) -> Floats:
    """Vectors (..., 3) as seen when the picture is mirrored left to right."""
    return vectors * np.array([-1, 1, 1])


def facing_to_picture(facing: Floats) -> Floats:
    """Vectors (..., 3) as steps in the picture (..., 2), where y runs down."""
    return facing[..., :2] * np.array([1, -1])


def aflw_to_rotation(pitch_yaw_roll: ArrayLike) -> Floats:
    """Rotation matrices from the pitch, yaw and roll (..., 3) of AFLW2000 and 300W-LP."""
    from scipy.spatial.transform import Rotation

    return np.asarray(
        Rotation.from_euler("XYZ", -np.asarray(pitch_yaw_roll), degrees=True).as_matrix()
    )


def rotation_to_aflw(rotation: Floats) -> Floats:
    """The inverse of `aflw_to_rotation`."""
    from scipy.spatial.transform import Rotation

    return -np.asarray(Rotation.from_matrix(rotation).as_euler("XYZ", degrees=True))


def angle_between(a: Floats, b: Floats) -> Floats:
    """The angle between vectors (..., 3)."""
    return np.asarray(
        np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(axis=-1)))
    )


def facing_error(yaw: Floats, pitch: Floats, true_yaw: Floats, true_pitch: Floats) -> Floats:
    """The angle between two facing directions; in yaw alone where either pitch is unknown."""
    unknown = np.isnan(pitch + true_pitch)
    return angle_between(
        angles_to_facing(yaw, np.where(unknown, 0, pitch)),
        angles_to_facing(true_yaw, np.where(unknown, 0, true_pitch)),
    )


def yaw_to_direction(yaw: Floats) -> NDArray[np.str_]:
    """The nearest of eight direction words; empty where yaw is NaN.

    >>> yaw_to_direction(np.array([10, 95, -179, np.nan])).tolist()
    ['front', 'right', 'back', '']
    """
    sector = np.where(np.isnan(yaw), 8, np.round(yaw / 45) % 8)
    return np.array([*DIRECTIONS, ""])[sector.astype(int)]
