"""Splits examples for cross-validation."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from headwise.training.examples import Example


def folds_by_person(examples: Sequence[Example], count: int) -> NDArray[np.intp]:
    """A fold number for each example: the people are dealt out in turn, in order of appearance."""
    order: dict[str, int] = {}
    return np.array([order.setdefault(e.person, len(order)) % count for e in examples])


def folds_by_picture(examples: Sequence[Example], count: int) -> NDArray[np.intp]:
    """A fold number for each example: each pose's pictures are shuffled, then dealt out in turn."""
    shuffle = np.random.default_rng(0).permutation(len(examples))
    pitch, yaw = np.nan_to_num([(example.pitch, example.yaw) for example in examples]).T
    order = np.lexsort((shuffle, pitch, yaw))
    return np.argsort(order) % count
