"""Training crops for the pose networks: heads labelled while large, then made small and poor."""

import json
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from headwise.angles import Floats, angles_to_rotation, rotation_to_angles
from headwise.boxes import centres, face_to_head, sizes
from headwise.crops import Pixels
from headwise.pose.views import Views, close_views, wide_views
from recipes import augment, hair
from recipes.packs import HEAD_CONTEXT, HEAD_SIDE, Example, Pack

FULL_SIZE = HEAD_SIDE / HEAD_CONTEXT
TUTOR_SIDE = 96
_MIDDLE = np.full(2, HEAD_SIDE / 2)
_MIDDLE_BOX = np.r_[_MIDDLE - FULL_SIZE / 2, _MIDDLE + FULL_SIZE / 2]
_TURNS = angles_to_rotation(0, 0, np.arange(360))
_BIN = 15
# The shares of renders with a plain background, and with drawn hair.
_USUAL, _PORTRAIT = (0.12, 0.12), (0.7, 0.6)
_SLIPS = (0.37, 0.42, 0.16, 0.05)
# Degrees by which pictures are rolled, and how often. The widest is for people lying down.
_ROLLS = ((5, 10, 22, 70), (31, 31, 30, 8))
# The face teachers are sure only of heads this large.
_LARGE = 44
_SHARP = 30

# Crops, the axes of each head as seen in its crop (n, 3, 3), and how far each label is trusted.
type Batch = tuple[Pixels, Floats, Floats]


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


def _chooser(examples: list[Example]) -> Callable[[Random], Head]:
    """Draws real heads, less often those in helmets."""
    heads = _heads(examples)
    odds = _rarity(heads) * [1 + label["bare"] for _, label in examples]
    totals = odds.cumsum().tolist()
    return lambda rng: rng.choices(heads, cum_weights=totals)[0]


def _rarity(heads: list[Head]) -> Floats:
    """Photos mostly face the camera. Drawn evenly, they would pull every answer toward it."""
    aside, up, _ = abs(np.reshape([head.rotation[:, 2] for head in heads], (-1, 3))).T
    return np.asarray(1 + 0.8 * aside + 3 * aside**8 + 3 * up + 10 * up**2)


class PoseBatches:
    """Draws batches of crops, with their rotations and how far each is trusted."""

    def __init__(self, work: Path, held_out: bool = False) -> None:
        self.backgrounds = [picture for picture, _ in Pack(work / "everyday").part(held_out)]
        offset = np.array(json.loads((work / "render-offset.json").read_text()))
        self.renders = [
            head._replace(rotation=head.rotation @ offset)
            for head in _heads(Pack(work / "rendered-heads").part(held_out))
        ]
        self._bowed = [head for head in self.renders if head.rotation[1, 2] < -0.8]
        self._plain, self._maned = _USUAL
        faces, real = Pack(work / "faces").part(held_out), Pack(work / "real-heads")
        self.faces = _heads(faces)

        def labelled(name: str) -> list[Example]:
            labels = json.loads((work / name).read_text()) if (work / name).exists() else []
            examples = [(real[t["index"]][0], real.labels[t["index"]] | t) for t in labels]
            return [example for example in examples if example[1]["held_out"] == held_out]

        taught = labelled("taught.json")
        large = [e for e in real.part(held_out) if e[1]["size"] >= _LARGE and "rotation" in e[1]]
        self.taught_head, self.large_face = _chooser(taught), _chooser(large)
        # The first runs have only the teachers' labels to go by.
        relabelled = labelled("relabelled.json") or taught + large
        backs = [e for e in relabelled if e[1]["rotation"][2][2] <= 0.2]
        fronts = [e for e in relabelled if e[1]["rotation"][2][2] > 0.2]
        self.real_back, self.real_face = _chooser(backs), _chooser(fronts)
        self.sure_back = _chooser([e for e in backs if e[1].get("trust", 1) == 1])
        self.sharp_face = _chooser([e for e in fronts if e[1]["size"] >= _SHARP])
        yaw, pitch, _ = rotation_to_angles(np.array([face.rotation for face in self.faces]))
        self._face_angles = np.c_[yaw, pitch].tolist()
        odds = _rarity(self.faces) * [label["weight"] for _, label in faces]
        self._face_odds = odds.cumsum().tolist()
        self._renders_by_pose = defaultdict(list)
        yaw, pitch, _ = rotation_to_angles(np.array([head.rotation for head in self.renders]))
        for head, y, p in zip(self.renders, yaw.tolist(), pitch.tolist(), strict=True):
            self._renders_by_pose[round(y / _BIN), round(p / _BIN)].append(head)

    def wide(self, rng: Random, count: int, harm: float) -> Batch:
        """Small heads, turned any way; `harm` scales how often pictures are spoilt."""
        makers = (self.render, self.pasted_face, self.real_face, self.real_back, self.nothing)
        examples = []
        for make in rng.choices(makers, (30, 18, 30, 20, 2), k=count):
            head = make(rng)
            size = FULL_SIZE if rng.random() < 0.06 else augment.log_uniform(rng, 7.2, 22)
            picture, box, rotation = observe(rng, head, size, harm, turned=0.75)
            examples.append((wide_views(picture, box[None]), rotation, head.trust))
        return _batch(examples)

    def close(self, rng: Random, count: int, harm: float) -> Batch:
        """Larger heads, mostly faces, set upright by an answer as rough as the first network's."""
        makers = (self.render, self.whole_face, self.sharp_face, self.real_back, self.nothing)
        numbers, examples = np.random.default_rng(rng.getrandbits(32)), []
        slips = numbers.normal(0, numbers.choice([3, 6, 9, 30], (count, 1), p=_SLIPS), (count, 3))
        for make, slip in zip(
            rng.choices(makers, (21, 36, 35, 7, 1), k=count),
            Rotation.from_rotvec(slips, degrees=True).as_matrix(),
            strict=True,
        ):
            head = make(rng)
            size = min(augment.log_uniform(rng, 12, 85), len(head.picture) / HEAD_CONTEXT)
            picture, box, rotation = observe(rng, head, size, harm, turned=0.3)
            _, up, facing = (slip @ rotation).T.tolist()
            examples.append((close_views(picture, box[None], [facing + up]), rotation, head.trust))
        return _batch(examples)

    def tutor(self, rng: Random, count: int) -> Batch:
        """Heads as large as the real ones that the tutor is to label, with the surest labels."""
        makers = (self.render, self.whole_face, self.large_face, self.sure_back, self.nothing)
        examples = []
        for make in rng.choices(makers, (44, 33, 16, 6, 1), k=count):
            head = make(rng)
            size = min(augment.log_uniform(rng, 14, 110), len(head.picture) / HEAD_CONTEXT)
            picture, box, rotation = observe(rng, head, size, 0.7)
            examples.append((wide_views(picture, box[None], TUTOR_SIDE), rotation, head.trust))
        return _batch(examples)

    def render(self, rng: Random) -> Head:
        """A rendered head, sometimes with another behind it."""
        # Heads bowed under a high camera are few among the renders, and common in classrooms.
        renders = self._bowed if rng.random() < 0.14 else self.renders
        return self._set_in_scene(rng, rng.choice(renders))

    def portrait(self, rng: Random) -> Head:
        """A large head, mostly against a plain wall."""
        if rng.random() < 0.35:
            return rng.choice((self.large_face, self.large_face, self.taught_head))(rng)
        self._plain, self._maned = _PORTRAIT
        head = rng.choice((self.render, self.render, self.pasted_face))(rng)
        self._plain, self._maned = _USUAL
        return head

    def whole_face(self, rng: Random) -> Head:
        """A pasted face that keeps all its pixels."""
        return self.pasted_face(rng, zoom=4 / 3)

    def pasted_face(self, rng: Random, zoom: float = 1) -> Head:
        """A FairFace face, in surroundings that hint at its pose but cannot give it away."""
        index = rng.choices(range(len(self.faces)), cum_weights=self._face_odds)[0]
        face, chance = self.faces[index], rng.random()
        yaw, pitch = self._face_angles[index]
        alike = self._renders_by_pose[
            round(rng.gauss(yaw, 22) / _BIN), round(rng.gauss(pitch, 18) / _BIN)
        ]
        host = rng.choice(alike or self.renders)
        behind = self._set_in_scene(rng, host).picture if chance < 0.8 else self._background(rng)
        assert face.face is not None and host.face is not None
        scale, side = zoom * float(sizes(host.face) / sizes(face.face)), round(zoom * HEAD_SIDE)
        matrix = augment.placement(centres(face.face), zoom * centres(host.face), scale, 0, False)
        sprite = augment.warp(augment.feathered(rng, face.picture), matrix, side)
        behind = np.asarray(cv2.resize(behind, (side, side)))
        box = augment.move_heads(face.face, matrix)
        return Head(augment.over(sprite, behind), zoom * host.head, box, face.rotation)

    def nothing(self, rng: Random) -> Head:
        """No head at all, with a pose that cannot be guessed, so that `spread` learns to say so."""
        numbers = np.random.default_rng(rng.getrandbits(32))
        picture = self._background(rng)
        if rng.random() < 0.65:
            grain, level = rng.choice((12, 24, 48, HEAD_SIDE)), rng.choice((0, 10, 20, 40, 90))
            colour = numbers.uniform(-30, 280, rng.choice((1, 3)))
            noise = colour + level * numbers.standard_normal((grain, grain, 3), np.float32)
            picture = augment.resize(noise.clip(0, 255).astype(np.uint8), HEAD_SIDE, HEAD_SIDE)
        return Head(picture, _MIDDLE_BOX, None, Rotation.random(rng=numbers).as_matrix())

    def _background(self, rng: Random) -> Pixels:
        if rng.random() < self._plain:
            return np.full((HEAD_SIDE, HEAD_SIDE, 3), min(rng.randrange(320), 255), np.uint8)
        return augment.patch(rng, rng.choice(self.backgrounds), HEAD_SIDE)

    def _set_in_scene(self, rng: Random, head: Head) -> Head:
        behind = self._background(rng)
        if rng.random() < 0.12:
            place = _MIDDLE + (rng.choice((-1, 1)) * rng.uniform(25, 50), rng.uniform(-25, 15))
            matrix = augment.placement(_MIDDLE, place, rng.uniform(0.7, 1), 0, False)
            other = augment.warp(rng.choice(self.renders).picture, matrix, HEAD_SIDE)
            behind = augment.over(other, behind)
        sprite = head.picture
        if rng.random() < self._maned:
            sprite = hair.with_mane(rng, sprite, head.head, head.rotation)
        return head._replace(picture=augment.over(sprite, behind))


def _batch(examples: list[tuple[Views, Floats, float]]) -> Batch:
    views, rotations, trusts = zip(*examples, strict=True)
    crops, tilts, signs = (np.concatenate(part) for part in zip(*views, strict=True))
    seen = angles_to_rotation(0, 0, -tilts) @ np.array(rotations)
    seen[:, 0] *= signs[:, None]
    return crops, seen.astype(np.float32), np.float32(trusts)


def observe(
    rng: Random, head: Head, size: float, harm: float = 1, turned: float = 0.75
) -> tuple[Pixels, Floats, Floats]:
    """The head as a camera would give it at about `size` pixels: picture, rough box, rotation.

    `turned` is the share of pictures that are rolled.
    """
    picture, box, rotation, whole = head.picture, head.head, head.rotation, len(head.picture)
    by_face = head.face is not None and rotation[2, 2] > -0.25 and rng.random() < 0.6
    if by_face and head.face is not None:
        box = head.face
    if rng.random() < turned:
        turn, middle = round(rng.gauss(0, rng.choices(*_ROLLS)[0])), np.full(2, whole / 2)
        matrix = augment.placement(middle, middle, 1, turn, False, rng.gauss(1, 0.03))
        picture = augment.warp(picture, matrix, whole, cv2.BORDER_REPLICATE)
        box, rotation = augment.move_heads(box, matrix), _TURNS[turn % 360] @ rotation
    else:
        picture = picture.copy()
    if rng.random() < 0.16 * harm:
        _cover(rng, picture, box)
    side = round(size * HEAD_CONTEXT)
    if side < whole:
        picture = augment.resize(picture, side, side)
    if rng.random() < 0.2 * harm:
        picture = augment.side_lit(rng, picture)
    if rng.random() < 0.9 * harm:
        picture = augment.recolour(rng, picture)
    if (chance := rng.random()) < 0.6 * harm:
        picture = augment.degrade(rng, picture, blur=size / 8)
    elif chance < 0.78 * harm and size > 11:
        picture = augment.crush(rng, picture)
    slack = rng.choice((0.015, 0.03, 0.06)) * size
    box = box * (side / whole) + [rng.gauss(0, slack) for _ in range(4)]
    if rng.random() < 0.16 * harm:
        cut_surroundings(rng, picture, box, size)
    return picture, face_to_head(box) if by_face else box, rotation


def _cover(rng: Random, picture: Pixels, box: Floats) -> None:
    """Something in front of the head: a hand or a microphone, or a mask or a scarf."""
    x1, y1, x2, y2 = box.tolist()
    x, width, height = (x1 + x2) / 2, x2 - x1, y2 - y1
    colour = picture[rng.randrange(len(picture)), rng.randrange(len(picture))].tolist()
    if rng.random() < 0.6:
        middle = (rng.gauss(x, 0.3 * height), rng.gauss(y1 + 0.75 * height, 0.25 * height))
        axes, turn = (rng.uniform(0.2, 0.8) * height, rng.uniform(0.1, 0.5) * height), 40
    else:
        middle = (rng.gauss(x, 0.05 * width), y1 + rng.uniform(0.75, 0.9) * height)
        axes, turn = (rng.uniform(0.8, 1.2) * width, rng.uniform(0.35, 0.55) * height), 6
        colour = rng.choice((colour, [rng.randrange(256)] * 3, [140, 185, rng.randint(190, 250)]))
    shape = (middle, axes, rng.gauss(0, turn))
    if rng.random() < 0.7:
        cv2.ellipse(picture, shape, colour, -1)
    else:
        cv2.fillConvexPoly(picture, cv2.boxPoints(shape).astype(np.int32), colour)


def cut_surroundings(rng: Random, picture: Pixels, box: Floats, size: float) -> None:
    """The picture's edge: close on all sides, as in a ready-cut crop, or on some."""
    tight = rng.random() < 0.5
    margin = size * rng.uniform(0, 0.25) * (rng.random() < 0.5)
    margins = [margin if tight else size * rng.uniform(-0.1, 1) for _ in range(4)]
    x1, y1, x2, y2 = (box + np.multiply(margins, (-1, -1, 1, 1))).round().clip(0).astype(int)
    picture[:y1], picture[y2:], picture[:, :x1], picture[:, x2:] = 0, 0, 0, 0
