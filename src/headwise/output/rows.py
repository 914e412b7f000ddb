"""The result columns, the same in every table format."""

import math
from pathlib import Path

import numpy as np

from headwise.heads import NO_TRACK, Frame
from headwise.output.text import starts_formula

FORMAT_VERSION = 1

COLUMNS: dict[str, type] = {
    "source": str,
    "frame": int,
    "time": float,
    "track": int,
    **dict.fromkeys(("x1", "y1", "x2", "y2", "score"), float),
    **dict.fromkeys(("yaw", "pitch", "roll", "spread", "yaw_low", "yaw_high"), float),
    "direction": str,
    "status": str,
    "image_width": int,
    "image_height": int,
}

type Row = dict[str, str | int | float | None]


def source_name(source: object) -> str:
    """A path or a live source, as it stands in results."""
    name = source.as_posix() if isinstance(source, Path) else str(source)
    name = name.encode(errors="backslashreplace").decode()
    # With "./" it is text to a spreadsheet, and still the same path.
    return f"./{name}" if starts_formula(name) else name


def frame_rows(name: str, frame: Frame) -> list[Row]:
    """A row for each head, or one that says there is none."""
    heads, (height, width) = frame.heads, frame.image.shape[:2]
    time = round(frame.time, 6)
    if not len(heads):
        known = {"frame": frame.index, "time": time, "image_width": width, "image_height": height}
        return [{**dict.fromkeys(COLUMNS), **known, "source": name, "status": "no_head"}]
    # A box with no score was given, and comes back as given.
    boxes = np.where(np.isnan(heads.score)[:, None], heads.boxes, heads.boxes.round(1))
    angles = [heads.yaw, heads.pitch, heads.roll, heads.spread, heads.yaw_low, heads.yaw_high]
    numbers = np.column_stack([boxes, heads.score.round(3), np.round(angles, 2).T]) + 0.0
    rows = []
    for track, values, direction in zip(
        heads.track.tolist(), numbers.tolist(), heads.direction.tolist(), strict=True
    ):
        cells = (
            *(name, frame.index, time, None if track == NO_TRACK else track),
            *(None if math.isnan(value) else value for value in values),
            *(direction or None, "ok", width, height),
        )
        rows.append(dict(zip(COLUMNS, cells, strict=True)))
    return rows


def unreadable_row(name: str) -> Row:
    """The row of a file that could not be read, or not to its end."""
    return {**dict.fromkeys(COLUMNS), "source": name, "status": "unreadable"}
