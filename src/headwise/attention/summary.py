"""Counts who passed and who looked: overall, by source and by interval."""

import numpy as np

from headwise.angles import Floats, Indices
from headwise.attention.looks import Attention, Columns, Looks
from headwise.errors import InputError

_INTERVALS = (60, 600, 3600)
_MOST_INTERVALS = 100_000


def summarise(looks: Looks, interval: float | None = None) -> Columns:
    """A track counts where it first appears, so that the intervals add up to the whole."""
    tracks, names = looks.tracks, np.array(looks.results.names, object)
    (videos,) = np.nonzero(tracks.lengths)
    lengths = tracks.lengths[videos]
    longest = float(lengths.max(initial=0))
    if interval is None:
        interval = next((n for n in _INTERVALS if longest <= 24 * n), _INTERVALS[-1])
    if not interval > longest / _MOST_INTERVALS:
        least = longest / _MOST_INTERVALS
        raise InputError(f"interval is {interval:g}; expected more than {least:.2g} seconds")
    interval = min(interval, max(longest, 1e-3))
    counts = np.ceil(lengths / interval - 1e-4).astype(int).clip(1)
    offsets, first = np.cumsum(counts) - counts, tracks.heads.rows(tracks.first)
    video = np.searchsorted(videos, first.source).clip(max=max(len(videos) - 1, 0))
    slot = offsets[video] + np.minimum(first["time"] // interval, counts[video] - 1).astype(int)
    starts = (np.arange(counts.sum()) - offsets.repeat(counts)) * float(interval)
    ends = np.minimum(starts + interval, lengths.repeat(counts))
    unknown = np.full(1, np.nan)
    scopes = {
        "overall": (0 * video, np.array([None]), unknown, unknown),
        "source": (video, names[videos], 0 * lengths, lengths),
        "interval": (slot, names[videos].repeat(counts), starts, ends),
    }
    if len(videos) == 1:
        del scopes["source"]
    parts = [
        {
            "scope": np.full(len(sources), scope, object),
            "source": sources,
            "start": start.round(3),
            "end": end.round(3),
            "target": np.full(len(sources), target, object),
            **_figures(attention, group, len(sources)),
        }
        for scope, (group, sources, start, end) in scopes.items()
        for target, attention in looks.targets.items()
    ]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _figures(attention: Attention, group: Indices, groups: int) -> Columns:
    dwell = np.bincount(attention.track, attention.end - attention.start, len(group)).astype(float)
    return {
        "passed": np.bincount(group[attention.passed], minlength=groups),
        "looked": np.bincount(group[dwell > 0], minlength=groups),
        "looks": np.bincount(group[attention.track], minlength=groups),
        "median_dwell": _medians(dwell[dwell > 0], group[dwell > 0], groups).round(3),
        "unknown_seconds": np.bincount(group, attention.unknown, groups).astype(float).round(3),
    }


def _medians(values: Floats, group: Indices, groups: int) -> Floats:
    counts = np.bincount(group, minlength=groups)
    ordered, first = np.r_[values[np.lexsort((values, group))], np.nan], counts.cumsum() - counts
    middles = ordered[first + (counts - 1) // 2] + ordered[first + counts // 2]
    return np.where(counts, middles / 2, np.nan)
