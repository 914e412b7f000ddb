"""From labels to examples: chooses rows, reads their photos, and finds the heads not boxed."""

import logging
import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np

from headwise.angles import wrap
from headwise.crops import Pixels
from headwise.errors import InputError
from headwise.estimator import Estimator
from headwise.media.photos import read_photo
from headwise.media.prefetch import prefetch
from headwise.training.examples import Example
from headwise.training.labels import Label

log = logging.getLogger("headwise")


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Which labels to use, and how to read them."""

    crops: bool = False
    """Each picture is one head, already cut out."""
    where: Sequence[str] = ()
    """Conditions such as "expression=neutral"."""
    max_tilt: float | None = None
    step: float | None = None
    """Round yaw to multiples of this, and leave pitch out."""


def load_examples(labels: list[Label], selection: Selection) -> list[Example]:
    """The chosen heads, each with only its surroundings kept."""
    labels = choose(labels, selection)
    examples = [example.trimmed() for example in whole_pictures(labels, selection.crops)]
    if not examples:
        raise InputError("no head was found in any picture; give boxes, or --crops")
    return examples


def choose(labels: list[Label], selection: Selection) -> list[Label]:
    """The labels that a selection keeps."""
    for condition in selection.where:
        column, equals, value = (part.strip() for part in condition.lower().partition("="))
        if not equals or not any(column in label.columns for label in labels):
            names = ", ".join(labels[0].columns) if labels else ""
            raise InputError(f"--where is {condition!r}; expected COLUMN=VALUE, from: {names}")
        labels = [label for label in labels if label.columns.get(column, "").lower() == value]
    if selection.max_tilt is not None:
        labels = [label for label in labels if not abs(label.pitch) > selection.max_tilt]
    if not labels:
        raise InputError("no row meets the conditions")
    if step := selection.step:
        yaws = wrap(np.rint([label.yaw / step for label in labels]) * step).round(6).tolist()
        labels = [replace(a, yaw=yaw, pitch=math.nan) for a, yaw in zip(labels, yaws, strict=True)]
    return labels


def whole_pictures(labels: list[Label], crops: bool = False) -> Iterator[Example]:
    """An example for each label; a photo with no box in which no head is found is left out."""
    read, estimator = lru_cache(1)(read_photo), cache(Estimator)

    def decoded() -> Generator[tuple[Label, Pixels]]:
        return ((label, read(label.source)) for label in labels)

    for label, image in prefetch(decoded()):
        box, kind = label.box, label.kind
        if crops:
            box = np.array([0, 0, *image.shape[1::-1]], float)
        elif box is None:
            heads = estimator().estimate(image)
            if not len(heads):
                log.warning("%s: no head was found, so it is left out", label.source)
                continue
            box, kind = heads.boxes[heads.size.argmax()], "head"
        person = label.columns.get("person") or str(label.source)
        yield Example(image, box, kind, label.yaw, label.pitch, label.roll, person, label.columns)
