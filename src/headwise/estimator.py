"""Joins the stages: media, finding, pose, tracking."""

import os
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from headwise.angles import Floats
from headwise.boxes import BoxKind, checked_boxes, face_to_head
from headwise.crops import Pixels
from headwise.errors import InputError
from headwise.finding import Finder
from headwise.finding.network import NetworkFinder
from headwise.heads import NO_TRACK, Frame, Heads
from headwise.media.photos import Photo, to_pixels
from headwise.media.prefetch import prefetch
from headwise.media.sources import read_frames
from headwise.pose import PoseModel
from headwise.pose.network import NetworkPose
from headwise.tracking.tracker import Tracker

# The finder's score at which a head is reported, and at which a known one is still followed.
SURE, FAINT = 0.4, 0.25
# The networks are too small to keep more threads busy.
MOST_USEFUL_THREADS = 4

BoxSource = Callable[[Frame], ArrayLike]


class Estimator:
    """Finds heads and says which way they point. Make one and use it for many pictures.

    Args:
        threads: CPU threads for the networks; by default one for each core, up to four.
        model: a pose model, or the path of a pose network; the shipped one by default.
        finder: "network", or an object with the method of `headwise.finding.Finder`.
    """

    def __init__(
        self,
        *,
        threads: int | None = None,
        model: PoseModel | str | os.PathLike[str] | None = None,
        finder: Finder | str = "network",
    ) -> None:
        if threads is None:
            threads = min(os.cpu_count() or 1, MOST_USEFUL_THREADS)
        if not isinstance(threads, int) or threads < 1:
            raise InputError(f"threads is {threads!r}; expected a whole number from 1")
        if isinstance(finder, str) and finder != "network":
            raise InputError(f"finder is {finder!r}; expected 'network'")
        if model is None:
            model = NetworkPose(threads)
        elif isinstance(model, str | os.PathLike):
            model = NetworkPose(threads, Path(model))
        self.threads = threads
        self._model, self._chosen_finder = model, finder

    @cached_property
    def _finder(self) -> Finder:
        chosen = self._chosen_finder
        return NetworkFinder(self.threads) if isinstance(chosen, str) else chosen

    def estimate(
        self, image: Photo, boxes: ArrayLike | None = None, *, box_kind: BoxKind = "head"
    ) -> Heads:
        """The heads in a photo.

        Args:
            image: a path, a Pillow image, or an RGB uint8 array (height, width, 3).
            boxes: rows of x1, y1, x2, y2 in pixels. With them no heads are searched for, and
                each box gives one head, in the same order.
            box_kind: what the given boxes enclose, "head" or "face".

        >>> blank = np.full((64, 64, 3), 128, np.uint8)
        >>> len(Estimator().estimate(blank))
        0
        >>> Estimator().estimate(blank, [[16, 16, 48, 48]]).boxes.tolist()
        [[16.0, 16.0, 48.0, 48.0]]
        """
        pixels = to_pixels(image)
        found, score, head_boxes = self._locate(pixels, boxes, box_kind, SURE)
        return self._describe(pixels, found, score, np.full(len(found), NO_TRACK), head_boxes)

    def track(
        self,
        source: str | os.PathLike[str],
        boxes: BoxSource | None = None,
        *,
        box_kind: BoxKind = "head",
    ) -> Generator[Frame, None, None]:
        """Each frame of a video file with its heads, decoded as they are asked for.

        Args:
            source: the file's path.
            boxes: a function from a frame to its boxes, to use in place of the finder.
            box_kind: what those boxes enclose, "head" or "face".
        """
        with closing(prefetch(read_frames(Path(source)))) as frames:
            yield from self.follow(frames, boxes, box_kind=box_kind)

    def follow(
        self, frames: Iterable[Frame], boxes: BoxSource | None = None, *, box_kind: BoxKind = "head"
    ) -> Generator[Frame, None, None]:
        """As `track`, for frames that you decode yourself."""
        tracker = Tracker()
        for frame in frames:
            pixels = to_pixels(frame.image)
            given = boxes(frame) if boxes else None
            found, score, head_boxes = self._locate(pixels, given, box_kind, FAINT)
            numbers = tracker.update(frame.time, head_boxes, sure=~(score < SURE))
            kept = numbers != NO_TRACK
            heads = self._describe(
                pixels, found[kept], score[kept], numbers[kept], head_boxes[kept]
            )
            yield replace(frame, heads=heads)

    def _locate(
        self, pixels: Pixels, boxes: ArrayLike | None, kind: BoxKind, least_score: float
    ) -> tuple[Floats, Floats, Floats]:
        """The boxes to report, their scores, and the head boxes that they stand for."""
        if kind not in ("head", "face"):
            raise InputError(f"box_kind is {kind!r}; expected 'head' or 'face'")
        if boxes is None:
            found, score = self._finder.find(pixels, least_score)
            return found, score, found
        given = checked_boxes(boxes)
        return given, np.full(len(given), np.nan), face_to_head(given) if kind == "face" else given

    def _describe(
        self,
        pixels: Pixels,
        boxes: Floats,
        score: Floats,
        track: NDArray[np.int64],
        head_boxes: Floats,
    ) -> Heads:
        return Heads(boxes, score, track, *self._model.estimate(pixels, head_boxes))


@cache
def _shared() -> Estimator:
    return Estimator()


def estimate(image: Photo, boxes: ArrayLike | None = None, *, box_kind: BoxKind = "head") -> Heads:
    """The heads in a photo: `Estimator.estimate` with default settings."""
    return _shared().estimate(image, boxes, box_kind=box_kind)


def track(
    source: str | os.PathLike[str], boxes: BoxSource | None = None, *, box_kind: BoxKind = "head"
) -> Generator[Frame, None, None]:
    """Each frame of a video with its heads: `Estimator.track` with default settings."""
    return _shared().track(source, boxes, box_kind=box_kind)
