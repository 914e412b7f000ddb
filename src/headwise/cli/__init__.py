"""The `headwise` command. Each subcommand imports its machinery only when it runs."""

import os
import sys
import warnings
from typing import Annotated

import typer

from headwise import __version__
from headwise.cli import demo, evaluate, run, show, train
from headwise.cli.messages import complain
from headwise.errors import InputError

# Above any camera's photo; Pillow's own limit is below a 200-megapixel phone's.
MOST_PIXELS = 250_000_000

# Plain help, since loading Rich for it would triple the wait.
app = typer.Typer(
    rich_markup_mode=None,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (run.run, demo.demo, train.train, evaluate.evaluate, show.show):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"headwise {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Which way heads point, in photos and video."""
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = MOST_PIXELS
    warnings.filterwarnings("ignore", module="PIL")
    warnings.simplefilter("error", Image.DecompressionBombWarning)


def main(arguments: list[str] | None = None) -> None:
    """Run the command. Exits with 1 if a file failed, and 2 if the request was refused."""
    # Its idle threads spin, and take cores from the networks.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app(arguments, prog_name="headwise")
    except InputError as error:
        complain(str(error))
        sys.exit(2)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(1)
