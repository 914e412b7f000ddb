"""Trains one of the papers' methods on examples."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from headwise.angles import Floats, Indices, facing_error, wrap
from headwise.boxes import BOX_KINDS, BoxKind, overlaps
from headwise.errors import InputError
from headwise.estimator import FAINT
from headwise.finding.network import NetworkFinder
from headwise.methods import AnyMethod, ErrorKind, Recipe, trained_recipe
from headwise.pose.adapted import AdaptedPose
from headwise.pose.classifiers import Classifier, pose_costs
from headwise.pose.features import features, head_crops
from headwise.pose.grid import PoseGrid
from headwise.pose.papers import BATCH, PaperModel
from headwise.training import fitting
from headwise.training.adapter import Adapter
from headwise.training.examples import Example
from headwise.training.folds import folds_by_person, folds_by_picture
from headwise.training.labels import read_labels
from headwise.training.loading import Selection, load_examples

FEWEST_EXAMPLES = 3
INNER_FOLDS = 3
# Heads are found at their own size within these: a shrunken portrait gets a box unlike a run's.
_FINDING_SIZES = (36, 70)


def train(
    manifest: str | os.PathLike[str],
    method: AnyMethod,
    *,
    size: int = 32,
    crops: bool = False,
    error: ErrorKind = "absolute",
    grabcut: bool = False,
    step: float | None = None,
) -> PaperModel | AdaptedPose:
    """Train a method on a manifest or a Pointing'04 folder, as `headwise train` does."""
    recipe = trained_recipe(method, size, error, grabcut)
    examples = load_examples(read_labels(Path(manifest)), Selection(crops=crops, step=step))
    return (Trainer(recipe, examples) if recipe else Adapter(examples)).fit()


class Trainer:
    """Fits models to subsets of its examples, working out each example's features once."""

    def __init__(self, recipe: Recipe, examples: Sequence[Example]) -> None:
        self.recipe, self.examples = recipe, examples
        self._features: dict[BoxKind, Floats] = {}
        self._angles = np.array([(e.yaw, e.pitch) for e in examples])
        kinds = [example.kind for example in examples]
        self._main_kind = max(BOX_KINDS, key=kinds.count)

    def fit(self, rows: Indices | None = None, kinds: Sequence[BoxKind] = BOX_KINDS) -> PaperModel:
        """A model from the examples at `rows`, or from all, for boxes of these kinds."""
        rows = np.arange(len(self.examples)) if rows is None else rows
        grid, poses = _grid(self._angles[rows], FEWEST_EXAMPLES)
        candidates = fitting.choices(self.recipe, grid.mirrored() is not None)
        errors = self._inner_errors(rows, poses, candidates)
        best = int(errors.mean(axis=1).argmin())
        # However well the labelled poses are told apart, a real head lies anywhere between them.
        halfway = float(np.median(np.diff(grid.yaws))) / 2
        spread = max(float(np.quantile(errors[best], 0.9, method="higher")), halfway)
        classifiers = {kind: self._fit(candidates[best], kind, rows, grid, poses) for kind in kinds}
        return PaperModel(self.recipe, grid, classifiers, spread)

    def _inner_errors(
        self, rows: Indices, poses: Indices, candidates: list[fitting.Choice]
    ) -> Floats:
        """Facing errors (candidates, rows), holding out people or, failing that, pictures."""
        examples = [self.examples[row] for row in rows]
        folds = folds_by_person(examples, INNER_FOLDS)
        if any(set(poses[folds != fold]) != set(poses) for fold in set(folds)):
            folds = folds_by_picture(examples, INNER_FOLDS)
        errors = np.empty((len(candidates), len(rows)))
        for fold in set(folds):
            known, unseen = rows[folds != fold], rows[folds == fold]
            grid, known_poses = _grid(self._angles[known], 1)
            seen = self._seen(self._main_kind)[unseen]
            for number, choice in enumerate(candidates):
                classifier = self._fit(choice, self._main_kind, known, grid, known_poses)
                answer = grid.answer(
                    pose_costs(self.recipe, classifier, seen), self.recipe.windowed
                )
                errors[number, folds == fold] = facing_error(*answer[:2], *self._angles[unseen].T)
        return errors

    def _fit(
        self, choice: fitting.Choice, kind: BoxKind, rows: Indices, grid: PoseGrid, poses: Indices
    ) -> Classifier:
        seen, mirrored = self._seen(kind)[rows], grid.mirrored()
        if choice.mirror and mirrored is not None:
            seen, poses = np.concatenate([seen, seen[..., ::-1]]), np.r_[poses, mirrored[poses]]
        return fitting.fit(self.recipe, choice, seen, poses)

    @cached_property
    def _finder(self) -> NetworkFinder:
        return NetworkFinder()

    def _box(self, example: Example, kind: BoxKind) -> Floats:
        """For a face box as a head box, the finder's own if it agrees: that is what runs give."""
        guess = example.box_as(kind)
        if (example.kind, kind) != ("face", "head"):
            return guess
        small = example.at_size(int(np.clip(example.head_size, *_FINDING_SIZES)))
        found = self._finder.find(small.image, FAINT)[0] * example.head_size / small.head_size
        overlap = overlaps(guess[None], found)[0]
        return found[overlap.argmax()] if overlap.max(initial=0) > 0.4 else guess

    def _seen(self, kind: BoxKind) -> Floats:
        if kind not in self._features:
            batches = []
            for start in range(0, len(self.examples), BATCH):
                some = self.examples[start : start + BATCH]
                crops = [
                    head_crops(self.recipe, e.image, self._box(e, kind)[None], kind) for e in some
                ]
                batches.append(features(self.recipe, np.concatenate(crops)))
            self._features[kind] = np.concatenate(batches)
        return self._features[kind]


def _grid(angles: Floats, fewest: int) -> tuple[PoseGrid, Indices]:
    """The distinct poses, and each example's index among them."""
    unlabelled = np.isnan(angles[:, 1])
    if unlabelled.any() and not unlabelled.all():
        raise InputError(
            f"{unlabelled.sum()} of {len(angles)} rows have no pitch; give all or none"
        )
    known = np.c_[wrap(angles[:, 0]), np.nan_to_num(angles[:, 1])]
    poses, index, counts = np.unique(known, axis=0, return_inverse=True, return_counts=True)
    if len(set(poses[:, 0])) < 2:
        raise InputError("training needs examples of at least two different yaws")
    if counts.min() < fewest:
        yaw, pitch = poses[counts.argmin()] + 0.0
        name = f"yaw {yaw:g}" + ("" if unlabelled.all() else f", pitch {pitch:g}")
        raise InputError(
            f"too few examples of the pose {name}: {counts.min()} to train on, and each pose needs "
            f"{fewest}; add pictures, or merge nearby yaws with --step"
        )
    # A model that has seen one pitch cannot tell it from another.
    if np.ptp(poses[:, 1]) == 0:
        poses[:, 1] = np.nan
    return PoseGrid(poses), index.ravel()
