"""A progress bar over the sources of a run."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from headwise.batch import Outcome
from headwise.errors import UnreadableError
from headwise.heads import Frame
from headwise.media.sources import is_video
from headwise.output.text import printable


def with_progress(
    outcomes: Iterator[tuple[Path, Outcome]], sources: list[Path]
) -> Iterator[tuple[Path, Outcome]]:
    """Pass the outcomes on, showing a bar if standard error is a terminal."""
    if not sys.stderr.isatty() or (len(sources) == 1 and not is_video(sources[0])):
        yield from outcomes
        return
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        # Rich would otherwise send a piped table to the terminal.
        redirect_stdout=sys.stdout.isatty(),
    )
    task = bar.add_task("", total=len(sources))
    current, done, seconds = None, -1, 0.0
    with bar:
        for source, outcome in outcomes:
            if source != current:
                current, done, seconds = source, done + 1, _seconds(source)
            share = min(outcome.time / seconds, 1) if seconds and isinstance(outcome, Frame) else 1
            bar.update(task, completed=done + share, description=printable(source.name[-40:]))
            yield source, outcome


def _seconds(source: Path) -> float:
    if is_video(source):
        from headwise.media.videos import video_seconds

        with suppress(UnreadableError):
            return video_seconds(source)
    return 0
