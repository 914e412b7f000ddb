"""Lays small pictures, or counts, out in a labelled grid."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from headwise.crops import Pixels
from headwise.output.text import printable

THUMBNAIL = 128
_CELL, _GAP, _LEFT, _TOP = 96, 4, 190, 22
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def _paper(width: int, height: int) -> Pixels:
    return np.full((height, width, 3), 255, np.uint8)


def _width(text: str, scale: float) -> int:
    return cv2.getTextSize(text, _FONT, scale, 1)[0][0]


def _write(canvas: Pixels, text: str, x: int, y: int, scale: float = 0.42, ink: int = 0) -> None:
    cv2.putText(canvas, text, (x, y), _FONT, scale, (ink,) * 3, 1, cv2.LINE_AA)


def sheet(columns: Sequence[str], rows: Mapping[str, Sequence[Pixels]]) -> Pixels:
    """An RGB picture of named rows of grey or RGB pictures."""
    pitch = _CELL + _GAP
    canvas = _paper(_LEFT + pitch * len(columns), _TOP + pitch * len(rows))
    for column, name in enumerate(columns):
        _write(canvas, name, _LEFT + pitch * column, _TOP - 7)
    for row, (name, pictures) in enumerate(rows.items()):
        top = _TOP + pitch * row
        _write(canvas, name, 6, top + _CELL // 2 + 4)
        for column, picture in enumerate(pictures):
            left = _LEFT + pitch * column
            large = cv2.resize(picture, (_CELL, _CELL), interpolation=cv2.INTER_NEAREST_EXACT)
            canvas[top : top + _CELL, left : left + _CELL] = np.atleast_3d(large)
    return canvas


def contact_sheet(title: str, thumbnails: Pixels, captions: Sequence[tuple[str, str]]) -> Pixels:
    """Thumbnails in rows of ten, with two lines under each."""
    across, down, top = THUMBNAIL + 8, THUMBNAIL + 40, 40
    canvas = _paper(8 + 10 * across, top + down * -(-len(thumbnails) // 10))
    _write(canvas, title, 8, 26, 0.6)
    for number, (thumbnail, lines) in enumerate(zip(thumbnails, captions, strict=True)):
        x, y = 8 + across * (number % 10), top + down * (number // 10)
        canvas[y : y + THUMBNAIL, x : x + THUMBNAIL] = thumbnail
        for line, text in enumerate(map(printable, lines)):
            # Names differ most at their ends.
            while _width(text, 0.38) > THUMBNAIL:
                text = f"..{text[3:]}"
            _write(canvas, text, x, y + THUMBNAIL + 14 * (line + 1), 0.38, 90 * line)
    return canvas


def count_sheet(
    counts: NDArray[np.intp], yaws: NDArray[np.intp], pitches: NDArray[np.intp]
) -> Pixels:
    """Counts (pitches, yaws) as shaded cells."""
    across, down, left, top = 46, 32, 56, 40
    canvas = _paper(left + across * len(yaws) + 12, top + down * len(pitches) + 50)
    _write(canvas, f"{counts.sum()} heads, by pitch (down) and yaw (across)", left, 26, 0.6)

    def centred(text: str, column: float, row: int, ink: int = 0) -> None:
        x = round(left + across * (column + 0.5) - _width(text, 0.4) / 2)
        _write(canvas, text, x, top + down * row + 20, 0.4, ink)

    for (row, column), count in np.ndenumerate(counts):
        share = np.sqrt(count / counts.max(initial=1))
        x, y = left + across * column, top + down * row
        canvas[y : y + down - 1, x : x + across - 1] = 243 + share * np.array([-243, -153, -93])
        centred(str(count or ""), column, row, 255 * int(share > 0.55))
    for column, yaw in enumerate(yaws):
        centred(str(yaw), column, len(pitches))
    for row, pitch in enumerate(pitches):
        centred(str(pitch), -1, row)
    return canvas
