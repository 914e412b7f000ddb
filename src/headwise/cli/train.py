"""`headwise train`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from headwise.cli import options
from headwise.methods import Method, Recipe


def train(
    manifest: options.Manifest,
    method: Annotated[Method, typer.Option(help="One of the papers' methods.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")],
    size: options.Size = 32,
    crops: options.Crops = False,
    error: options.Error = "absolute",
    grabcut: options.GrabCut = False,
    where: options.Where = None,
    max_tilt: options.MaxTilt = None,
    step: options.Step = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Train a small model on your own labelled heads."""
    from headwise.output.targets import check_targets
    from headwise.pose.model_files import save_model
    from headwise.training.labels import read_labels
    from headwise.training.loading import Selection, load_examples
    from headwise.training.trainer import Trainer

    recipe, labels = Recipe(method, size, error, grabcut), read_labels(manifest)
    check_targets([output], [manifest, *(label.source for label in labels)], overwrite)
    selection = Selection(crops=crops, where=where or (), max_tilt=max_tilt, step=step)
    examples = load_examples(labels, selection)
    model = Trainer(recipe, examples).fit()
    output.parent.mkdir(parents=True, exist_ok=True)
    save_model(model, output)
    print(
        f"Saved {output}: {method}, {len(model.grid.poses)} poses from {len(examples)} heads. "
        f"In cross-validation, 9 answers in 10 were within {model.spread:.0f} degrees.",
        file=sys.stderr,
    )
