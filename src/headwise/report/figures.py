"""The geometry of the report's figures. Each is binned, so its size does not grow with the rows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headwise.angles import Indices, angles_to_facing, facing_to_picture
from headwise.attention.looks import Looks
from headwise.boxes import centres
from headwise.results import Results

BINS = 480
ROW = 16
MAP_WIDTH, MAP_CELL = 960, 30
SIDES = ("toward the camera", "right", "away", "left", "unsure")


class Cell(NamedTuple):
    """A square of the map."""

    x: float
    y: float
    weight: float
    """From 0 to 1: how often heads were here."""
    arrow: tuple[float, float]
    away: bool
    target: int
    """The target most faced from here; -1 for none."""


def petals(yaws: NDArray[np.intp], counts: NDArray[np.intp]) -> list[tuple[str, float, int]]:
    """A rose seen from above, the camera below: each petal's outline, yaw and count."""
    half, radii = 180 / len(yaws), 100 * np.sqrt(counts / counts.max(initial=1))
    found = []
    for yaw, radius, count in zip(yaws.tolist(), radii, counts.tolist(), strict=True):
        (x1, y1), (x2, y2) = radius * angles_to_facing([yaw - half, yaw + half], 0)[:, ::2]
        arc = f"A{radius:.1f} {radius:.1f} 0 0 0 {x2:.1f} {y2:.1f}"
        found.append((f"M0 0L{x1:.1f} {y1:.1f}{arc}z", yaw, count))
    return found


def direction_strips(looks: Looks, chosen: Indices, length: float) -> list[str]:
    """For each of `SIDES`, a path through the times when each chosen track mostly faced it."""
    heads, place = looks.tracks.heads, _places(looks, chosen)[looks.tracks.owner]
    (rows,) = np.nonzero(place >= 0)
    sure = ~(heads["spread"][rows] > looks.scene.rules.most_spread) & ~np.isnan(heads["yaw"][rows])
    side = np.where(sure, np.rint(np.nan_to_num(heads["yaw"][rows]) / 90) % 4, 4).astype(int)
    start = heads["time"][rows]
    spans = (place[rows], start, start + looks.tracks.seconds[rows])
    votes = np.array(
        [_cover(len(chosen), length, *(a[side == s] for a in spans)) for s in range(len(SIDES))]
    )
    winner = np.where(votes.any(axis=0), votes.argmax(axis=0), -1)
    return [_strokes(winner == s, ROW / 2) for s in range(len(SIDES))]


def look_strips(looks: Looks, chosen: Indices, length: float) -> list[str]:
    """For each target, a path through each chosen track's looks at it."""
    places, paths = _places(looks, chosen), []
    for got in looks.targets.values():
        spans = (a[places[got.track] >= 0] for a in (places[got.track], got.start, got.end))
        paths.append(_strokes(_cover(len(chosen), length, *spans) > 0, ROW / 2))
    return paths


def _places(looks: Looks, chosen: Indices) -> Indices:
    places = np.full(len(looks.tracks), -1)
    places[chosen] = np.arange(len(chosen))
    return places


def _cover(lines: int, length: float, *spans: np.ndarray) -> NDArray[np.intp]:
    """How many spans, each a line, a start and an end, cover each bin of each line."""
    line, start, end = spans
    first = (start / length * BINS).astype(int).clip(0, BINS - 1)
    last = (end / length * BINS).astype(int).clip(first + 1, BINS)
    begun, ended = (
        np.bincount(line * (BINS + 1) + a, None, lines * (BINS + 1)) for a in (first, last)
    )
    return (begun - ended).reshape(lines, -1).cumsum(axis=1)[:, :-1]


def _strokes(filled: NDArray[np.bool_], offset: float) -> str:
    line, edge = np.nonzero(np.diff(filled, prepend=False, append=False))
    runs = zip(line[::2].tolist(), edge[::2].tolist(), edge[1::2].tolist(), strict=True)
    return "".join(f"M{start} {ROW * y + offset:g}H{end}" for y, start, end in runs)


def map_cells(heads: Results, faced: NDArray[np.bool_], height: float) -> list[Cell]:
    """Where heads were and their mean direction; `faced` (targets, heads) says what they faced."""
    shape = np.array([MAP_WIDTH // MAP_CELL, max(round(height / MAP_CELL), 1)])
    column, row = (centres(heads.boxes) / heads.picture * shape).astype(int).clip(0, shape - 1).T
    cells, cell, counts = np.unique(
        row * shape[0] + column, return_inverse=True, return_counts=True
    )
    facing = np.nan_to_num(angles_to_facing(heads["yaw"], np.nan_to_num(heads["pitch"])))
    mean = np.transpose([np.bincount(cell, axis) / counts for axis in facing.T])
    # A target colours a cell if it was faced for a fifth of the time there.
    votes = np.array([0.2 * counts, *(np.bincount(cell, rows) for rows in faced)])
    middles = (np.c_[cells % shape[0], cells // shape[0]] + 0.5) * (MAP_WIDTH, height) / shape
    arrows = (0.8 * MAP_CELL * facing_to_picture(mean)).round(1)
    return [
        Cell(x, y, round(weight, 2), tuple(arrow), away, target - 1)
        for (x, y), weight, arrow, away, target in zip(
            middles.round(1).tolist(),
            np.sqrt(counts / counts.max()).tolist(),
            arrows.tolist(),
            (mean[:, 2] < 0).tolist(),
            votes.argmax(axis=0).tolist(),
            strict=True,
        )
    ]


def ticks(length: float) -> list[tuple[float, str]]:
    """Round times, as shares of the length and as text."""
    steps = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400)
    step = next((s for s in steps if length <= 9 * s), length / 8)
    return [(time / length, clock(time)) for time in np.arange(0, 0.97 * length, step).tolist()]


def clock(seconds: float) -> str:
    """A time for people.

    >>> clock(75), clock(3723)
    ('1:15', '1:02:03')
    """
    minutes, rest = divmod(round(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes > 59 else f"{minutes}:{rest:02}"
    )
