"""`headwise run`."""

import signal
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

import typer

from headwise.cli import options
from headwise.cli.messages import complain
from headwise.methods import FinderName


def run(
    sources: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="SOURCE",
            help="Photos, folders and video files. With --boxes, those it names by default.",
            readable=False,
            show_default=False,
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Write a .csv, .jsonl or .parquet file, not a table."),
    ] = None,
    annotate: Annotated[
        Path | None,
        typer.Option(
            help="Save a copy with boxes, arrows and a dial: a file, or a folder of them."
        ),
    ] = None,
    boxes: Annotated[
        Path | None,
        typer.Option(help="Use these boxes: a CSV of source,x1,y1,x2,y2 and, for video, frame."),
    ] = None,
    box_kind: Annotated[
        Literal["head", "face"] | None,
        typer.Option(help="What given boxes enclose; head by default."),
    ] = None,
    crops: options.Crops = False,
    model: Annotated[
        Path | None, typer.Option(help="A model from train, in place of the shipped network.")
    ] = None,
    finder: Annotated[
        FinderName, typer.Option(help="How heads are found; the last two need video.")
    ] = "network",
    plot: Annotated[
        Path | None, typer.Option(help="Plot one video's yaws over time, as a .png file.")
    ] = None,
    threads: Annotated[
        int | None, typer.Option(min=1, help="CPU threads; one a core, up to four, by default.")
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Say which way every head in photos and videos points."""
    import cv2

    from headwise.cli.progress import with_progress
    from headwise.runs import Run, Settings

    if threads:
        cv2.setNumThreads(threads)
    # Leave by the usual road, which finishes Parquet and video files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    job = Run(
        Settings(
            paths=sources or [],
            output=output,
            annotate=annotate,
            boxes=boxes,
            box_kind=box_kind,
            crops=crops,
            model=model,
            finder=finder,
            plot=plot,
            threads=threads,
            overwrite=overwrite,
        )
    )
    failed = False
    with closing(job.outcomes()) as outcomes:
        for _, outcome in with_progress(outcomes, job.sources):
            if isinstance(outcome, Exception):
                complain(str(outcome))
                failed = True
    raise typer.Exit(int(failed))
