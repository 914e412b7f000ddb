"""`headwise run`."""

import signal
import sys
import warnings
from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

import typer

from headwise.cli.messages import complain

# Above any camera's photo; Pillow's own limit is below a 200-megapixel phone's.
MOST_PIXELS = 250_000_000


def run(
    sources: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="SOURCE...",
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
    crops: Annotated[
        bool, typer.Option("--crops", help="Each picture is one head, already cut out.")
    ] = False,
    model: Annotated[Path | None, typer.Option(help="Use this pose network.")] = None,
    threads: Annotated[
        int | None, typer.Option(min=1, help="CPU threads; one a core, up to four, by default.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace outputs that exist.")
    ] = False,
) -> None:
    """Say which way every head in photos and videos points."""
    from PIL import Image

    from headwise.cli.progress import with_progress
    from headwise.runs import Run, Settings

    Image.MAX_IMAGE_PIXELS = MOST_PIXELS
    warnings.filterwarnings("ignore", module="PIL")
    warnings.simplefilter("error", Image.DecompressionBombWarning)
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
