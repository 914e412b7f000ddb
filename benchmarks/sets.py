"""The test sets. None of them is ever trained on."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import cv2
import numpy as np
from scipy.io import loadmat

from headwise.angles import Floats, aflw_to_rotation, angles_to_rotation
from headwise.boxes import HEAD_PER_FACE, sizes
from headwise.crops import Pixels
from headwise.media.photos import read_photo
from headwise.tables import Row, read_table

CORNERS = ("x1", "y1", "x2", "y2")


class Face(NamedTuple):
    """A picture, a face box in it, and the true pose."""

    image: Pixels
    box: Floats
    rotation: Floats

    def at_size(self, size: int | None) -> "Face":
        """The whole picture shrunk until the head is `size` pixels; None leaves it as it is."""
        if size is None:
            return self
        before = np.array(self.image.shape[1::-1])
        after = np.rint(before * size / (HEAD_PER_FACE * sizes(self.box))).astype(int)
        image = np.asarray(cv2.resize(self.image, after.tolist(), interpolation=cv2.INTER_AREA))
        return Face(image, self.box * np.tile(after / before, 2), self.rotation)


def box_of(row: Row) -> Floats:
    """A row's box."""
    return np.array([row.number(corner) for corner in CORNERS])


def aflw2000(data: Path) -> Iterator[Face]:
    """The 1,969 pictures with all angles within 99 degrees."""
    for path in sorted((data / "NTI-face-pose-statment/DataSet").glob("*.mat")):
        label = loadmat(path, variable_names=["Pose_Para", "pt3d_68"])
        angles = np.degrees(label["Pose_Para"][0, :3])
        if abs(angles).max() <= 99:
            points = label["pt3d_68"][:2]
            box = np.r_[points.min(axis=1), points.max(axis=1)].astype(float)
            box[1] -= (box[3] - box[1]) / 5
            yield Face(read_photo(path.with_suffix(".jpg")), box, aflw_to_rotation(angles))


def portraits(folder: Path, most_tilt: float = 90) -> Iterator[Face]:
    """London or Pointing'04, from its `faces.csv`; the box is NaN where the table has none."""
    for row in read_table(folder / "faces.csv", ("source", "yaw", "pitch")):
        if abs(row.number("pitch")) <= most_tilt:
            box = box_of(row) if row.text("x1") else np.full(4, np.nan)
            rotation = angles_to_rotation(row.number("yaw"), row.number("pitch"), 0)
            yield Face(read_photo(folder / row.text("source")), box, rotation)


def scut_head(data: Path, part: str) -> Iterator[tuple[Pixels, Floats]]:
    """Every tenth picture of part A or B, with its head boxes."""
    folder = data / "test-for-image"
    for path in sorted((folder / "Annotations").glob(f"Part{part}_*.xml"))[::10]:
        boxes = [
            [float(box.findtext(name, "")) for name in ("xmin", "ymin", "xmax", "ymax")]
            for box in ElementTree.parse(path).iter("bndbox")
        ]
        yield read_photo(folder / "JPEGImages" / f"{path.stem}.jpg"), np.reshape(boxes, (-1, 4))


def pets_walkers(data: Path) -> dict[int, Floats]:
    """For each frame, rows of x1, y1, x2, y2 of the body, the person, and the walking yaw."""
    frames = defaultdict(list)
    for row in read_table(data / "pets-walking.csv", ("frame", "person", *CORNERS)):
        yaw = row.number("walking_yaw") if row.text("walking_yaw") else np.nan
        frames[int(row.number("frame"))].append([*box_of(row), row.number("person"), yaw])
    return {frame: np.array(rows) for frame, rows in frames.items()}
