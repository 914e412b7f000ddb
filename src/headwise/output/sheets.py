"""Lays small pictures out in a labelled grid."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from headwise.crops import Pixels

_CELL, _GAP, _LEFT, _TOP = 96, 4, 190, 22


def sheet(columns: Sequence[str], rows: Mapping[str, Sequence[Pixels]]) -> Pixels:
    """An RGB picture of named rows of grey or RGB pictures."""
    pitch = _CELL + _GAP
    canvas = np.full((_TOP + pitch * len(rows), _LEFT + pitch * len(columns), 3), 255, np.uint8)

    def write(text: str, x: int, y: int) -> None:
        cv2.putText(canvas, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.42, (0, 0, 0), 1, cv2.LINE_AA)

    for column, name in enumerate(columns):
        write(name, _LEFT + pitch * column, _TOP - 7)
    for row, (name, pictures) in enumerate(rows.items()):
        top = _TOP + pitch * row
        write(name, 6, top + _CELL // 2 + 4)
        for column, picture in enumerate(pictures):
            left = _LEFT + pitch * column
            large = cv2.resize(picture, (_CELL, _CELL), interpolation=cv2.INTER_NEAREST_EXACT)
            canvas[top : top + _CELL, left : left + _CELL] = np.atleast_3d(large)
    return canvas
