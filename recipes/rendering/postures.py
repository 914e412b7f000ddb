"""Random body postures and camera positions."""

import numpy as np
from numpy.random import Generator

from headwise.angles import Floats, angles_to_rotation
from recipes.rendering.meshes import BONES, PARENTS


def random_posture(rng: Generator, seated: bool, resting: bool = False) -> dict[str, Floats]:
    """Each bone's turn against its parent, from a T pose. `resting` keeps the arms down."""
    yaw, pitch, roll = np.clip(rng.normal((0, -2, 0), (28, 20, 9)), (-75, -55, -35), (75, 55, 35))
    neck = angles_to_rotation(0.4 * yaw, 0.45 * pitch, 0.5 * roll)
    stride = rng.normal(0, 16)
    lean = -abs(rng.normal(0, 18 if seated else 6))
    turns = {
        "Hips": np.eye(3),
        "Spine1": angles_to_rotation(rng.normal(0, 7), lean, rng.normal(0, 4)),
        "Neck": neck,
        "Head": neck.T @ angles_to_rotation(yaw, pitch - 0.6 * lean, roll),
    }
    for side, sign in (("Left", 1), ("Right", -1)):
        busy = not resting and (seated or rng.random() < 0.3)
        swing = rng.uniform(0, 70) if busy else -sign * stride
        drop = rng.uniform(-60, 60) if rng.random() < 0.05 and not resting else rng.uniform(66, 82)
        bend = rng.uniform(40, 140) if busy else rng.uniform(5, 35)
        lowered = angles_to_rotation(0, 0, sign * drop)
        turns[f"{side}Arm"] = angles_to_rotation(0, swing, 0) @ lowered
        turns[f"{side}ForeArm"] = angles_to_rotation(-sign * bend, 0, 0)
        turns[f"{side}UpLeg"] = angles_to_rotation(0, 85 if seated else sign * stride + 5, 0)
        turns[f"{side}Leg"] = angles_to_rotation(0, -85 if seated else -rng.uniform(0, 30), 0)
    return turns


def bone_matrices(turns: dict[str, Floats], pivots: Floats) -> Floats:
    """Where each bone carries its vertices, shape (bones, 4, 4)."""
    matrices = np.tile(np.eye(4), (len(BONES), 1, 1))
    for i, (bone, parent) in enumerate(PARENTS.items()):
        local = np.eye(4)
        local[:3, :3], local[:3, 3] = turns[bone], pivots[i] - turns[bone] @ pivots[i]
        matrices[i] = matrices[BONES.index(parent)] @ local
    return matrices


def random_view(rng: Generator, frontal_share: float) -> Floats:
    """The turn from the room's axes to the camera's: often level, sometimes high in a corner."""
    yaw = rng.uniform(-90, 90) if rng.random() < frontal_share else rng.uniform(-180, 180)
    height = rng.uniform(10, 55) if rng.random() < 0.3 else rng.normal(0, 11)
    return angles_to_rotation(0, -height, rng.normal(0, 3)) @ angles_to_rotation(yaw, 0, 0)
