"""Renders the examples' two clips, in which who faces what, and when, is known.

python -m recipes.clips DATA WORK
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
import typer

from headwise.angles import Floats, angles_to_rotation
from headwise.boxes import boxes_around, centres
from headwise.camera import HEAD_METRES, Camera
from headwise.crops import Pixels
from recipes import augment
from recipes.rendering.meshes import load_avatar
from recipes.rendering.postures import bone_matrices, random_posture
from recipes.rendering.studio import Shot, Studio
from recipes.rendering.wardrobe import ROOM_LIGHT, plain_looks
from recipes.renders import unpack_avatars
from recipes.sample import OWN_CLOTHES

PICTURE = np.array([640, 360])
SECONDS = 8


class Pose(NamedTuple):
    """The head's place, in metres; the body's yaw; and the head's yaw and pitch on the body."""

    place: tuple[float, float, float]
    body: float
    yaw: float = 0
    pitch: float = 0


type Part = Callable[[float], Pose]


def _during(time: float, start: float, end: float) -> float:
    """From 0 to 1 and back, passing a half at `start` and at `end`."""
    return float(np.interp(time, (start - 0.1, start + 0.1, end - 0.1, end + 0.1), (0, 1, 1, 0)))


def _looker(time: float) -> Pose:
    x = float(np.interp(time, (0, 2.8, 5.2, 8), (-2.4, 0, 0, 2.4)))
    return Pose((x, 0, -3), 90 - 35 * _during(time, 3, 5), -55 * _during(time, 3, 5))


def _pupil(x: float, z: float, down: tuple[float, float], away: tuple[float, float]) -> Part:
    return lambda t: Pose((x, -1.3, z), 0, 70 * _during(t, *away), -40 * _during(t, *down))


_NEVER = (90, 99)
# Furthest first.
SHOP: list[Part] = [
    lambda time: Pose((3.2 - 1.1 * time, -0.1, -5), -90),
    lambda time: Pose((2.6 - 0.25 * time, 0.05, -2.9 - 0.5 * time), -160),
    _looker,
]
CLASS: list[Part] = [
    _pupil(0.7, -3.9, (2, 5), _NEVER),
    _pupil(2.1, -3.9, _NEVER, (4, 6.5)),
    _pupil(0.2, -2.5, _NEVER, _NEVER),
    _pupil(1.9, -2.5, _NEVER, _NEVER),
]


def _room(camera: Camera, floor: float) -> Pixels:
    """A tiled floor, `floor` metres below the camera, and a pale wall."""
    pixels = np.mgrid[0 : PICTURE[1] : 0.5, 0 : PICTURE[0] : 0.5][::-1].reshape(2, -1).T
    rays = camera.rays(pixels, PICTURE) @ camera.to_room.T
    x, _, z = (rays * floor / np.maximum(-rays[:, 1:2], 1e-3)).T
    tiles = (np.floor(x / 0.6) + np.floor(z / 0.6)) % 2
    ground, wall = np.outer(186 + 9 * tiles, (1, 0.97, 0.92)), (212, 221, 226)
    picture = np.where((z > -8)[:, None], ground, wall).reshape(*2 * PICTURE[::-1], 3)
    return augment.resize(picture.astype(np.uint8), *PICTURE.tolist())


def _draw(studio: Studio, frame: Pixels, camera: Camera, pose: Pose, **dress: object) -> None:
    seen = np.array(pose.place) @ camera.to_room
    # The head's size and place, by the inverse of `Camera.positions`.
    focal = 1 / camera.rays(PICTURE[None] / 2 + (1, 0), PICTURE)[0, 0]
    middle, size = (
        PICTURE / 2 + focal * seen[:2] * (-1, 1) / seen[2],
        -focal * HEAD_METRES / seen[2],
    )
    sight = camera.to_room @ camera.sights(boxes_around(middle, np.ones(2))[None], PICTURE)[0]
    turns: dict[str, Floats] = dict(dress["turns"], Spine1=np.eye(3))  # type: ignore[call-overload]
    turns["Neck"] = angles_to_rotation(pose.yaw / 2, pose.pitch / 2, 0)
    turns["Head"] = turns["Neck"].T @ angles_to_rotation(pose.yaw, pose.pitch, 0)
    turn = sight.T @ angles_to_rotation(pose.body, 0, 0)
    shot = Shot(turn, float(np.linalg.norm(seen)), (-2, -0.8, 2, 7.2), round(size))
    bones = bone_matrices(turns, studio.avatar.pivots)
    sprite, label = studio.draw(bones, studio.own_hair, dress["settings"], shot)  # type: ignore[arg-type]
    matrix = augment.placement(centres(label["head"]), middle, size / round(size), 0, False)
    frame[:] = augment.over(augment.warp(sprite, matrix, PICTURE[0])[: PICTURE[1]], frame)


def _film(
    studio: Studio, cast: list[Path], parts: list[Part], camera: Camera, rate: int, path: Path
) -> None:
    rng, seated = np.random.default_rng(0), camera.tilt > 10
    frames = np.stack([_room(camera, 2.5 if seated else 1.6)] * SECONDS * rate)
    for avatar, part in zip(cast, parts, strict=False):
        studio.admit(load_avatar(avatar))
        settings = plain_looks(rng, studio.avatar.skin) | ROOM_LIGHT | OWN_CLOTHES
        turns = random_posture(rng, seated, resting=True)
        draw = partial(_draw, studio, turns=turns, settings=settings)
        for index, frame in enumerate(frames):
            draw(frame, camera, part(index / rate))
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", Fraction(rate), {"crf": "24", "preset": "slow"})
        stream.cctx.width, stream.cctx.height = PICTURE.tolist()
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
        container.mux(stream.encode())


def main(data: Path, work: Path, seed: int = 1) -> None:
    """Write both clips into the checkout."""
    avatars = [a for a in unpack_avatars(data, work) if a.stem.endswith(("_Busi", "_Casual"))]
    cast = [avatars[i] for i in np.random.default_rng(seed).permutation(len(avatars))]
    studio, folder = Studio(data), Path(__file__).parent.parent / "examples"
    _film(studio, cast, SHOP, Camera(70), 30, folder / "shop.mp4")
    _film(studio, cast[3:], CLASS, Camera(60, tilt=25, pan=20), 10, folder / "class.mp4")


if __name__ == "__main__":
    typer.run(main)
