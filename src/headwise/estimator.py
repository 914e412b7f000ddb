"""Joins the stages: media, finding, pose, tracking."""

import os
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from headwise.angles import Floats
from headwise.boxes import BOX_KINDS, BoxKind, as_heads, checked_boxes
from headwise.errors import InputError
from headwise.finding import Finder
from headwise.finding.ellipse import EllipseFinder
from headwise.finding.network import NetworkFinder
from headwise.finding.silhouette import SilhouetteFinder
from headwise.heads import NO_TRACK, Frame, Heads
from headwise.media.photos import Photo, to_pixels
from headwise.media.prefetch import prefetch
from headwise.media.sources import read_frames
from headwise.methods import FinderName
from headwise.pose import PoseModel
from headwise.pose.model_files import load_model
from headwise.pose.network import NetworkPose
from headwise.tracking.tracker import Tracker

# The finder's score at which a head is reported, and at which a known one is still followed.
SURE, FAINT = 0.55, 0.35
# The networks are too small to keep more threads busy.
MOST_USEFUL_THREADS = 4

BoxSource = Callable[[Frame], ArrayLike]


class Estimator:
    """Finds heads and says which way they point. Make one and use it for many pictures.

    Args:
        threads: CPU threads for the networks; by default one for each core, up to four.
        model: a model from `headwise train`, or its path; the shipped network by default.
        finder: "network"; for video also "silhouette" or "ellipse"; or an object with the
            method of `headwise.finding.Finder`.
    """

    def __init__(
        self,
        *,
        threads: int | None = None,
        model: PoseModel | str | os.PathLike[str] | None = None,
        finder: Finder | FinderName = "network",
    ) -> None:
        if threads is None:
            threads = min(os.cpu_count() or 1, MOST_USEFUL_THREADS)
        if not isinstance(threads, int) or threads < 1:
            raise InputError(f"threads is {threads!r}; expected a whole number from 1")
        if isinstance(finder, str) and finder not in get_args(FinderName):
            raise InputError(f"finder is {finder!r}; expected network, silhouette or ellipse")
        if model is None:
            model = NetworkPose(threads)
        elif isinstance(model, str | os.PathLike):
            model = load_model(model, threads)
        self.threads = threads
        self._model, self._finder = model, finder

    @cached_property
    def _network(self) -> Finder:
        return NetworkFinder(self.threads)

    def _new_finder(self, video: bool) -> Finder:
        """The papers' finders remember what they have seen, so each video gets its own."""
        if not isinstance(self._finder, str):
            return self._finder
        if self._finder == "network":
            return self._network
        if not video:
            raise InputError(f"the {self._finder} finder needs video, and this is a photo")
        return EllipseFinder(self._network) if self._finder == "ellipse" else SilhouetteFinder()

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
        if boxes is None:
            (found, score), box_kind = self._new_finder(video=False).find(pixels, SURE), "head"
        else:
            found, score = _given(boxes, box_kind)
        poses = self._model.estimate(pixels, found, box_kind)
        return Heads(found, score, np.full(len(found), NO_TRACK), *poses)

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
        tracker, finder = Tracker(), self._new_finder(video=True)
        kind: BoxKind = box_kind if boxes else "head"
        for frame in frames:
            pixels = to_pixels(frame.image)
            found, score = _given(boxes(frame), kind) if boxes else finder.find(pixels, FAINT)
            numbers = tracker.update(frame.time, as_heads(found, kind), sure=~(score < SURE))
            kept = numbers != NO_TRACK
            poses = self._model.estimate(pixels, found[kept], kind)
            yield replace(frame, heads=Heads(found[kept], score[kept], numbers[kept], *poses))


def _given(boxes: ArrayLike, kind: BoxKind) -> tuple[Floats, Floats]:
    if kind not in BOX_KINDS:
        raise InputError(f"box_kind is {kind!r}; expected 'head' or 'face'")
    checked = checked_boxes(boxes)
    return checked, np.full(len(checked), np.nan)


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
