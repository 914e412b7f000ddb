"""Merges several guesses at one head."""

import numpy as np

from headwise.angles import Floats
from headwise.boxes import areas, intersections


def merge(rows: Floats) -> tuple[Floats, Floats]:
    """One box and score for each head, from rows of x1, y1, x2, y2, score."""
    rows = rows[np.argsort(-rows[:, 4], kind="stable")]
    boxes, scores = [], []
    while len(rows):
        area, shared = areas(rows), intersections(rows[:1], rows)[0]
        overlap = shared / (area[0] + area - shared)
        boxes.append(np.average(rows[:, :4], axis=0, weights=(overlap > 0.5) * rows[:, 4] ** 2))
        scores.append(rows[0, 4])
        rows = rows[(overlap < 0.3) & (shared < 0.7 * np.minimum(area[0], area))]
    return np.reshape(boxes, (-1, 4)), np.array(scores)
