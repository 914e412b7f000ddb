"""Training crops for the pose network: heads labelled while large, then made small and poor."""

import json
from collections import defaultdict
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from headwise.angles import Floats, angles_to_rotation, mirror_rotation, rotation_to_angles
from headwise.boxes import centres, face_to_head, sizes
from headwise.crops import Pixels, crop_heads
from headwise.pose.network import CROP_CONTEXT, CROP_SIDE
from recipes import augment
from recipes.packs import HEAD_CONTEXT, HEAD_SIDE, Example, Pack

FULL_SIZE = HEAD_SIDE / HEAD_CONTEXT
_MIDDLE = np.full(2, HEAD_SIDE / 2)
_MIDDLE_BOX = np.r_[_MIDDLE - FULL_SIZE / 2, _MIDDLE + FULL_SIZE / 2]
_TURNS = angles_to_rotation(0, 0, np.arange(360))
_BIN = 15


class Head(NamedTuple):
    """A picture with one labelled head in its middle. `trust` weighs the label in the loss."""

    picture: Pixels
    head: Floats
    face: Floats | None
    rotation: Floats
    trust: float = 1.0


def _heads(examples: list[Example]) -> list[Head]:
    return [
        Head(
            picture,
            np.array(label.get("head", _MIDDLE_BOX)),
            np.array(label["face"]) if "face" in label else None,
            np.array(label["rotation"]),
            label.get("trust", 1.0),
        )
        for picture, label in examples
        if "rotation" in label
    ]


class PoseBatches:
    """Draws batches of crops, with their rotations and how far each is trusted."""

    def __init__(self, work: Path, held_out: bool = False, taught: bool = True) -> None:
        self.backgrounds = [picture for picture, _ in Pack(work / "everyday").part(held_out)]
        offset = np.array(json.loads((work / "render-offset.json").read_text()))
        self.renders = [
            head._replace(rotation=head.rotation @ offset)
            for head in _heads(Pack(work / "rendered-heads").part(held_out))
        ]
        self.faces = _heads(Pack(work / "faces").part(held_out))
        real = Pack(work / "real-heads")
        self.real = _heads(real.part(held_out))
        self.taught = []
        if taught:
            labels = json.loads((work / "taught.json").read_text())
            examples = [(real[t["index"]][0], real.labels[t["index"]] | t) for t in labels]
            self.taught = _heads([e for e in examples if e[1]["held_out"] == held_out])
        # Photos mostly face the camera; the others have more to teach.
        yaw, pitch, _ = rotation_to_angles(np.array([face.rotation for face in self.faces]))
        self._face_angles = np.c_[yaw, pitch].tolist()
        self._face_odds = list(accumulate((1 + abs(yaw) / 25 + abs(pitch) / 12).tolist()))
        self._renders_by_pose = defaultdict(list)
        yaw, pitch, _ = rotation_to_angles(np.array([head.rotation for head in self.renders]))
        for head, y, p in zip(self.renders, yaw.tolist(), pitch.tolist(), strict=True):
            self._renders_by_pose[round(y / _BIN), round(p / _BIN)].append(head)

    def draw(self, rng: Random, count: int, harm: float = 1) -> tuple[Pixels, Floats, Floats]:
        """Crops, rotations (n, 3, 3) and trust; `harm` scales how often pictures are spoilt."""
        makers = (self.render, self.pasted_face, self.real_face, self.real_head, self.nothing)
        crops, rotations, trusts = [], [], []
        for make in rng.choices(makers, (45, 33, 12, 9, 1), k=count):
            head = make(rng)
            # The smallest heads are the hardest, so they come most often.
            size = FULL_SIZE if rng.random() < 0.22 else 7 * (FULL_SIZE / 7) ** rng.random() ** 1.4
            picture, box, rotation = observe(rng, head, size, harm)
            crops.append(crop_heads(picture, box[None], side=CROP_SIDE, context=CROP_CONTEXT)[0])
            rotations.append(rotation)
            trusts.append(head.trust)
        return np.stack(crops), np.array(rotations, np.float32), np.array(trusts, np.float32)

    def render(self, rng: Random) -> Head:
        """A rendered head, sometimes with another behind it."""
        return self._set_in_scene(rng, rng.choice(self.renders))

    def real_face(self, rng: Random) -> Head:
        """A real head in its scene, labelled by the face teachers."""
        return rng.choice(self.real)

    def real_head(self, rng: Random) -> Head:
        """A real head that the face teachers could not label."""
        return rng.choice(self.taught)

    def pasted_face(self, rng: Random) -> Head:
        """A FairFace face, in surroundings that hint at its pose but cannot give it away."""
        index = rng.choices(range(len(self.faces)), cum_weights=self._face_odds)[0]
        face, chance = self.faces[index], rng.random()
        yaw, pitch = self._face_angles[index]
        alike = self._renders_by_pose[
            round(rng.gauss(yaw, 22) / _BIN), round(rng.gauss(pitch, 18) / _BIN)
        ]
        host = rng.choice(alike or self.renders)
        behind = self._set_in_scene(rng, host).picture if chance < 0.7 else self._background(rng)
        assert face.face is not None and host.face is not None
        scale = float(sizes(host.face) / sizes(face.face))
        matrix = augment.placement(centres(face.face), centres(host.face), scale, 0, False)
        sprite = augment.warp(augment.feathered(rng, face.picture), matrix, HEAD_SIDE)
        box = augment.move_heads(face.face, matrix)
        return Head(augment.over(sprite, behind), host.head, box, face.rotation)

    def nothing(self, rng: Random) -> Head:
        """No head at all, with a pose that cannot be guessed, so that `spread` learns to say so."""
        numbers = np.random.default_rng(rng.getrandbits(32))
        picture = self._background(rng)
        if rng.random() < 0.5:
            grain, level = rng.choice((12, 24, 48, HEAD_SIDE)), rng.choice((0, 0, 10, 40, 90))
            noise = numbers.normal(numbers.uniform(-30, 280), level, (grain, grain, 3))
            picture = augment.resize(noise.clip(0, 255).astype(np.uint8), HEAD_SIDE, HEAD_SIDE)
        return Head(picture, _MIDDLE_BOX, None, Rotation.random(rng=numbers).as_matrix())

    def _background(self, rng: Random) -> Pixels:
        if rng.random() < 0.12:
            return np.full((HEAD_SIDE, HEAD_SIDE, 3), rng.randrange(256), np.uint8)
        return augment.patch(rng, rng.choice(self.backgrounds), HEAD_SIDE)

    def _set_in_scene(self, rng: Random, head: Head) -> Head:
        behind = self._background(rng)
        if rng.random() < 0.12:
            place = _MIDDLE + (rng.choice((-1, 1)) * rng.uniform(25, 50), rng.uniform(-25, 15))
            matrix = augment.placement(_MIDDLE, place, rng.uniform(0.7, 1), 0, False)
            other = augment.warp(rng.choice(self.renders).picture, matrix, HEAD_SIDE)
            behind = augment.over(other, behind)
        return head._replace(picture=augment.over(head.picture, behind))


def observe(rng: Random, head: Head, size: float, harm: float = 1) -> tuple[Pixels, Floats, Floats]:
    """The head as a camera would give it at about `size` pixels: picture, rough box, rotation."""
    picture, box, rotation = head.picture, head.head, head.rotation
    by_face = head.face is not None and rotation[2, 2] > -0.25 and rng.random() < 0.6
    if by_face and head.face is not None:
        box = head.face
    mirror = rng.random() < 0.5
    turn = round(rng.gauss(0, rng.choice((0, 6, 12, 28))))
    stretch = rng.gauss(1, 0.03) if turn else 1
    matrix = augment.placement(_MIDDLE, _MIDDLE, 1, turn, mirror, stretch)
    picture = augment.warp(picture, matrix, HEAD_SIDE, cv2.BORDER_REPLICATE)
    rotation = _TURNS[turn % 360] @ (mirror_rotation(rotation) if mirror else rotation)
    if rng.random() < 0.12 * harm:
        _cover(rng, picture)
    side = round(size * HEAD_CONTEXT)
    if side < HEAD_SIDE:
        picture = augment.resize(picture, side, side)
    if rng.random() < 0.75 * harm:
        picture = augment.recolour(rng, picture)
    if rng.random() < 0.6 * harm:
        picture = augment.degrade(rng, picture, blur=size / 8)
    box = augment.move_heads(box, matrix) * (side / HEAD_SIDE)
    slack = rng.choice((0.02, 0.04, 0.08)) * size
    box += [rng.gauss(0, slack) for _ in range(4)]
    if rng.random() < 0.16 * harm:
        _cut_surroundings(rng, picture, box, size)
    return picture, face_to_head(box) if by_face else box, rotation


def _cover(rng: Random, picture: Pixels) -> None:
    """Something in front of the head: a hand, a mask, a microphone."""
    middle = (round(rng.gauss(48, 13)), round(rng.gauss(60, 12)))
    axes = (rng.randint(4, 18), rng.randint(3, 11))
    colour = picture[rng.randrange(HEAD_SIDE), rng.randrange(HEAD_SIDE)].tolist()
    cv2.ellipse(picture, middle, axes, rng.gauss(0, 40), 0, 360, colour, -1)


def _cut_surroundings(rng: Random, picture: Pixels, box: Floats, size: float) -> None:
    """The picture's edge: close on all sides, as in a ready-cut crop, or on some."""
    tight = rng.random() < 0.5
    margin = size * rng.uniform(0, 0.25) * (rng.random() < 0.5)
    margins = [margin if tight else size * rng.uniform(-0.1, 1) for _ in range(4)]
    x1, y1, x2, y2 = (box + np.multiply(margins, (-1, -1, 1, 1))).round().clip(0).astype(int)
    picture[:y1], picture[y2:], picture[:, :x1], picture[:, x2:] = 0, 0, 0, 0
