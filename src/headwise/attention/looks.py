"""Finds looks: spells in which a track faces a target."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headwise.angles import Floats, Indices, Mask
from headwise.attention.scene import Room, Scene, Target
from headwise.results import Results

type Columns = dict[str, NDArray[Any]]

# Times are rounded in results.
_SLACK = 1e-4


class Tracks:
    """The tracked heads of a result, one track after another and each in order of time."""

    def __init__(self, results: Results) -> None:
        (rows,) = np.nonzero(results.is_head & ~np.isnan(results["track"]))
        keys = (results["time"][rows], results["track"][rows], results.source[rows])
        heads = self.heads = results.rows(rows[np.lexsort(keys)])
        same = (np.diff(heads.source) == 0) & (np.diff(heads["track"]) == 0)
        self.first: Indices = np.flatnonzero(np.r_[True, ~same][: len(heads)])
        """Each track's first row."""
        self.owner: Indices = np.cumsum(np.r_[0, ~same])[: len(heads)]
        """Each row's track, counted from 0 over all sources."""
        usual, self.lengths = _timing(results)
        # A row holds until the next frame, which at a variable frame rate may be long.
        wait = np.where(same, np.diff(heads["time"]), np.inf)
        follows = np.r_[same & (np.diff(heads["frame"]) == 1), False][: len(heads)]
        wait = np.r_[wait, np.inf][: len(heads)]
        self.seconds: Floats = np.where(follows, wait, np.minimum(wait, usual[heads.source]))

    def __len__(self) -> int:
        return len(self.first)

    def total(self, rows: Mask) -> Floats:
        """Each track's seconds in these rows."""
        return np.bincount(self.owner, self.seconds * rows, len(self)).astype(float)


def _timing(results: Results) -> tuple[Floats, Floats]:
    """Each source's usual time between frames, and its length."""
    (rows,) = np.nonzero(~np.isnan(results["time"]))
    rows = rows[np.lexsort((results["time"][rows], results.source[rows]))]
    source, time, frame = results.source[rows], results["time"][rows], results["frame"][rows]
    usual, lengths = np.zeros((2, len(results.names)))
    np.maximum.at(lengths, source, time)
    steps, skips = np.diff(time), np.diff(frame)
    (moves,) = np.nonzero((np.diff(source) == 0) & (steps > 0))
    for some in np.split(moves, np.flatnonzero(np.diff(source[moves])) + 1) if len(moves) else ():
        # Frames that a live source dropped count; a long run of rows taken out does not.
        usual[source[some[0]]] = np.median(steps[some] / np.maximum(skips[some] / 10, 1))
    return usual, lengths + usual


class Facing(NamedTuple):
    """Which rows could face a target, which do, and of which it cannot be told."""

    present: Mask
    looking: Mask
    unsure: Mask


def facing(room: Room, target: Target) -> Facing:
    """Judge each row alone."""
    outside, spread = target.outside(room), room.heads["spread"]
    present = room.inside(target.region) if target.region else np.ones(len(outside), bool)
    vague = spread > room.scene.rules.most_spread
    unsure = np.isnan(outside) | (vague & (outside < spread))
    return Facing(present, present & (outside <= 0) & ~vague, present & unsure)


class Attention(NamedTuple):
    """One target's looks, and a value for each track."""

    track: Indices
    start: Floats
    end: Floats
    passed: Mask
    unknown: Floats


@dataclass(frozen=True, eq=False)
class Looks:
    """The looks in a result."""

    results: Results
    scene: Scene

    @cached_property
    def tracks(self) -> Tracks:
        """Its tracks."""
        return Tracks(self.results)

    @cached_property
    def targets(self) -> dict[str, Attention]:
        """What each target got."""
        room = Room(self.scene.settled(self.results), self.tracks.heads)
        return {name: self._attention(facing(room, t)) for name, t in self.scene.targets.items()}

    def _attention(self, judged: Facing) -> Attention:
        tracks, rules = self.tracks, self.scene.rules
        (rows,) = np.nonzero(judged.looking)
        owner, start = tracks.owner[rows], tracks.heads["time"][rows]
        end = start + tracks.seconds[rows]
        apart = (np.diff(owner) != 0) | (start[1:] - end[:-1] > rules.longest_gap + _SLACK)
        first = np.flatnonzero(np.r_[True, apart][: len(rows)])
        last = np.r_[first[1:], len(rows)][: len(first)] - 1
        long = np.add.reduceat(tracks.seconds[rows], first) >= rules.shortest - _SLACK
        first, last = first[long], last[long]
        edges = np.zeros(len(tracks.owner) + 1, int)
        edges[rows[first]] += 1
        edges[rows[last] + 1] -= 1
        in_look = edges.cumsum()[:-1] > 0
        passed = tracks.total(judged.present) >= max(rules.shortest - _SLACK, 1e-9)
        unknown = tracks.total(judged.unsure & ~in_look) * passed
        return Attention(owner[first], start[first], end[last], passed, unknown)

    def table(self) -> Columns:
        """A row for each look, by source and then by start."""
        got = self.targets.values()
        track, start, end = map(np.concatenate, list(zip(*got, strict=True))[:3])
        names = np.repeat(np.array(list(self.targets), object), [len(a.track) for a in got])
        heads = self.tracks.heads.rows(self.tracks.first[track])
        columns = {
            "source": heads["source"],
            "track": heads["track"].astype(int),
            "target": names,
            "start": start.round(3),
            "end": end.round(3),
            "seconds": (end.round(3) - start.round(3)).round(3),
        }
        order = np.lexsort((heads["track"], start, heads.source))
        return {name: values[order] for name, values in columns.items()}
