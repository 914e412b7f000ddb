"""Boxes that the user supplies in a table."""

import os
from collections import defaultdict
from pathlib import Path

import numpy as np

from headwise.angles import Floats
from headwise.boxes import BoxKind, box_fault
from headwise.errors import InputError
from headwise.media.sources import is_video
from headwise.tables import Row, read_table

CORNERS = ("x1", "y1", "x2", "y2")

type FrameBoxes = dict[int, list[list[float]]]


class BoxFile:
    """A CSV of `source,x1,y1,x2,y2`, with `frame` for video and optionally `box_kind`."""

    def __init__(self, path: Path, kind: BoxKind | None = None) -> None:
        self.path = path
        by_name: dict[str, FrameBoxes] = defaultdict(lambda: defaultdict(list))
        for row in read_table(path, ("source", *CORNERS)):
            frames = by_name[source_in(row)]
            if (box := box_in(row)) is not None:
                frames[_frame(row)].append(box.tolist())
                kind = kind_in(row, kind)
        self.kind: BoxKind = kind or "head"
        self.sources = [path.parent / name for name in by_name]
        self._boxes: dict[str, FrameBoxes] = {}
        for source, frames in zip(self.sources, by_name.values(), strict=True):
            known = self._boxes.setdefault(os.path.realpath(source), {})
            for index, boxes in frames.items():
                known.setdefault(index, []).extend(boxes)

    def of(self, source: Path) -> FrameBoxes:
        """A source's boxes, by frame."""
        return self._boxes.get(os.path.realpath(source), {})

    def check_matches(self, sources: list[Path]) -> None:
        """Refuse a file that is about none of the sources: all would come out as `no_head`."""
        if self.sources and not any(os.path.realpath(s) in self._boxes for s in sources):
            raise InputError(
                f"{self.path}: names none of the given sources; its paths start at its own "
                f"folder, so the first is {self.sources[0]}"
            )


def source_in(row: Row) -> str:
    """A row's source, as written."""
    if not row.text("source"):
        raise row.error("source is empty; expected the name of a photo or video")
    return row.text("source")


def box_in(row: Row) -> Floats | None:
    """A row's box, if it has one."""
    if not any(row.text(corner) for corner in CORNERS):
        return None
    box = [row.number(corner) for corner in CORNERS]
    if fault := box_fault(*box):
        raise row.error(f"the box {fault}")
    return np.array(box)


def _frame(row: Row) -> int:
    if not is_video(Path(row.text("source"))):
        return 0
    if not row.text("frame"):
        raise row.error("a box in a video needs a frame number, counted from 0")
    frame = row.number("frame")
    if frame < 0 or not frame.is_integer():
        raise row.error(f"frame is {frame:g}; expected a whole number from 0")
    return int(frame)


def kind_in(row: Row, expected: BoxKind | None) -> BoxKind | None:
    """A row's box kind, which must be the expected one if there is one."""
    kinds: dict[str, BoxKind | None] = {"": expected, "head": "head", "face": "face"}
    text = row.text("box_kind").lower()
    if text not in kinds or expected not in (None, kinds[text]):
        raise row.error(f"box_kind is {text!r}; expected {expected or 'head or face'}")
    return kinds[text]
