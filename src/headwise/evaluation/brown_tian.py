"""Brown and Tian's studies: what accuracy needs of resolution, poses, boxes and conditions."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from headwise.errors import InputError
from headwise.evaluation.bench import Bench
from headwise.evaluation.scores import mean, nearest, pose_yaws
from headwise.evaluation.tables import Table
from headwise.methods import Recipe
from headwise.training.examples import Example

SIZES = (64, 32, 24, 16, 12, 8)
BOX_ERRORS = (-20, -15, -10, -5, 0, 5, 10, 15, 20)
# How far the left, top, right and bottom edges move outward, for a nose that points right.
BOX_FAULTS = {
    "width, nose side only": (0, 0, 1, 0),
    "width, both sides": (0.5, 0, 0.5, 0),
    "height, chin side only": (0, 0, 0, 1),
    "height, both sides": (0, 0.5, 0, 0.5),
    "width and height": (0.5, 0.5, 0.5, 0.5),
}


def resolution(bench: Bench) -> Iterator[Table]:
    """Each method trained and tested on heads of each size."""
    right, error = defaultdict(list), defaultdict(list)
    for size in SIZES:
        small = replace(bench, examples=[example.at_size(size) for example in bench.examples])
        for name, contender in bench.contenders.items():
            sized = replace(contender, size=size) if isinstance(contender, Recipe) else contender
            runs = {name: small.score(sized)}
            # The paper's way, which is kinder: the head is cut out and equalised while still large.
            if isinstance(sized, Recipe) and not sized.windowed:
                runs[f"{name}, reduced last"] = bench.score(sized)
            for run, scores in runs.items():
                right[run].append(scores.share_right())
                error[run].append(mean(scores.yaw_error()))
    about = f"{len(pose_yaws(bench.examples))} poses, {bench.describe()}"
    columns, axis = list(map(str, SIZES)), "head size, pixels"
    yield Table(f"Right pose by resolution, % ({about})", columns, right, axis=axis)
    yield Table("Mean yaw error by resolution, degrees", columns, error, axis=axis)


def poses(bench: Bench) -> Iterator[Table]:
    """Every pose, then every second, and so on while the two ends and three poses remain."""
    yaws = pose_yaws(bench.examples)
    index = nearest(np.array([example.yaw for example in bench.examples]), yaws)
    gaps = len(yaws) - 1
    strides = [1, *(n for n in range(2, gaps // 2 + 1) if gaps % n == 0)]
    subsets = [bench.only(index % stride == 0, "poses") for stride in strides]
    rows = {
        name: [subset.score(contender).share_right() for subset in subsets]
        for name, contender in bench.contenders.items()
    }
    columns = [str(gaps // stride + 1) for stride in strides]
    yield Table(
        f"Right pose by number of poses, % ({bench.describe()})", columns, rows, axis="poses"
    )


def boxes(bench: Bench) -> Iterator[Table]:
    """Trained on true boxes, tested on boxes with each of five faults."""
    variants = [
        [misboxed(example, edges, error / 100) for example in bench.examples]
        for edges in BOX_FAULTS.values()
        for error in BOX_ERRORS
    ]
    for name, contender in bench.contenders.items():
        shares = [scores.share_right() for scores in bench.score_variants(contender, variants)]
        rows = dict(
            zip(BOX_FAULTS, np.reshape(shares, (len(BOX_FAULTS), -1)).tolist(), strict=True)
        )
        title = f"{name}: right pose by box error, % ({bench.describe()})"
        yield Table(title, [f"{error:+d}" for error in BOX_ERRORS], rows, axis="box error, %")


def misboxed(example: Example, edges: Sequence[float], error: float) -> Example:
    """The example with its box's edges moved outward by shares of its width and height."""
    left, top, right, bottom = edges
    if example.yaw < 0:
        left, right = right, left
    sides = np.tile(example.box[2:] - example.box[:2], 2)
    return replace(example, box=example.box + error * sides * (-left, -top, right, bottom))


def tilt(bench: Bench) -> Iterator[Table]:
    """Trained on the most level heads, tested at each tilt."""
    bench = bench.only([not np.isnan(e.pitch) for e in bench.examples], "heads with a pitch")
    pitch = np.array([example.pitch for example in bench.examples])
    if len(set(pitch)) > 20:
        pitch = np.rint(pitch / 15) * 15
    order = [f"{value + 0:g}" for value in np.unique(pitch)]
    values = [f"{value + 0:g}" for value in pitch]
    yield _by_value(bench, "tilt", values, order, plain=values[abs(pitch).argmin()])


def condition(bench: Bench, column: str) -> Iterator[Table]:
    """Trained under a column's commonest value (the first, in a tie), tested under each."""
    values = [example.columns.get(column, "").lower() for example in bench.examples]
    if not all(values):
        raise InputError(f"the {column} study needs a column named {column}, filled in every row")
    order = [value for value, _ in Counter(values).most_common()]
    yield _by_value(bench, column, values, order, plain=order[0])


def _by_value(bench: Bench, what: str, values: list[str], order: list[str], plain: str) -> Table:
    labels, rows = np.array(values), {}
    for name, contender in bench.contenders.items():
        runs = {name: bench.score(contender, learn_from=labels == plain)}
        if isinstance(contender, Recipe):
            runs[f"{name}, trained on all"] = bench.score(contender)
        for run, scores in runs.items():
            rows[run] = [scores[labels == value].share_right() for value in order]
    title = f"Right pose by {what}, %; methods trained at {plain} ({bench.describe()})"
    return Table(title, order, rows, axis=what)
