"""Renders the demo's picture, and a table of its true boxes and angles.

python -m recipes.sample DATA WORK src/headwise/samples/hall.jpg
"""

from pathlib import Path

import cv2
import numpy as np
import typer
from PIL import Image

from headwise.angles import angles_to_rotation, rotation_to_angles
from headwise.boxes import centres
from headwise.crops import Pixels
from recipes import augment
from recipes.photos import is_held_out
from recipes.rendering.meshes import load_avatar
from recipes.rendering.postures import bone_matrices, random_posture
from recipes.rendering.studio import Shot, Studio
from recipes.rendering.wardrobe import random_looks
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
LIGHT = {
    "up": (0, 1, 0),
    "sky": (0.85, 0.85, 0.9),
    "ground": (0.4, 0.37, 0.33),
    "light_from": [(-0.45, 0.55, 0.7), (0.8, 0.3, 0.5)],
    "light_colour": [(0.6, 0.57, 0.5), (0.2, 0.2, 0.22)],
    "gloss": 0.015,
}


def _hall() -> Pixels:
    """A pale wall and a tiled floor, drawn large and shrunk to smooth the joints."""
    y, x = np.mgrid[0:HEIGHT:0.5, -WIDTH / 2 : WIDTH / 2 : 0.5]
    depth = 900 / np.maximum(y - HORIZON, 1)
    tiles = (np.floor(x * depth / 420) + np.floor(depth * 1.4)) % 2
    floor = (186 + 9 * tiles + 1.2 * depth)[..., None] * (1, 0.97, 0.92)
    wall = (232 - y / 12)[..., None] * (0.94, 0.98, 1)
    picture = np.where((y > HORIZON + 58)[..., None], floor, wall).astype(np.uint8)
    return augment.resize(picture, WIDTH, HEIGHT)


def main(data: Path, work: Path, path: Path, seed: int = 0) -> None:
    """Write PATH and its table, with avatars that the networks never train on."""
    rng, studio, picture = np.random.default_rng(seed), Studio(data), _hall()
    avatars = [a for a in unpack_avatars(data, work) if is_held_out(a.stem.rpartition("_")[0])]
    cast = rng.permutation(len(avatars))
    lines = []
    for number, (x, size, body, head) in reversed(list(enumerate(PEOPLE))):
        avatar = load_avatar(avatars[cast[number % len(cast)]])
        studio.admit(avatar)
        turns = random_posture(rng, seated=False)
        turns["Spine1"] = np.eye(3)
        turns["Neck"] = turns["Head"] = angles_to_rotation(*np.divide(head, 2))
        looks = random_looks(rng, avatar.skin, may_be_bald=False)
        looks |= {"photo_gain": (0, 0, 0), "pattern": 0, "mask": (0, 0, 0, 0), "glasses": 0}
        worn = studio.own_hair or [studio.wigs[rng.integers(len(studio.wigs))]]
        shot = Shot(angles_to_rotation(body, 0, 0), 9, (-3, -1, 3, 9), size)
        sprite, label = studio.draw(bone_matrices(turns, avatar.pivots), worn, looks | LIGHT, shot)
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
