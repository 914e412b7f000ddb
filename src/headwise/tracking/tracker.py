"""Numbers the heads in a video."""

import numpy as np
from numpy.typing import NDArray

from headwise.angles import Floats
from headwise.boxes import centres, sizes
from headwise.heads import NO_TRACK

# Seconds for which an unseen head keeps its number, and a faintly seen one is followed.
PATIENCE = 1.5
# How far a head may be from where it was expected: head sizes, and more for each second unseen.
REACH, REACH_PER_SECOND = 0.9, 2.5
# Seconds over which velocity is averaged.
MEMORY = 0.3
LARGEST_SIZE_CHANGE = 2.0

_TRACK = np.dtype(
    [
        ("number", np.int64),
        ("seen", float),
        ("confirmed", float),
        ("centre", float, 2),
        ("velocity", float, 2),
        ("size", float),
        ("watched", float),
    ]
)


class Tracker:
    """Pairs boxes with tracks by distance, since small boxes often do not overlap."""

    def __init__(self) -> None:
        self._tracks = np.zeros(0, _TRACK)
        self._next_number = 1
        self._last_time = 0.0

    def update(self, time: float, boxes: Floats, sure: NDArray[np.bool_]) -> NDArray[np.int64]:
        """A track number for each box.

        A box that is not `sure` may continue a track for a while; otherwise it gets `NO_TRACK`.
        """
        # Measured to the previous frame, so that a time lapse does not lose every track.
        tracks = self._tracks[self._last_time - self._tracks["seen"] <= PATIENCE]
        self._last_time = time
        centre, size = centres(boxes), sizes(boxes)
        costs = _costs(tracks, time, centre, size)
        numbers = np.full(len(boxes), NO_TRACK, np.int64)
        # Otherwise one lucky score would make a post or a bowl a head for ever.
        trusted = (time - tracks["confirmed"] <= PATIENCE)[:, None]
        for allowed in (sure, ~sure & trusted):
            old, new = _pair(np.where(allowed, costs, np.inf))
            costs[old] = np.inf
            numbers[new] = tracks["number"][old]
            tracks[old] = _moved(tracks[old], time, centre[new], size[new])
            tracks["confirmed"][old[sure[new]]] = time
        fresh = sure & (numbers == NO_TRACK)
        born = np.zeros(fresh.sum(), _TRACK)
        numbers[fresh] = born["number"] = self._next_number + np.arange(len(born))
        born["seen"] = born["confirmed"] = time
        born["centre"], born["size"] = centre[fresh], size[fresh]
        self._next_number += len(born)
        self._tracks = np.concatenate([tracks, born]) if len(born) else tracks
        return numbers


def _costs(tracks: NDArray[np.void], time: float, centre: Floats, size: Floats) -> Floats:
    """The cost of each track continuing as each box; infinite where it cannot."""
    unseen = np.clip(time - tracks["seen"], 0, PATIENCE)[:, None]
    expected = tracks["centre"] + tracks["velocity"] * unseen
    distance = np.linalg.norm(expected[:, None] - centre, axis=2) / tracks["size"][:, None]
    change = np.abs(np.log(size / tracks["size"][:, None]))
    # A new track's velocity is unknown, so it may have gone further.
    haste = np.where(tracks["watched"] > 0, 1, 3)[:, None]
    reach = REACH + haste * REACH_PER_SECOND * np.minimum(unseen, 1 / haste)
    possible = (distance < reach) & (change < np.log(LARGEST_SIZE_CHANGE))
    return np.where(possible, distance + change + unseen, np.inf)


def _pair(costs: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    from scipy.optimize import linear_sum_assignment

    possible = np.isfinite(costs)
    # Leaving a pair unmade costs a little more than the worst pair, not so much more that a row
    # of good pairs is shifted along to make one more.
    old, new = linear_sum_assignment(np.where(possible, costs, costs[possible].max(initial=0) + 1))
    return old[possible[old, new]], new[possible[old, new]]


def _moved(tracks: NDArray[np.void], time: float, centre: Floats, size: Floats) -> NDArray[np.void]:
    elapsed = np.maximum(time - tracks["seen"], 1e-3)
    tracks["watched"] += elapsed
    share = (elapsed / np.minimum(tracks["watched"], elapsed + MEMORY))[:, None]
    velocity = (centre - tracks["centre"]) / elapsed[:, None]
    tracks["velocity"] += share * (velocity - tracks["velocity"])
    tracks["seen"], tracks["centre"], tracks["size"] = time, centre, (size + tracks["size"]) / 2
    return tracks
