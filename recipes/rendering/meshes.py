"""Avatars, wigs and hats as arrays, in metres from the point between the eyes."""

import json
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from headwise.angles import Floats
from headwise.crops import Pixels, resize

# The few bones that are posed, each with its parent; the others follow the nearest of these.
PARENTS = {
    "Hips": "Hips",
    "Spine1": "Hips",
    "Neck": "Spine1",
    "Head": "Neck",
    "LeftArm": "Spine1",
    "LeftForeArm": "LeftArm",
    "RightArm": "Spine1",
    "RightForeArm": "RightArm",
    "LeftUpLeg": "Hips",
    "LeftLeg": "LeftUpLeg",
    "RightUpLeg": "Hips",
    "RightLeg": "RightUpLeg",
}
BONES = list(PARENTS)
HEAD, SPINE = BONES.index("Head"), BONES.index("Spine1")
CHIN = -0.118
# Only MakeHuman's bundled styles are CC0.
WIGS = (
    "afro01",
    "bob01",
    "bob02",
    "Braid01",
    "long01",
    "ponytail01",
    "short01",
    "short02",
    "short03",
    "short04",
)


@dataclass
class Mesh:
    """Triangles with one RGBA texture and four bones a vertex."""

    positions: Floats
    normals: Floats
    uvs: Floats
    joints: Floats
    weights: Floats
    triangles: NDArray[np.int32]
    texture: Pixels

    def head_points(self) -> Floats:
        """The vertices that a head box encloses: those that turn with the head, above the chin."""
        turning = (self.weights * (self.joints == HEAD)).sum(axis=1) > 0.5
        return self.positions[turning & (self.positions[:, 1] > CHIN)]


@dataclass
class Avatar:
    """One VALID avatar. `own_hair` is the separate wig that long-haired ones have."""

    body: Mesh
    own_hair: Mesh | None
    pivots: Floats
    eye_gap: float
    skin: Floats
    hair_level: float


def _posed_bone(name: str) -> int:
    side = "Left" if name.startswith("Left") else "Right"
    for words, bone in (
        (("Eye", "Head"), "Head"),
        (("Hand", "Finger"), f"{side}ForeArm"),
        (("Foot", "Toe"), f"{side}Leg"),
        (("Shoulder", "Spine"), "Spine1"),
    ):
        if any(word in name for word in words):
            return BONES.index(bone)
    return BONES.index(name)


def _texture(path: Path, side: int) -> Pixels:
    picture = np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED))
    picture = resize(picture, side, side)
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGRA2RGBA))


def load_avatar(path: Path) -> Avatar:
    """Read what unpack.js wrote."""
    parts = json.loads(path.read_text())
    binds = [
        dict(zip(p["bones"], np.reshape(p["inverse_binds"], (-1, 4, 4)).mT, strict=True))
        for p in parts
    ]
    # Each part was quantised in a space of its own; the head bone is common to them all.
    pivots = {name: np.linalg.inv(bind)[:3, 3] for name, bind in binds[0].items()}
    eyes = (pivots["LeftEye"] + pivots["RightEye"]) / 2
    metres = 0.115 / (pivots["HeadEnd"] - eyes)[1]

    def mesh(indices: list[int], side: int) -> Mesh:
        columns, triangles, count = [], [], 0
        for i in indices:
            part, to_body = parts[i], np.linalg.inv(binds[0]["Head"]) @ binds[i]["Head"]
            positions = (part["POSITION"] @ to_body[:3, :3].T + to_body[:3, 3] - eyes) * metres
            joints = np.array([_posed_bone(name) for name in part["bones"]])[part["JOINTS_0"]]
            columns.append(
                np.c_[positions, part["NORMAL"], part["TEXCOORD_0"], joints, part["WEIGHTS_0"]]
            )
            triangles.append(np.array(part["triangles"], np.int32) + count)
            count += len(positions)
        positions, normals, uvs, joints, weights = np.hsplit(np.vstack(columns), [3, 6, 8, 12])
        texture = _texture(path.with_name(parts[indices[0]]["texture"]), side)
        return Mesh(positions, normals, uvs, joints, weights, np.concatenate(triangles), texture)

    wigs = [i for i, part in enumerate(parts) if part["name"] == "h_wig"]
    body = mesh([i for i in range(len(parts)) if i not in wigs], 1024)
    column, row = (body.uvs % 1 * 1023).astype(int).T
    colours = body.texture[row, column, :3] / 255
    x, y, z = body.positions.T
    cheeks = (abs(x) < 0.055) & (y > -0.045) & (y < -0.02) & (z > -0.02)
    return Avatar(
        body=body,
        own_hair=mesh(wigs, 512) if wigs else None,
        pivots=np.array([(pivots[name] - eyes) * metres for name in BONES]),
        eye_gap=float((pivots["LeftEye"] - pivots["RightEye"])[0] * metres),
        skin=np.median(colours[cheeks], axis=0),
        hair_level=float(colours[y > 0.09].mean()) + 0.01,
    )


def _worn(positions: Floats, uvs: Floats, triangles: NDArray[np.int32], texture: Pixels) -> Mesh:
    """Something on the head; what hangs below the chin lies on the shoulders."""
    outward = positions - (0, 0, -0.07)
    outward[:, 1] = np.maximum(outward[:, 1], 0)
    turning = np.clip(1 + (positions[:, 1] - CHIN + 0.02) / 0.15, 0, 1)
    weights = np.c_[turning, 1 - turning, 0 * turning, 0 * turning]
    joints = np.tile([HEAD, SPINE, 0, 0], (len(positions), 1)).astype(float)
    normals = outward / np.linalg.norm(outward, axis=1, keepdims=True)
    return Mesh(positions, normals, uvs, joints, weights, triangles, texture)


def load_wig(folder: Path) -> Mesh:
    """A MakeHuman hair style (three.js JSON of textured quads), moved onto an average skull."""
    model = json.loads(next(folder.glob("*.json")).read_text())
    quads = np.reshape(model["faces"], (-1, 10))
    corners, order = np.unique(
        np.stack([quads[:, 1:5], quads[:, 6:]], axis=-1).reshape(-1, 2), axis=0, return_inverse=True
    )
    positions = np.reshape(model["vertices"], (-1, 3))[corners[:, 0]] / 10
    uvs = np.reshape(model["uvs"][0], (-1, 2))[corners[:, 1]] * (1, -1) + (0, 1)
    # Each style was made on a different body, so line it up by its crown.
    top = positions[:, 1].max()
    crown = positions[positions[:, 1] > top - 0.05]
    height = 0.155 if folder.name == "afro01" else 0.128
    positions -= (0, top - height, (crown[:, 2].min() + crown[:, 2].max()) / 2 + 0.065)
    triangles = order.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].astype(np.int32)
    texture = _texture(folder / model["materials"][0]["mapDiffuse"], 512)
    return _worn(positions, uvs, triangles, texture)


def make_hat(rim: float, top: float, brim: float = 0, peak: float = 0) -> Mesh:
    """A dome from height `rim` to `top`, with a brim all round and a peak in front."""
    around, down = np.meshgrid(np.linspace(0, 2 * np.pi, 25), np.linspace(0, 1, 10))
    radius = np.sin(down * (np.pi / 2 if rim > 0 else 2.6)) ** 0.8
    height = np.cos(down * (np.pi / 2 if rim > 0 else 2.6))
    y = rim + (top - rim) * (height - height.min()) / np.ptp(height)
    y += 0.018 * np.cos(around) * radius
    dome = np.stack([0.094 * radius * np.sin(around), y, 0.115 * radius * np.cos(around)], axis=-1)
    reach = brim + peak * np.maximum(np.cos(around[0]), 0) ** 2
    edge = dome[-1] + reach[:, None] * np.c_[np.sin(around[0]), [-0.2] * 25, np.cos(around[0])]
    positions = np.concatenate([dome, edge[None]]).reshape(-1, 3) + (0, 0, -0.068)
    cells = np.arange(11 * 25).reshape(11, 25)[:-1, :-1].reshape(-1, 1)
    triangles = (cells + (0, 1, 25, 1, 26, 25)).astype(np.int32)
    return _worn(positions, positions[:, :2], triangles, np.full((2, 2, 4), 128, np.uint8))
