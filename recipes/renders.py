"""Renders heads for the pose network and whole people for the finder.

python -m recipes.renders DATA WORK
"""

import subprocess
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import typer
from numpy.random import Generator

from headwise.angles import angle_between
from recipes.packs import HEAD_CONTEXT, HEAD_SIDE, Example, Pack, ensure_pack
from recipes.photos import is_held_out
from recipes.rendering.meshes import load_avatar
from recipes.rendering.postures import bone_matrices, random_posture, random_view
from recipes.rendering.studio import Shot, Studio
from recipes.rendering.wardrobe import random_light, random_looks


def unpack_avatars(data: Path, work: Path) -> list[Path]:
    """Decode the avatars, unless that is done."""
    folder, here = work.resolve() / "avatars", Path(__file__).parent / "rendering"
    folder.mkdir(parents=True, exist_ok=True)
    files = sorted((data.resolve() / "valid-avatars-glb/avatars").glob("*/*.glb"))
    if not (here / "node_modules").exists():
        subprocess.run(["npm", "install", "--silent"], cwd=here, check=True)
    subprocess.run(["node", "unpack.js", folder, *files], cwd=here, check=True)
    return [folder / f"{file.stem}.json" for file in files]


class Casting:
    """Draws random people."""

    def __init__(self, data: Path, work: Path) -> None:
        self.studio = Studio(data)
        self.scenes = [p for p, s in Pack(work / "everyday").part(False) if not len(s["people"])]
        self.faces = [
            picture
            for picture, label in Pack(work / "faces").part(held_out=False)
            if angle_between(np.transpose(label["rotation"]), np.eye(3)).max() < 11
        ]

    def people(self, avatars: list[Path], each: int, whole: bool, seed: int) -> Iterator[Example]:
        """`each` pictures of every avatar: the whole person, or head and shoulders."""
        for number, path in enumerate(avatars):
            rng = np.random.default_rng([seed, whole, number])
            self.studio.admit(load_avatar(path))
            identity = path.stem.rpartition("_")[0]
            for _ in range(each):
                picture, label = self._person(rng, whole)
                yield picture, {**label, "held_out": is_held_out(identity)}

    def _person(self, rng: Generator, whole: bool) -> Example:
        studio, avatar = self.studio, self.studio.avatar
        seated = rng.random() < 0.3
        bones = bone_matrices(random_posture(rng, seated), avatar.pivots)
        if whole:
            shot = Shot(random_view(rng, 0), rng.uniform(5, 15), (-1.6, -0.8, 1.6, 7.2), 32)
        else:
            half, distance = HEAD_CONTEXT / 2, np.exp(rng.uniform(-0.4, 2))
            window = (-half, -half, half, half)
            shot = Shot(random_view(rng, 0.3), distance, window, HEAD_SIDE / HEAD_CONTEXT)
        worn = studio.random_headwear(rng)
        settings = random_looks(rng, avatar.skin, not worn) | random_light(rng, shot.turn[:, 1])
        studio.show("cloth", self.scenes[rng.integers(len(self.scenes))][:192:3, :192:3])
        # A real face over the avatar's gives thousands of identities whose pose is exact.
        face = self.faces[rng.integers(len(self.faces))]
        studio.show("photo", face)
        cheeks = np.median(face[26:38, 16:48], axis=(0, 1)) / 255 + 0.02
        gain = avatar.skin * settings["skin_gain"] / cheeks
        settings["photo_gain"] = gain * (rng.random() < 0.7 and gain.max() < 2.2)
        picture, label = studio.draw(bones, worn, settings, shot, rng.uniform(1, 1.1))
        return picture, {**label, "seated": seated}


def main(data: Path, work: Path, heads: int = 280, people: int = 45, seed: int = 0) -> None:
    """Render so many HEADS and whole PEOPLE of each avatar in DATA, into WORK."""
    cv2.setNumThreads(1)
    avatars = unpack_avatars(data, work)
    casting = Casting(data, work)
    ensure_pack(work / "rendered-people", casting.people(avatars, people, True, seed))
    ensure_pack(work / "rendered-heads", casting.people(avatars, heads, False, seed))


if __name__ == "__main__":
    typer.run(main)
