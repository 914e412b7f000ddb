"""Pose outside the benchmark's comfort: poor pictures, poor boxes, and groups of people."""

import csv
import io
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image

from benchmarks.pose import answers, facing_errors
from benchmarks.sets import aflw2000
from headwise import Estimator
from headwise.angles import angle_between, mirror_vectors
from headwise.boxes import boxes_around, centres, mirror_boxes, sizes
from headwise.crops import Pixels
from headwise.evaluation.tables import Table
from headwise.media.box_files import CORNERS
from headwise.media.photos import read_photo
from headwise.training.examples import Example

SIZES = (16, 32)
_RNG = np.random.default_rng(0)
# This copy has been through a spreadsheet.
_MANGLED = {"03-Sep": "3-9", "Oct-19": "10-19"}
type Harm = Callable[[Example], Example]


def _on_picture(change: Callable[[Pixels], Pixels]) -> Harm:
    return lambda face: replace(face, image=change(face.image))


def _dim(image: Pixels) -> Pixels:
    return (image / 4 + _RNG.normal(0, 2, image.shape)).clip(0, 255).astype(np.uint8)


def _jpeg(image: Pixels) -> Pixels:
    Image.fromarray(image).save(file := io.BytesIO(), "JPEG", quality=20)
    return np.asarray(Image.open(file))


def _h264(image: Pixels) -> Pixels:
    even = np.pad(image, [(0, len(image) % 2), (0, image.shape[1] % 2), (0, 0)], "edge")
    encoder, decoder = av.CodecContext.create("libx264", "w"), av.CodecContext.create("h264", "r")
    (encoder.height, encoder.width), encoder.pix_fmt = even.shape[:2], "yuv420p"
    encoder.options, encoder.thread_count = {"qp": "36", "x264-params": "ipratio=1"}, 1
    packets = encoder.encode(av.VideoFrame.from_ndarray(even)) + encoder.encode()
    (frame,) = (frame for packet in (*packets, None) for frame in decoder.decode(packet))
    return np.asarray(frame.to_ndarray(format="rgb24"), np.uint8)


def _blurred(face: Example) -> Example:
    length = int(face.head_size / 10) * 2 + 1
    return replace(face, image=cv2.blur(face.image, (length, 1)))


def _tight(face: Example) -> Example:
    x1, y1, x2, y2 = face.box.round().clip(0).astype(int)
    image = face.image[y1:y2, x1:x2]
    return replace(face, image=image, box=np.array([0.0, 0, *image.shape[1::-1]]))


def _shifted(face: Example) -> Example:
    turn = _RNG.uniform(0, 2 * np.pi)
    step = 0.1 * sizes(face.box) * np.array([np.cos(turn), np.sin(turn)])
    return replace(face, box=face.box + np.tile(step, 2))


def _scaled(factor: float) -> Harm:
    return lambda f: replace(f, box=boxes_around(centres(f.box), factor * (f.box[2:] - f.box[:2])))


def _covered(face: Example) -> Example:
    x1, y1, x2, y2 = face.box.round().clip(0).astype(int)
    image = face.image.copy()
    image[round(y1 + 0.58 * (y2 - y1)) : y2, x1:x2] = (165, 200, 225)
    return replace(face, image=image)


HARMS: dict[str, Harm] = {
    "grey": _on_picture(lambda p: np.dstack([cv2.cvtColor(p, cv2.COLOR_RGB2GRAY)] * 3)),
    "a quarter as bright, with noise": _on_picture(_dim),
    "JPEG, quality 20": _on_picture(_jpeg),
    "H.264, quantiser 36": _on_picture(_h264),
    "motion blur of a fifth of the head": _blurred,
    "cut to the face box": _tight,
    "box shifted 10%": _shifted,
    "box 20% smaller": _scaled(0.8),
    "box 20% larger": _scaled(1.2),
    "lower face covered": _covered,
}


def under_harm(estimator: Estimator, data: Path) -> Iterator[Table]:
    """AFLW2000, spoilt after it is shrunk."""
    full, rows, checks = aflw2000(data), defaultdict(list), defaultdict(list)
    for size in SIZES:
        faces = [face.at_size(size) for face in full]
        clean = answers(estimator, faces)[0]
        for name, harm in HARMS.items():
            rotations, _ = answers(estimator, [harm(face) for face in faces])
            rows[name].append(
                (facing_errors(rotations, faces) - facing_errors(clean, faces)).mean()
            )
        mirrored = answers(estimator, [_mirrored(face) for face in faces])[0]
        apart = angle_between(mirror_vectors(mirrored[..., 2]), clean[..., 2])
        checks["mean difference from the mirror image's answer, mirrored"].append(apart.mean())
        nothing = [replace(face, image=_nothing(face.image.shape)) for face in faces[:200]]
        checks["least spread of 200 blank or noisy pictures"].append(
            answers(estimator, nothing)[1].min()
        )
    columns = [*map(str, SIZES)]
    yield Table("AFLW2000: added facing error, degrees", columns, rows)
    yield Table("AFLW2000: two checks, degrees", columns, checks, decimals=2)


def _mirrored(face: Example) -> Example:
    box = mirror_boxes(face.box, face.image.shape[1])
    return replace(face, image=face.image[:, ::-1], box=box)


def _nothing(shape: tuple[int, ...]) -> Pixels:
    noise = _RNG.normal(_RNG.uniform(0, 255, 3), _RNG.choice([0, 20, 60]), shape)
    return noise.clip(0, 255).astype(np.uint8)


def by_group(estimator: Estimator, data: Path) -> Iterator[Table]:
    """FairFace's `val/` part, against its model-labelled poses."""
    folder = data / "EthnicityDetection/fair_face"
    with (folder.parent / "fairface_label_val.csv").open() as file:
        groups = {row["file"]: row for row in csv.DictReader(file)}
    with (data / "fairface-poses.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["source"] in groups]
    faces = [
        Example(
            read_photo(folder / row["source"]),
            np.array([row[corner] for corner in CORNERS], float),
            "face",
            *(float(row[angle]) for angle in ("yaw", "pitch", "roll")),
            person="",
        )
        for row in rows
    ]
    shrunk = ([face.at_size(size) for face in faces] for size in (8, *SIZES))
    errors = np.array([facing_errors(answers(estimator, some)[0], faces) for some in shrunk])
    doubt = np.array([row["disagreement"] for row in rows], float)
    table = {}
    for column in ("race", "gender", "age"):
        values = np.array([groups[row["source"]][column] for row in rows])
        for value in np.unique(values).tolist():
            own = values == value
            table[_MANGLED.get(value, value)] = [
                own.sum(),
                *errors[:, own].mean(axis=1),
                doubt[own].mean(),
            ]
    columns = ["faces", "8", *map(str, SIZES), "teachers' disagreement"]
    yield Table("FairFace: mean facing error by group, degrees", columns, table)
