"""Adapts the shipped networks to a user's labels: a ridge regression on what they see."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from headwise.angles import Floats, Indices, facing_error, wrap
from headwise.boxes import BoxKind, as_heads
from headwise.errors import InputError
from headwise.pose.adapted import (
    TERMS,
    AdaptedPose,
    Reading,
    angles_to_values,
    take_reading,
    values_to_angles,
)
from headwise.pose.network import FEATURES, FILES, NetworkPose
from headwise.runtime import ONE_THREAD, SHIPPED
from headwise.training.examples import Example
from headwise.training.folds import folds_by_person
from headwise.training.labels import direction_word

FOLDS = 5
FEWEST_PEOPLE = 2
# Penalties on the bumps' weights and on the features'. The first choice changes next to nothing.
PENALTIES = ((1e9, 1e9), (10, 1e9), (1, 1e9), (1, 3e4), (1, 3e3), (1, 300))
# A direction word says only that yaw is near it: an answer this close is left alone.
WORD_SLACK = 15
_SHRUNK = (11, 16, 24)
_VARIANTS = 3


class Errors(NamedTuple):
    """Mean degrees on held-out people; pitch is NaN if none was labelled."""

    yaw: float
    pitch: float


class Adapter:
    """Fits models to subsets of its examples, reading each example once."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples, network = examples, NetworkPose()
        readings = [r for n, e in enumerate(examples) for r in _variants(network, e, n)]
        outputs, values, terms = zip(*readings, strict=True)
        self._outputs = np.concatenate(outputs)
        self._values, self._terms = np.concatenate(values, 1), np.concatenate(terms, 1)
        self._yaw, self._pitch = np.repeat([(e.yaw, e.pitch) for e in examples], _VARIANTS, 0).T
        words = [bool(direction_word(e.columns.get("yaw", ""))) for e in examples]
        self._slack = WORD_SLACK * np.repeat(words, _VARIANTS)
        self.before = self.after = Errors(np.nan, np.nan)
        """Of the last fit."""

    def fit(self, rows: Indices | None = None, kinds: Sequence[BoxKind] = ()) -> AdaptedPose:
        """A model from the examples at `rows`, or from all. It reads every kind of box."""
        rows = np.arange(len(self.examples)) if rows is None else rows
        folds = folds_by_person([self.examples[row] for row in rows], FOLDS)
        if folds.max() + 1 < FEWEST_PEOPLE:
            raise InputError(
                "adapting the network holds people out, so needs two or more; "
                "without a person column, each photo counts as one"
            )
        given = _VARIANTS * rows
        values = np.tile(self._values[:, given], (len(PENALTIES), 1, 1))
        for fold in set(folds):
            weights = self._weights(rows[folds != fold])
            values[..., folds == fold] += np.matvec(self._terms[:, given[folds == fold]], weights)
        yaw, pitch = values_to_angles(values.swapaxes(0, 1))
        errors = facing_error(yaw, pitch, self._yaw[given], self._pitch[given])
        best = int((errors - self._slack[given]).clip(0).mean(axis=1).argmin())
        yaw_errors, pitch_errors = (
            abs(wrap(yaw - self._yaw[given])),
            abs(pitch - self._pitch[given]),
        )
        known = ~np.isnan(self._pitch[given])
        self.before, self.after = (
            Errors(yaw_errors[i].mean(), pitch_errors[i, known].mean() if known.any() else np.nan)
            for i in (0, best)
        )
        excess = np.log(np.c_[errors[best], yaw_errors[best]] + 0.1) - self._outputs[given, 6:]
        widening = np.quantile(excess, 0.9, axis=0, method="higher")
        # Only whole, exact labels can show that the bounds are too wide.
        if self._slack[given].any() or not known.all() or len(rows) < 50:
            widening = np.quantile(excess, 0.75, axis=0).clip(0)
        contents = [(SHIPPED / name).read_bytes() for name in FILES]
        return AdaptedPose(ONE_THREAD, SHIPPED, contents, self._weights(rows)[best], widening)

    def _weights(self, rows: Indices) -> Floats:
        """Shape (penalties, 3, TERMS)."""
        rows = (_VARIANTS * rows[:, None] + np.arange(_VARIANTS)).ravel()
        terms, values, slack = self._terms[:, rows], self._values[:, rows], self._slack[rows]
        terms[2, np.isnan(self._pitch[rows])] = 0
        products, pitch = terms.mT @ terms, np.nan_to_num(self._pitch[rows])
        weights = np.zeros((len(PENALTIES), 3, TERMS))
        for weight, penalties in zip(weights, PENALTIES, strict=True):
            inverse = np.linalg.inv(
                products + np.diag(np.repeat(penalties, (TERMS - FEATURES, FEATURES)))
            )
            for _ in range(4 if slack.any() else 1):
                answer, _ = values_to_angles(values + np.matvec(terms, weight))
                yaw = self._yaw[rows] + wrap(answer - self._yaw[rows]).clip(-slack, slack)
                weight[:] = np.matvec(
                    inverse, np.vecmat(angles_to_values(yaw, pitch) - values, terms)
                )
        return weights


def _variants(network: NetworkPose, example: Example, number: int) -> list[Reading]:
    """The head as given, in the other kind of box, and smaller: all are met in use."""

    def read(head: Example) -> Reading:
        return take_reading(network, head.image, as_heads(head.box[None], head.kind))

    first, other = read(example), "head" if example.kind == "face" else "face"
    # By the network's own answer, since a box placed by the label would give the label away.
    seen = replace(example, yaw=float(values_to_angles(first.values)[0][0]), pitch=0)
    size = min(_SHRUNK[number % len(_SHRUNK)], max(round(0.8 * example.head_size), 1))
    boxed = replace(example, box=seen.box_as(other), kind=other)  # type: ignore[arg-type]
    return [first, read(boxed), read(example.at_size(size))]
