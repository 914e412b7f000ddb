"""Renders the demo's picture with its true boxes and angles, and the picture of the conventions.

python -m recipes.sample DATA WORK
"""

from pathlib import Path

import cv2
import numpy as np
import typer
from numpy.random import Generator
from PIL import Image

from headwise.angles import angles_to_rotation, rotation_to_angles
from headwise.boxes import centres
from headwise.cli.demo import SAMPLE
from headwise.crops import Pixels
from headwise.output.sheets import sheet
from recipes import augment
from recipes.rendering.meshes import load_avatar
from recipes.rendering.postures import bone_matrices, random_posture
from recipes.rendering.studio import Shot, Studio
from recipes.rendering.wardrobe import ROOM_LIGHT, plain_looks
from recipes.renders import unpack_avatars

WIDTH, HEIGHT, HORIZON = 960, 480, 150
# Nearest first: the head's x and size, the body's yaw, and the head's yaw, pitch and roll on it.
PEOPLE = [
    (150, 92, 15, (22, 4, 4)),
    (800, 70, -40, (-35, -8, 0)),
    (610, 46, 160, (-18, 0, 0)),
    (345, 36, -15, (-20, 22, 0)),
    (455, 25, 70, (15, -12, 0)),
    (925, 18, -130, (0, 0, 0)),
    (700, 14, -45, (-15, 0, 0)),
    (520, 11, 45, (10, 0, 0)),
]
OWN_CLOTHES = {"shirt": (0, 0, 0, 0), "trousers": (0, 0, 0, 0), "sleeve": 1}


def _hall() -> Pixels:
    """A pale wall and a tiled floor, drawn large and shrunk to smooth the joints."""
    y, x = np.mgrid[0:HEIGHT:0.5, -WIDTH / 2 : WIDTH / 2 : 0.5]
    depth = 900 / np.maximum(y - HORIZON, 1)
    tiles = (np.floor(x * depth / 420) + np.floor(depth * 1.4)) % 2
    floor = (186 + 9 * tiles + 1.2 * depth)[..., None] * (1, 0.97, 0.92)
    wall = (232 - y / 12)[..., None] * (0.94, 0.98, 1)
    picture = np.where((y > HORIZON + 58)[..., None], floor, wall).astype(np.uint8)
    return augment.resize(picture, WIDTH, HEIGHT)


def _conventions(rng: Generator, studio: Studio, path: Path) -> None:
    avatar, steps = studio.avatar, (-135, -90, -45, 0, 45, 90, 135, 180)
    settings = plain_looks(rng, avatar.skin) | ROOM_LIGHT
    turns = random_posture(rng, seated=False, resting=True) | {"Spine1": np.eye(3)}

    def head(yaw: float = 0, pitch: float = 0, roll: float = 0) -> Pixels:
        turns["Neck"] = turns["Head"] = angles_to_rotation(0, pitch / 2, roll / 2)
        shot = Shot(angles_to_rotation(yaw, 0, 0), 9, (-0.75, -0.65, 0.75, 0.85), 64)
        sprite, _ = studio.draw(
            bone_matrices(turns, avatar.pivots), studio.own_hair, settings, shot
        )
        return augment.over(sprite, np.full((96, 96, 3), 235, np.uint8))

    blank = np.full((1, 1), 255, np.uint8)
    rows = {
        "yaw": [head(yaw=step) for step in steps],
        "pitch": [head(pitch=step) if abs(step) <= 45 else blank for step in steps],
        "roll": [head(roll=step) if abs(step) <= 45 else blank for step in steps],
    }
    Image.fromarray(sheet([f"{step:+d}" for step in steps], rows)).save(path)


def main(data: Path, work: Path, seed: int = 3) -> None:
    """Write both pictures into the checkout."""
    rng, studio = np.random.default_rng(seed), Studio(data)
    avatars = [a for a in unpack_avatars(data, work) if a.stem.endswith(("_Busi", "_Casual"))]
    _demo(rng, studio, avatars, SAMPLE)
    _conventions(rng, studio, Path(__file__).parent.parent / "docs/images/conventions.png")


def _demo(rng: Generator, studio: Studio, avatars: list[Path], path: Path) -> None:
    picture = _hall()
    cast = rng.permutation(len(avatars))
    lines: list[str] = []
    for number, (x, size, body, head) in reversed(list(enumerate(PEOPLE))):
        avatar = load_avatar(avatars[cast[number]])
        studio.admit(avatar)
        turns = random_posture(rng, seated=False, resting=True)
        turns["Spine1"] = np.eye(3)
        turns["Neck"] = turns["Head"] = angles_to_rotation(*np.divide(head, 2))
        looks = plain_looks(rng, avatar.skin) | OWN_CLOTHES
        shot = Shot(angles_to_rotation(body, 0, 0), 9, (-3, -1, 3, 9), size)
        sprite, label = studio.draw(
            bone_matrices(turns, avatar.pivots), studio.own_hair, looks | ROOM_LIGHT, shot
        )
        shift = np.rint((x, HORIZON - 0.35 * size) - centres(label["head"]))
        placed = cv2.warpAffine(sprite, np.c_[np.eye(2), shift], (WIDTH, HEIGHT))
        picture = augment.over(np.asarray(placed), picture)
        values = [*(label["head"] + np.tile(shift, 2)), *rotation_to_angles(label["rotation"])]
        lines.insert(0, ",".join([path.name, *(f"{value:.1f}" for value in values)]))
    Image.fromarray(picture).save(path, quality=93)
    path.with_suffix(".csv").write_text(
        "\n".join(["source,x1,y1,x2,y2,yaw,pitch,roll", *lines, ""])
    )


if __name__ == "__main__":
    typer.run(main)
