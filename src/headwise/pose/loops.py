"""The pixel loops that cannot be vectorised. Numba is slow to import, so this is loaded on use."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from headwise.angles import Floats
from headwise.crops import Pixels

_ONES = 1 << 32 | 1 << 16 | 1
_TOPS = _ONES << 14
_TAKEN = 4096


@njit(inline="always")
def _joins(free: NDArray[np.int64], at: int, rise: int, fall: int) -> bool:
    """A channel's top bit survives both sums only if it is within the threshold of the seed's."""
    colour = free[np.uint64(at)]
    return (rise + colour) & (fall - colour) & _TOPS == _TOPS


@njit(cache=True, nogil=True)
def grow_regions(image: Pixels, threshold: int) -> tuple[NDArray[np.int32], int]:
    """Paint each region of the picture its mean colour, in place; gives the labels and their count.

    Seeds are planted in reading order. A region takes every side neighbour whose channels are all
    within `threshold` of its seed's.
    """
    height, width, _ = image.shape
    stride = width + 2
    # Each pixel is one number, 16 bits a channel, so that one test compares all three. A border
    # of taken pixels saves checking for the picture's edge.
    free = np.full((height + 2) * stride, _TAKEN, np.int64)
    for y in range(height):
        for x in range(width):
            r, g, b = np.int64(image[y, x, 0]), np.int64(image[y, x, 1]), np.int64(image[y, x, 2])
            free[(y + 1) * stride + x + 1] = r << 32 | g << 16 | b
    regions = np.empty(len(free), np.int32)
    # Not recursion, which would overflow the stack on a large flat picture. A pixel waits here at
    # most twice: from above and from below.
    waiting = np.empty(2 * len(free), np.uint32)
    means, count = np.empty((height * width, 3), np.uint8), 0
    for seed in range(len(free)):
        if free[seed] == _TAKEN:
            continue
        rise, fall = _TOPS + threshold * _ONES - free[seed], _TOPS + threshold * _ONES + free[seed]
        waiting[0], left, size, reds, greens, blues = seed, 1, 0, 0, 0, 0
        while left:
            left -= 1
            at = int(waiting[left])
            if free[at] == _TAKEN:
                continue
            # Take the whole run of the row, noting where runs start above and below it.
            while _joins(free, at - 1, rise, fall):
                at -= 1
            above = below = False
            while _joins(free, at, rise, fall):
                here = np.uint64(at)
                colour, free[here], regions[here] = free[here], _TAKEN, count
                size, reds = size + 1, reds + (colour >> 32)
                greens, blues = greens + (colour >> 16 & 255), blues + (colour & 255)
                up, down = (
                    _joins(free, at - stride, rise, fall),
                    _joins(free, at + stride, rise, fall),
                )
                if up and not above:
                    waiting[left], left = at - stride, left + 1
                if down and not below:
                    waiting[left], left = at + stride, left + 1
                at, above, below = at + 1, up, down
        means[count, 0], means[count, 1], means[count, 2] = (
            reds // size,
            greens // size,
            blues // size,
        )
        count += 1
    labels = regions.reshape(height + 2, stride)[1:-1, 1:-1]
    for y in range(height):
        row, numbers = image[y], labels[y]
        for x in range(width):
            number = np.uint32(numbers[x])
            row[x, 0], row[x, 1], row[x, 2] = means[number, 0], means[number, 1], means[number, 2]
    return labels, count


@njit(cache=True, nogil=True)
def smooth_regions(image: Pixels, labels: NDArray[np.int32]) -> None:
    """In each 2 by 2 block where three pixels share a region, move the fourth halfway to them."""
    for y in range(0, labels.shape[0] - 1, 2):
        for x in range(0, labels.shape[1] - 1, 2):
            a, b, c, d = labels[y, x], labels[y, x + 1], labels[y + 1, x], labels[y + 1, x + 1]
            if a == b and c != d and (c == a or d == a):
                row, column = 1, int(c == a)
            elif c == d and a != b and (a == c or b == c):
                row, column = 0, int(a == c)
            else:
                continue
            for channel in range(3):
                others = np.int64(image[y + 1 - row, x, channel])
                image[y + row, x + column, channel] = (
                    image[y + row, x + column, channel] + others
                ) // 2


@njit(cache=True, nogil=True, fastmath=True)
def capped_deviations(features: Floats, means: Floats, cap: float) -> Floats:
    """For each row of features and each row of means, the sum of absolute errors, each capped."""
    sums, limit = np.empty((len(features), len(means))), np.float32(cap)
    for i in range(len(features)):
        for j in range(len(means)):
            total = np.float32(0)
            for k in range(features.shape[1]):
                total += min(abs(features[i, k] - means[j, k]), limit)
            sums[i, j] = total
    return sums
