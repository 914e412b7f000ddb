"""Puri and Lall's Tables 1 to 3."""

from collections.abc import Iterator

import numpy as np

from headwise.angles import Mask
from headwise.evaluation.bench import Bench
from headwise.evaluation.scores import Scores, mean
from headwise.evaluation.tables import Table

_RANGES = [(low, low + 15) for low in range(0, 90, 15)]
_COLUMNS = [*(f"{low}-{high}" for low, high in _RANGES), "all"]
# They add this to each error, for the width of the window.
_ALLOWANCE = 3.75


def tables(bench: Bench) -> Iterator[Table]:
    """Pan windows, tilt given the window, and mean errors."""
    level = bench.only([not abs(e.pitch) > 30 for e in bench.examples], "heads tilted 30° or less")
    pan = {name: level.score(contender) for name, contender in bench.contenders.items()}
    rows = {name: _by_range(scores, scores.right()) for name, scores in pan.items()}
    title = f"Table 1: right pan, % by pan; tilt within 30° ({level.describe()})"
    yield Table(title, _COLUMNS, rows, axis="pan, degrees")

    tilted = bench.only([0 < abs(e.pitch) <= 60 for e in bench.examples], "tilted heads")
    # They learn one upward and one downward tilt: 30°, or here the nearest to it.
    tilts = np.abs([example.pitch for example in tilted.examples])
    learnt = tilts == tilts[abs(tilts - 30).argmin()]
    rows = {}
    for name, contender in bench.contenders.items():
        scores = tilted.score(contender, learn_from=learnt)
        rows[name] = _by_range(scores, scores.answers.pitch * scores.pitch > 0)
    title = f"Table 2: up told from down, % by pan; tilt up to 60° ({tilted.describe()})"
    yield Table(title, _COLUMNS, rows, axis="pan, degrees")

    wide = bench.only([abs(e.pitch) <= 60 for e in bench.examples], "heads with a pitch")
    rows = {}
    for name, contender in bench.contenders.items():
        scores = wide.score(contender)
        theirs = mean(scores.beyond_window()) + _ALLOWANCE if scores.windowed else np.nan
        rows[name] = [theirs, mean(scores.yaw_error()), mean(scores.pitch_error())]
    title = f"Table 3: mean error, degrees; tilt within 60° ({wide.describe()})"
    yield Table(title, ["pan, their way", "pan", "tilt"], rows)


def _by_range(scores: Scores, right: Mask) -> list[float]:
    """A pose on the border of two ranges counts in both, and once in the last column."""
    pan = abs(scores.yaw)
    parts = [right[(pan >= low) & (pan <= high)] for low, high in _RANGES]
    return [100 * mean(part) for part in (*parts, right)]
