"""Puri and Lall's two abstractions of a head: flat regions of colour, and strokes."""

import cv2
import numpy as np

from headwise.crops import Pixels

SIDE = 96
COLOUR_THRESHOLD = 24
EDGE_THRESHOLD = 120
# The count of regions can swing between two values for ever.
MOST_ROUNDS = 8
# A pixel's shade by the count of black pixels in its block, plus 5 if it is black itself.
_SHADES = np.resize(np.array([255, 255, 255, 127, 255, 0, 127, 0, 0, 0], np.uint8), 256)


def equalised_grey(image: Pixels) -> Pixels:
    """An RGB picture in grey, with a flat histogram."""
    return np.asarray(cv2.equalizeHist(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)))


def segments(image: Pixels, threshold: int = COLOUR_THRESHOLD) -> Pixels:
    """An RGB picture as regions of flat colour, segmented again until their number settles."""
    from headwise.pose.loops import grow_regions, smooth_regions

    picture = np.asarray(
        cv2.merge([cv2.equalizeHist(plane) for plane in cv2.split(image)]), np.uint8
    )
    previous = 0
    for _ in range(MOST_ROUNDS):
        labels, count = grow_regions(picture, threshold)
        smooth_regions(picture, labels)
        if count == previous:
            break
        previous = count
    return picture


def strokes(image: Pixels, threshold: int = EDGE_THRESHOLD) -> Pixels:
    """An RGB picture as a line drawing: grey, with black strokes on white."""
    grey = equalised_grey(image)
    across, down = (np.asarray(slope, np.int32) for slope in cv2.spatialGradient(grey))
    edges = across * across + down * down > threshold**2
    return np.asarray(cv2.erode(refine_edges(edges), np.ones((2, 2), np.uint8)))


def refine_edges(edges: np.ndarray) -> Pixels:
    """Edges in black; in each 2 by 2 block, a pixel unlike the other three becomes half grey."""
    height, width = edges.shape
    black = cv2.copyMakeBorder(
        edges.view(np.uint8), 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE
    )
    counts = black[::2, ::2] + black[::2, 1::2] + black[1::2, ::2] + black[1::2, 1::2]
    counts = counts.repeat(2, axis=1).repeat(2, axis=0)
    return np.asarray(cv2.LUT(counts + 5 * black, _SHADES), np.uint8)[:height, :width]
