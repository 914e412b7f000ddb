"""Wu and Toyama's features, as Brown and Tian set them: a Gaussian and three Gabor templates."""

from functools import cache

import cv2
import numpy as np

from headwise.angles import Floats
from headwise.crops import Pixels

# Cycles a pixel, and the envelope's deviation. The paper prints 0.0125 for the last frequency.
TEMPLATES = ((0.5, 1), (0.25, 2), (0.125, 4))


def window(size: int) -> int:
    """The templates' width for a head of `size` pixels."""
    return 3 if size <= 8 else 5 if size <= 12 else 7 if size <= 16 else 11


@cache
def _kernels(width: int) -> list[Floats]:
    """Each template summed over four orientations, which makes it nearly rotation-invariant."""
    kernels = []
    for frequency, scale in TEMPLATES:
        turns = np.radians([0, 45, 90, 135])
        kernel = np.sum(
            [cv2.getGaborKernel((width, width), scale, t, 1 / frequency, 1, 0) for t in turns],
            axis=0,
        )
        kernels.append((kernel - kernel.mean()) / abs(kernel).sum())
    return [kernel.astype(np.float32) for kernel in kernels]


def gabor_features(greys: Pixels) -> Floats:
    """Four feature images for each grey head: (n, size, size) to (n, 4, size, size)."""
    count, size, _ = greys.shape
    pad = window(size) // 2
    # The heads are filtered as one tall picture, each with its own border.
    padded = (
        np.pad(greys, ((0, 0), (pad, pad), (0, 0)), "edge").reshape(-1, size).astype(np.float32)
    )
    edge = cv2.BORDER_REPLICATE
    planes = [cv2.GaussianBlur(padded, (3, 3), 0, borderType=edge)]
    planes += [cv2.filter2D(padded, -1, k, borderType=edge) for k in _kernels(window(size))]
    return np.stack([plane.reshape(count, -1, size)[:, pad:-pad] for plane in planes], axis=1)
