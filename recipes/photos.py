"""Prepares the real photos: scenes with head boxes, single heads, and FairFace's faces.

python -m recipes.photos DATA WORK
"""

import csv
import json
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
import typer

from headwise.angles import Floats, angle_between, angles_to_rotation, mirror_rotation
from headwise.boxes import (
    areas,
    boxes_around,
    centres,
    face_to_head,
    mirror_boxes,
    shares_inside,
    sizes,
    skull_of_face,
)
from headwise.crops import Pixels, crop_heads, resize
from headwise.finding.network import NetworkFinder
from recipes.packs import HEAD_CONTEXT, HEAD_SIDE, Example, Label, ensure_pack
from recipes.peers import FsaNet, Opentrack, YuNet, nearest_rotation
from recipes.squashed import restored

NO_BOXES = np.zeros((0, 4))
HEAD_ASPECT = 0.86
SMALLEST_TEACHABLE_HEAD = 18
FACE_SIDE, LARGE_SIDE = 64, 128
# With equal weights, error on small heads is highest for these.
_GROUP_WEIGHTS = {"Black": 2.2, "60-69": 1.6, "more than 70": 2.5}
_NOBODY: Label = {"heads": [], "unsure": [], "bare": [], "people": [], "held_out": False}
_WITH_FACES = {"Faces", "Faces_easy", "buddha", "dollar_bill"}


def read_photo(path: Path) -> Pixels:
    """A training photo, as RGB."""
    return np.asarray(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB))


def is_held_out(name: str) -> bool:
    """One name in twenty is kept for validation, the same ones on every machine."""
    return zlib.crc32(name.encode()) % 20 == 0


def _yolo_labels(photo: Path) -> tuple[Floats, Floats]:
    """Classes, and boxes as shares of the picture's sides."""
    before, _, after = str(photo.with_suffix(".txt")).rpartition("images")
    rows = np.array(Path(f"{before}labels{after}").read_text().split(), float).reshape(-1, 5)
    return rows[:, 0], boxes_around(rows[:, 1:3], rows[:, 3:])


def _in_pixels(boxes: Floats, image: Pixels) -> Floats:
    return boxes * np.tile(image.shape[1::-1], 2)


class SceneLabeller:
    """Brings every photo set to one form.

    A scene's label has `heads` (head boxes), `unsure` (regions that may hold unlabelled heads)
    and `bare` (whether each head is free of a helmet).
    """

    def __init__(self, data: Path) -> None:
        self.data, self.yunet, self.fsanet = data, YuNet(data), FsaNet(data)

    def hard_hats(self) -> Iterator[Example]:
        """Hard Hat Workers: one copy of each photo, its proportions restored."""
        copies = defaultdict(list)
        for path in sorted((self.data / "helmet-head-detection").glob("*/images/*.jpg")):
            copies[path.name.split(".rf.")[0]].append(path)
        for name, paths in copies.items():
            # Turning a copy loosened its boxes; some copies were also made grey.
            def damage(path: Path) -> float:
                thumbnail = np.asarray(cv2.imread(str(path), cv2.IMREAD_REDUCED_COLOR_8))
                grey = np.ptp(thumbnail, axis=2).mean() < 2
                return float(10 * grey + np.median([*areas(_yolo_labels(path)[1]), 0]))

            path = min(paths, key=damage)
            kinds, boxes = _yolo_labels(path)
            sides = boxes[:, 2:] - boxes[:, :2]
            if not len(boxes) or sides.min() <= 0:
                continue
            stretch = np.clip(HEAD_ASPECT / np.median(sides[:, 0] / sides[:, 1]), 0.75, 1.55)
            image = np.asarray(cv2.resize(read_photo(path), None, fx=stretch, fy=1), np.uint8)
            yield self._scene(image, name, _in_pixels(boxes, image), NO_BOXES, kinds == 0)

    def masks(self) -> Iterator[Example]:
        """Face Mask Detection: only faces are labelled, so all the rest is unsure."""
        for path in sorted((self.data / "FaceMaskDetection/data/coco/images").glob("*/*.jpg")):
            image = read_photo(path)
            faces = _in_pixels(_yolo_labels(path)[1], image)
            # These boxes start at the brow, lower than a face box does.
            faces[:, 1] -= 0.1 * sizes(faces)
            heads = self._heads_of(image, faces[areas(faces) > 16])
            yield self._scene(image, path.name, heads, _in_pixels(np.array([[0, 0, 1, 1]]), image))

    def coco(self) -> Iterator[Example]:
        """COCO: heads where a face is found; the top of any other person is unsure."""
        for path in sorted((self.data / "coco_yolo/coco/images").glob("*/*.jpg")):
            image = read_photo(path)
            kinds, boxes = _yolo_labels(path)
            people = _in_pixels(boxes[kinds == 0], image)
            faces = self.yunet.faces(image, 0.7)[0]
            heads = self._heads_of(image, faces[(shares_inside(faces, people) > 0.7).any(axis=1)])
            explained = np.zeros(len(people), bool)
            for head, shares in zip(heads, shares_inside(heads, people), strict=True):
                drop = np.abs(head[1] - people[:, 1]) / sizes(head)
                explained[np.argmin(drop + 9 * (shares < 0.6))] |= drop.min() < 0.5
            tops = people[~explained]
            tops[:, 3] = np.minimum(tops[:, 3], tops[:, 1] + 1.2 * (tops[:, 2] - tops[:, 0]))
            # COCO leaves crowds and the most distant people without boxes of their own.
            if len(people) > 8:
                tops = _in_pixels(np.array([[0, 0, 1, 1]]), image)
            image, label = self._scene(image, path.name, heads, tops, trust=1.0)
            yield image, {**label, "people": people}

    def _heads_of(self, image: Pixels, faces: Floats) -> Floats:
        heads = [skull_of_face(face, self.fsanet.rotation(image, face)[:, 2]) for face in faces]
        return np.reshape(heads, (-1, 4))

    def _scene(
        self,
        image: Pixels,
        name: str,
        heads: Floats,
        unsure: Floats,
        bare: Floats | None = None,
        trust: float = 0.8,
    ) -> Example:
        """Add the faces that the set left out: as heads if scored above `trust`, else as unsure."""
        faces, scores = self.yunet.faces(image, 0.55)
        missed = ~(shares_inside(faces, heads) > 0.3).any(axis=1)
        added = self._heads_of(image, faces[missed & (scores > trust)])
        return image, {
            "heads": np.concatenate([heads, added]),
            "unsure": np.concatenate([unsure, face_to_head(faces[missed & (scores <= trust)])]),
            "bare": np.r_[np.ones(len(heads)) if bare is None else bare, np.ones(len(added))],
            "held_out": is_held_out(name),
        }


def photos_to_learn_from(data: Path, pattern: str) -> list[Path]:
    """The photos that match, less those of COCO that test or validate the finder."""
    checks = (f"{name}/**/*.jpg" for name in ("COCO-MINI", "COCO128", "COCO_Tiny"))
    kept_out = {path.stem for check in checks for path in data.glob(check)}
    return [path for path in sorted(data.glob(pattern)) if path.stem[-12:] not in kept_out]


def unlabelled(data: Path) -> Iterator[Example]:
    """Open Images' people and more of COCO: any part of them may hold a head."""
    for pattern in (
        "OIDv4/OID/Dataset/images/**/*.jpg",
        "Image-Captioning/data/*resized2014/*.jpg",
    ):
        for path in photos_to_learn_from(data, pattern):
            image, stretched = read_photo(path), "COCO" in path.name
            # Those were squeezed into squares, and most of COCO is wider than tall.
            image = np.asarray(cv2.resize(image, (384, 300)), np.uint8) if stretched else image
            label = {"unsure": [[0, 0, *image.shape[1::-1]]], "stretched": stretched}
            yield image, _NOBODY | label | {"held_out": is_held_out(path.name)}


def found_heads(scenes: Iterable[Example]) -> Iterator[Example]:
    """Scenes with only the heads that headwise's own finder sees where the labels are unsure."""
    finder = NetworkFinder()
    for image, scene in scenes:
        if len(scene["unsure"]) and not scene.get("stretched"):
            known, unsure = (np.reshape(scene[key], (-1, 4)) for key in ("heads", "unsure"))
            heads = finder.find(image, 0.5)[0]
            heads = heads[(shares_inside(heads, unsure) > 0.3).any(axis=1)]
            heads = heads[~(shares_inside(heads, known) > 0.3).any(axis=1)]
            yield image, scene | {"heads": heads, "bare": np.ones(len(heads))}


def real_heads(data: Path, scenes: Iterable[Example]) -> Iterator[Example]:
    """Each large enough head in the scenes, with a pose where the face teachers agree on one."""
    yunet, fsanet, opentrack = YuNet(data), FsaNet(data), Opentrack(data)
    for image, scene in scenes:
        for head, bare in zip(np.reshape(scene["heads"], (-1, 4)), scene["bare"], strict=True):
            size = float(sizes(head))
            if size < SMALLEST_TEACHABLE_HEAD:
                continue
            side = 2 * HEAD_SIDE if size > 64 else HEAD_SIDE
            crop = crop_heads(image, head[None], side=side, context=HEAD_CONTEXT)[0]
            box = (head - np.tile(centres(head), 2)) * side / (size * HEAD_CONTEXT) + side / 2
            kept = LARGE_SIDE if size > 64 else HEAD_SIDE
            label: Label = {"head": box * kept / side, "size": size, "bare": bool(bare)}
            faces, scores = yunet.faces(crop, 0.3)
            scores = (
                scores * (shares_inside(faces, box[None])[:, 0] > 0.7) * (sizes(faces) > side / 5)
            )
            label["face_score"] = scores.max(initial=0)
            if label["face_score"] > 0.7:
                face = faces[scores.argmax()]
                label["face"] = face * kept / side
                if size >= 30:
                    first, second = _both_ways(opentrack, crop, face), fsanet.rotation(crop, face)
                    if angle_between(first.T, second.T).max() < 18:
                        label["rotation"] = first
            yield resize(crop, kept, kept), {**label, "held_out": scene["held_out"]}


def _both_ways(opentrack: Opentrack, crop: Pixels, face: Floats) -> Floats:
    """The mean of its answers for a picture and for its mirror image."""
    flipped = mirror_boxes(face, len(crop))
    mirrored = mirror_rotation(opentrack.rotation(np.asarray(cv2.flip(crop, 1)), flipped))
    return nearest_rotation(opentrack.rotation(crop, face) + mirrored)


def fair_faces(data: Path) -> Iterator[Example]:
    """FairFace with its model-labelled poses; its `val/` part is held out."""
    with (data / "EthnicityDetection/fairface_label_train.csv").open() as file:
        weights = {
            row["file"]: _GROUP_WEIGHTS.get(row["race"], 1) * _GROUP_WEIGHTS.get(row["age"], 1)
            for row in csv.DictReader(file)
        }
    with (data / "fairface-poses.csv").open() as file:
        for row in csv.DictReader(file):
            if float(row["disagreement"]) > 18:
                continue
            image = read_photo(data / "EthnicityDetection/fair_face" / row["source"])
            face = np.array([row[key] for key in ("x1", "y1", "x2", "y2")], float)
            angles = (float(row[key]) for key in ("yaw", "pitch", "roll"))
            label = {
                "face": face * FACE_SIDE / len(image),
                "rotation": angles_to_rotation(*angles),
                "weight": weights.get(row["source"], 1),
                "held_out": row["source"].startswith("val"),
            }
            yield resize(image, FACE_SIDE, FACE_SIDE), label


def panoramas(data: Path) -> Iterator[Example]:
    """Poly Haven's panoramas as scenes with nobody in them."""
    for path in sorted((data / "assets/src/hdri").glob("*.hdr")):
        light = np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED))[..., ::-1]
        light = light / (4 * np.median(light))
        image = (255 * (light / (1 + light)) ** (1 / 2.2)).astype(np.uint8)
        yield image, _NOBODY


def things(data: Path) -> Iterator[Example]:
    """Animals, objects and groceries to train on, and COCO's scenes with nobody to validate on."""
    for folder in sorted((data / "CVassimgement/caltech-101").iterdir()):
        if folder.name not in _WITH_FACES:
            most = 500 if folder.name.startswith("BACKGROUND") else 100
            for path in sorted(folder.glob("*.jpg"))[:most]:
                yield read_photo(path), _NOBODY
    for path in sorted((data / "GroceryStoreDataset/dataset/train").rglob("*.jpg"))[::3]:
        yield read_photo(path), _NOBODY
    for folder in ("COCO128/train2017", "COCO_Tiny/train2017", "COCO_Tiny/val2017"):
        for path in unpeopled(data / folder):
            yield read_photo(path), _NOBODY | {"held_out": True}


def unpeopled(folder: Path) -> list[Path]:
    """The photos in a part of COCO that have no person labelled."""
    labels = json.loads((folder.parent / f"annotations/instances_{folder.name}.json").read_text())
    peopled = {label["image_id"] for label in labels["annotations"] if label["category_id"] == 1}
    return sorted(folder / p["file_name"] for p in labels["images"] if p["id"] not in peopled)


def main(data: Path, work: Path) -> None:
    """Prepare the real photos in DATA for training, into WORK."""
    cv2.setNumThreads(1)
    labeller = SceneLabeller(data)
    ensure_pack(work / "faces", fair_faces(data))
    ensure_pack(work / "things", things(data))
    scenes = [
        ensure_pack(work / "everyday", chain(labeller.coco(), panoramas(data))),
        ensure_pack(work / "workers", labeller.hard_hats()),
        ensure_pack(work / "masked", labeller.masks()),
    ]
    found = found_heads(chain(scenes[0], ensure_pack(work / "unlabelled", unlabelled(data))))
    squares = photos_to_learn_from(data, "cnn-edge-detection/train2017/*.jpg")
    more = restored((read_photo(path), is_held_out(path.name)) for path in squares)
    ensure_pack(work / "real-heads", real_heads(data, chain(*scenes, found, more)))


if __name__ == "__main__":
    typer.run(main)
