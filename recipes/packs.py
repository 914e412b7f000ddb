"""Prepared pictures with their labels, stored raw so that training decodes nothing."""

import json
import math
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from headwise.crops import Pixels

type Label = dict[str, Any]
type Example = tuple[Pixels, Label]

# Packs of single heads hold squares of this many pixels, this many head sizes across.
HEAD_SIDE = 96
HEAD_CONTEXT = 2.1
# The packs of whole photos.
SCENES = ("everyday", "workers", "masked", "things")


class Pack:
    """A list of examples, memory-mapped. Each label's `held_out` marks validation data."""

    def __init__(self, path: Path) -> None:
        self.labels: list[Label] = json.loads(path.with_suffix(".json").read_text())
        self._bytes = np.asarray(np.memmap(path.with_suffix(".bin"), np.uint8, "r"))
        self._starts = [0, *accumulate(math.prod(label["shape"]) for label in self.labels)]

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: int) -> Example:
        label = self.labels[index]
        pixels = self._bytes[self._starts[index] : self._starts[index + 1]]
        return pixels.reshape(label["shape"]), label

    def __iter__(self) -> Iterator[Example]:
        return map(self.__getitem__, range(len(self)))

    def part(self, held_out: bool) -> list[Example]:
        """The validation examples, or the training ones."""
        return [self[i] for i, label in enumerate(self.labels) if label["held_out"] == held_out]


def reviewed(work: Path, name: str, held_out: bool) -> list[Example]:
    """Part of a pack of scenes, with the labels that `recipes.review` mended, if it has run."""
    pack, path = Pack(work / name), work / "review.json"
    if path.exists():
        for label, mended in zip(pack.labels, json.loads(path.read_text())[name], strict=True):
            label.update(mended)
    return pack.part(held_out)


def ensure_pack(path: Path, examples: Iterable[Example]) -> Pack:
    """Write a pack, unless an earlier run finished it."""
    if not path.with_suffix(".json").exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        labels = []
        with path.with_suffix(".bin").open("wb") as file:
            for picture, label in examples:
                file.write(picture.tobytes())
                labels.append({**label, "shape": picture.shape})
        write_json(path.with_suffix(".json"), labels)
        print(f"{path.name}: {len(labels)} pictures", flush=True)
    return Pack(path)


def write_json(path: Path, value: object) -> None:
    """Write whole or not at all, since the file's presence marks a step as done."""
    draft = path.with_suffix(".draft")
    draft.write_text(json.dumps(value, default=lambda array: array.tolist()))
    draft.replace(path)
