"""Geometry of boxes: arrays (n, 4) of x1, y1, x2, y2, measured from the picture's top left edge."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from headwise.angles import Floats
from headwise.errors import InputError

BoxKind = Literal["head", "face"]
BOX_KINDS: tuple[BoxKind, ...] = ("head", "face")

HEAD_PER_FACE = 1.25
FARTHEST = 1e6
# In profile, the middle of the head is this many head sizes behind the middle of the face.
_SKULL_LAG = 0.16

# The chin stays where it is, and the box grows round the hair.
_GROWTH = np.array([[1, 0, -1, 0], [0, 2, 0, 0], [-1, 0, 1, 0], [0, -2, 0, 0]]) / 2
_FACE_TO_HEAD = np.eye(4) + (HEAD_PER_FACE - 1) * _GROWTH


def checked_boxes(boxes: ArrayLike) -> Floats:
    """A caller's boxes as a new array (n, 4), or an error that says what is wrong with them."""
    try:
        array = np.array(boxes, float, ndmin=2)
    except TypeError, ValueError:
        raise InputError("boxes must be numbers, in rows of x1, y1, x2, y2") from None
    if array.size == 0:
        return array.reshape(0, 4)
    if array.shape[1:] != (4,):
        raise InputError(f"boxes have shape {np.shape(boxes)}; expected (n, 4): x1, y1, x2, y2")
    for number, box in enumerate(array.tolist()):
        if fault := box_fault(*box):
            raise InputError(f"box {number} {fault}")
    return array


def box_fault(x1: float, y1: float, x2: float, y2: float) -> str:
    """What is wrong with a box; empty if nothing is."""
    if -FARTHEST < x1 < x2 < FARTHEST and -FARTHEST < y1 < y2 < FARTHEST:
        return ""
    return (
        f"is ({x1:g}, {y1:g}, {x2:g}, {y2:g}); "
        f"expected x1 < x2 and y1 < y2, all within {FARTHEST:,.0f} pixels of the picture"
    )


def centres(boxes: Floats) -> Floats:
    """The middle of each box, shape (n, 2)."""
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def sizes(boxes: Floats) -> Floats:
    """The longer side of each box."""
    return np.maximum(boxes[..., 2] - boxes[..., 0], boxes[..., 3] - boxes[..., 1])


def areas(boxes: Floats) -> Floats:
    """The area of each box."""
    return (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])


def boxes_around(middles: Floats, sides: Floats) -> Floats:
    """Boxes from their middles and their widths and heights."""
    return np.concatenate([middles - sides / 2, middles + sides / 2], axis=-1)


def mirror_boxes(boxes: Floats, width: int) -> Floats:
    """Boxes as they lie when a picture of this width is mirrored left to right."""
    return boxes[..., [2, 1, 0, 3]] * np.array([-1, 1, -1, 1]) + (width, 0) * 2


def face_to_head(boxes: Floats) -> Floats:
    """Head boxes from face boxes.

    >>> face_to_head(np.array([10.0, 20, 50, 60])).tolist()
    [5.0, 10.0, 55.0, 60.0]
    """
    return boxes @ _FACE_TO_HEAD


def as_heads(boxes: Floats, kind: BoxKind) -> Floats:
    """Head boxes from boxes of either kind."""
    return face_to_head(boxes) if kind == "face" else boxes


def skull_of_face(face: Floats, facing: Floats) -> Floats:
    """The head box for a face box of known facing direction: the skull lies behind the face."""
    size, across = HEAD_PER_FACE * sizes(face), facing[0]
    middle = centres(face_to_head(face)) - (_SKULL_LAG * size * across, 0)
    return boxes_around(middle, size * np.array([0.78 + 0.17 * abs(across), 1]))


def face_of_skull(head: Floats, facing: Floats) -> Floats:
    """The face box for a head box of known facing direction."""
    size = sizes(head)
    height = size / HEAD_PER_FACE
    middle = centres(head) + (_SKULL_LAG * size * facing[0], (size - height) / 2)
    return boxes_around(middle, height * np.array([0.76, 1]))


def intersections(a: Floats, b: Floats) -> Floats:
    """The area shared by each pair, shape (len(a), len(b))."""
    width = np.minimum(a[:, None, 2], b[:, 2]) - np.maximum(a[:, None, 0], b[:, 0])
    height = np.minimum(a[:, None, 3], b[:, 3]) - np.maximum(a[:, None, 1], b[:, 1])
    return np.asarray(np.maximum(width, 0) * np.maximum(height, 0))


def shares_inside(inner: Floats, outer: Floats) -> Floats:
    """The share of each inner box that lies in each outer one, shape (len(inner), len(outer))."""
    return intersections(inner, outer) / areas(inner)[:, None]


def overlaps(a: Floats, b: Floats) -> Floats:
    """Intersection over union for each pair, shape (len(a), len(b))."""
    shared = intersections(a, b)
    return shared / (areas(a)[:, None] + areas(b) - shared)
