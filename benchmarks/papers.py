"""The papers' methods: how fast they run and train, and what their open choices are worth."""

import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.sets import portraits
from headwise import Estimator
from headwise.evaluation.bench import Bench
from headwise.evaluation.scores import mean
from headwise.evaluation.tables import Table
from headwise.methods import METHODS, Recipe
from headwise.pose import abstraction
from headwise.pose.features import head_crops
from headwise.training import fitting
from headwise.training.examples import Example
from headwise.training.loading import Selection, load_examples
from headwise.training.trainer import Trainer


def _pointing(data: Path, most_tilt: float) -> list[Example]:
    return load_examples(portraits(data / "pointing04", most_tilt), Selection())


def _rate(work: Callable[[], object], count: int) -> float:
    work()
    return count / float(
        np.median(timeit.repeat(work, timer=time.process_time, number=1, repeat=15))
    )


def speeds(_: Estimator, data: Path) -> Iterator[Table]:
    """Pictures or heads a second on one thread, the models being of 13 poses."""
    examples = _pointing(data, 0)
    crops = [head_crops(Recipe("hybrid"), e.image, e.box[None], e.kind)[0] for e in examples]
    both = _rate(
        lambda: [(abstraction.segments(c), abstraction.strokes(c)) for c in crops], len(crops)
    )
    rows = {"both abstractions of a 96×96 picture": [both, np.nan]}
    # The size of the heads in Brown and Tian's video.
    head = examples[0].at_size(30)
    for method in METHODS:
        estimator = Estimator(threads=1, model=Trainer(Recipe(method), examples).fit())
        call = partial(estimator.estimate, head.image, box_kind=head.kind)

        def heads(each: int, calls: int, call: Callable[..., object] = call) -> float:
            boxes = np.tile(head.box, (each, 1))
            return _rate(lambda: [call(boxes) for _ in range(calls)], each * calls)

        rows[method] = [heads(32, 4), heads(1, 64)]
    yield Table(
        "The papers' methods, a second", ["in batches of 32", "one by one"], rows, decimals=0
    )


def training_times(_: Estimator, data: Path) -> Iterator[Table]:
    """The whole command, on all 2,790 pictures and 93 poses of Pointing'04."""
    rows: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for method in METHODS:
            table, model = data / "pointing04/faces.csv", Path(folder, method)
            command, started = ["train", table, "--method", method, "-o", model], time.monotonic()
            subprocess.run([sys.executable, "-m", "headwise", *map(str, command)], check=True)
            rows[method] = [time.monotonic() - started]
    yield Table("Training on Pointing'04", ["seconds"], rows)


def choices(_: Estimator, data: Path) -> Iterator[Table]:
    """Table 1's test, with one thing changed at a time."""
    examples = _pointing(data, 30)
    benches = Bench({}, examples, by_person=False), Bench({}, examples)

    def right(recipe: Recipe) -> list[float]:
        scores = [bench.score(recipe) for bench in benches]
        near = [100 * mean(score.beyond_window() <= 15) for score in scores]
        return [*(score.share_right() for score in scores), *near]

    rows = {"pixels": right(Recipe("pixels"))}
    for threshold in (12, abstraction.COLOUR_THRESHOLD, 40, 64):
        with patch.object(
            abstraction, "segments", partial(abstraction.segments, threshold=threshold)
        ):
            rows[f"segments, threshold {threshold}"] = right(Recipe("segments"))
    with patch.object(fitting, "choices", lambda *_: [fitting.Choice(False, 0, False)]):
        rows["segments, equation 5 as printed"] = right(Recipe("segments"))
    rows["segments, GrabCut"] = right(Recipe("segments", grabcut=True))
    columns = ["by picture", "by person", "a step out at most, by picture", "by person"]
    yield Table("Right pan windows on Pointing'04, %", columns, rows)
