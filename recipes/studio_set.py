"""Renders a stand-in for CMU PIE: nine exact poses, with changes of tilt, light and glasses.

python -m recipes.studio_set DATA WORK FOLDER
"""

import csv
from itertools import product
from pathlib import Path

import numpy as np
import typer
from PIL import Image

from headwise.angles import angles_to_rotation
from headwise.boxes import BOX_KINDS
from recipes import augment
from recipes.rendering.meshes import load_avatar
from recipes.rendering.postures import bone_matrices, random_posture
from recipes.rendering.studio import Shot, Studio
from recipes.rendering.wardrobe import ROOM_LIGHT, plain_looks
from recipes.renders import unpack_avatars

LIGHTS = {
    "room": ROOM_LIGHT,
    "side": ROOM_LIGHT
    | {"sky": [0.15] * 3, "ground": [0.1] * 3}
    | {"light_from": [(-0.94, 0.1, 0.33)] * 2, "light_colour": [[0.7] * 3] * 2},
    "overhead": ROOM_LIGHT
    | {"sky": [0.3] * 3, "ground": [0.05] * 3}
    | {"light_from": [(0, 0.98, 0.2)] * 2, "light_colour": [[0.6] * 3] * 2},
}
# The first is the plain one. Each other changes one thing.
CONDITIONS = [
    ("room", "none", 0),
    ("side", "none", 0),
    ("overhead", "none", 0),
    ("room", "clear", 0),
    ("room", "dark", 0),
    ("room", "none", 20),
    ("room", "none", -20),
]


def main(data: Path, work: Path, folder: Path, seed: int = 0) -> None:
    """Write two outfits of each identity into FOLDER, with faces.csv and heads.csv."""
    folder.mkdir(parents=True, exist_ok=True)
    studio, rng = Studio(data), np.random.default_rng(seed)
    avatars = [a for a in unpack_avatars(data, work) if a.stem.endswith(("_Busi", "_Casual"))]
    wall = np.full((96, 96, 3), 170, np.uint8)
    rows = []
    for path in avatars:
        studio.admit(load_avatar(path))
        turns = random_posture(rng, seated=False, resting=True)
        turns["Spine1"] = turns["Neck"] = turns["Head"] = np.eye(3)
        bones = bone_matrices(turns, studio.avatar.pivots)
        looks = plain_looks(rng, studio.avatar.skin)
        for yaw, (light, glasses, pitch) in product(np.linspace(-90, 90, 9), CONDITIONS):
            settings = looks | LIGHTS[light] | {"glasses": ["none", "clear", "dark"].index(glasses)}
            # As in PIE, the person sits still and the camera goes round.
            shot = Shot(angles_to_rotation(yaw, pitch, 0), 2.5, (-0.75, -0.75, 0.75, 0.75), 64)
            sprite, label = studio.draw(bones, studio.own_hair, settings, shot)
            name = f"{path.stem}_{yaw:g}_{pitch}_{light}_{glasses}.png"
            Image.fromarray(augment.over(sprite, wall)).save(folder / name, compress_level=1)
            rows.append((label, [name, yaw, pitch, path.stem.rpartition("_")[0], light, glasses]))
    for kind in BOX_KINDS:
        with (folder / f"{kind}s.csv").open("w", newline="") as file:
            file.write("source,yaw,pitch,person,lighting,glasses,x1,y1,x2,y2,box_kind\n")
            csv.writer(file, lineterminator="\n").writerows(
                [*cells, *label[kind].round(1), kind] for label, cells in rows
            )


if __name__ == "__main__":
    typer.run(main)
