"""Plots, drawn with Matplotlib."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from headwise.errors import require_extra
from headwise.files import replacing
from headwise.heads import Frame
from headwise.output.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

type Rows = Mapping[str, Sequence[float]]

_MOST_LINES = 10


def require_plots() -> None:
    """Stop before the work, not after it, if nothing could be plotted."""
    require_extra("matplotlib", "plots", "Plotting")


@contextmanager
def chart(path: Path, title: str, size: tuple[float, float] = (7.5, 4.2)) -> Iterator[Axes]:
    """Axes to draw on, saved with their legend on the way out."""
    require_plots()
    import matplotlib
    from matplotlib.figure import Figure

    # Names are the user's text, not formulas.
    with matplotlib.rc_context({"text.parse_math": False}):
        figure = Figure(size, 110, layout="constrained")
        axes = figure.subplots()
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_title(textwrap.fill(printable(title), 80), fontsize=10, loc="left")
        yield axes
        if axes.get_legend_handles_labels()[0]:
            axes.legend(frameon=False, fontsize=9, loc="upper left", bbox_to_anchor=(1, 1))
        with replacing(path) as draft:
            figure.savefig(draft)


def line_chart(path: Path, title: str, axis: str, columns: Sequence[str], rows: Rows) -> None:
    """A line for each row."""
    with chart(path, title) as axes:
        for name, row in rows.items():
            axes.plot(columns, row, marker="o", markersize=4, label=name)
        axes.set_xlabel(axis)
        axes.grid(axis="y", alpha=0.3)


def heat_map(path: Path, title: str, columns: Sequence[str], rows: Rows) -> None:
    """Counts, shaded."""
    counts = np.array(list(rows.values()))
    with chart(path, title, (2.5 + 0.42 * len(columns), 1.6 + 0.38 * len(rows))) as axes:
        axes.imshow(counts, cmap="Blues", aspect="auto")
        axes.set_xticks(range(len(columns)), columns, fontsize=8)
        axes.set_yticks(range(len(rows)), list(rows), fontsize=8)
        for y, x in np.argwhere(counts):
            ink = "white" if counts[y, x] > counts.max() / 2 else "black"
            axes.text(x, y, f"{counts[y, x]:.0f}", ha="center", va="center", fontsize=8, color=ink)


class YawTimeline:
    """Collects each track's yaw, and plots the longest tracks over time."""

    def __init__(self) -> None:
        self._tracks: dict[tuple[str, int], list[tuple[float, ...]]] = defaultdict(list)

    def add(self, frame: Frame, name: str = "") -> None:
        """Note a frame's heads; `name` tells apart the runs that share a plot."""
        heads = frame.heads
        for track, *yaws in zip(heads.track, heads.yaw, heads.yaw_low, heads.yaw_high, strict=True):
            self._tracks[name, track].append((frame.index, frame.time, *yaws))

    def save(self, path: Path, title: str) -> None:
        """Draw each track as a line in a band, the band being its window."""
        longest = sorted(self._tracks, key=lambda key: -len(self._tracks[key]))[:_MOST_LINES]
        if len(self._tracks) > _MOST_LINES:
            title += f" (the {_MOST_LINES} longest of {len(self._tracks)} tracks)"
        with chart(path, title) as axes:
            for name, track in sorted(longest):
                points = np.array(self._tracks[name, track])
                # No line across a gap, nor where yaw passes from 180 to -180.
                breaks = (np.diff(points[:, 0]) > 1) | (abs(np.diff(points[:, 2])) > 180)
                _, time, yaw, low, high = np.insert(points, np.flatnonzero(breaks) + 1, np.nan, 0).T
                (line,) = axes.plot(
                    time, yaw, ".-", markersize=3, label=f"{name} track {track}".strip()
                )
                axes.fill_between(time, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
            axes.set(
                xlabel="seconds",
                ylabel="yaw, degrees",
                ylim=(-180, 180),
                yticks=range(-180, 181, 45),
            )
            axes.grid(axis="y", alpha=0.3)
