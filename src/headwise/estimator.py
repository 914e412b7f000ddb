"""Joins the stages: media, finding, pose, tracking."""

import os
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, Protocol, cast, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from headwise.angles import Floats
from headwise.boxes import BOX_KINDS, BoxKind, as_heads, checked_boxes
from headwise.errors import InputError
from headwise.finding import Finder
from headwise.finding.ellipse import EllipseFinder
from headwise.finding.network import NetworkFinder
from headwise.finding.silhouette import SilhouetteFinder
from headwise.finding.watcher import Watcher
from headwise.heads import NO_TRACK, Frame, Heads
from headwise.media.photos import Photo, to_pixels
from headwise.media.sources import RECONNECT_SECONDS, as_source, frames_of
from headwise.methods import Device, FinderName
from headwise.pose import PoseModel
from headwise.pose.model_files import load_model
from headwise.pose.network import NetworkPose
from headwise.runtime import Runtime
from headwise.tracking.smoother import Smoother
from headwise.tracking.tracker import Tracker

# The finder's score at which a head is reported, and at which a known one is still followed.
SURE, FAINT = 0.7, 0.3
# The networks are too small to keep more threads busy.
MOST_USEFUL_THREADS = 4


class Detections(Protocol):
    """Boxes from another detector, as `supervision.Detections` holds them."""

    @property
    def xyxy(self) -> ArrayLike: ...


type Boxes = ArrayLike | Detections
type BoxSource = Callable[[Frame], Boxes]


class Estimator:
    """Finds heads and says which way they point. Make one and use it for many pictures.

    Args:
        threads: CPU threads for the networks; by default one for each core, up to four.
        model: a model from `headwise train`, or its path; the shipped network by default.
        finder: "network"; for video also "silhouette" or "ellipse"; or an object with the
            method of `headwise.finding.Finder`.
        device: "cpu", or "cuda" where ONNX Runtime's GPU build is installed.
    """

    def __init__(
        self,
        *,
        threads: int | None = None,
        model: PoseModel | str | os.PathLike[str] | None = None,
        finder: Finder | FinderName = "network",
        device: Device = "cpu",
    ) -> None:
        if threads is None:
            threads = min(os.process_cpu_count() or 1, MOST_USEFUL_THREADS)
        self._runtime = Runtime(threads, device)
        if isinstance(finder, str) and finder not in get_args(FinderName):
            raise InputError(f"finder is {finder!r}; expected network, silhouette or ellipse")
        if model is None:
            model = NetworkPose(self._runtime)
        elif isinstance(model, str | os.PathLike):
            model = load_model(model, threads, device)
        self.threads = threads
        self._model, self._finder = model, finder

    @cached_property
    def _network(self) -> Finder:
        return NetworkFinder(self._runtime)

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
        self, image: Photo, boxes: Boxes | None = None, *, box_kind: BoxKind = "head"
    ) -> Heads:
        """The heads in a photo.

        Args:
            image: a path, a Pillow image, or an RGB uint8 array (height, width, 3).
            boxes: rows of x1, y1, x2, y2 in pixels, or `supervision.Detections`. With them no
                heads are searched for, and each box gives one head, in the same order.
            box_kind: what the given boxes enclose, "head" or "face".

        >>> blank = np.full((64, 64, 3), 128, np.uint8)
        >>> len(Estimator().estimate(blank))
        0
        >>> Estimator().estimate(blank, [[16, 16, 48, 48]]).boxes.tolist()
        [[16.0, 16.0, 48.0, 48.0]]
        """
        pixels, numbers = to_pixels(image), None
        if boxes is None:
            (found, score), box_kind = self._new_finder(video=False).find(pixels, SURE), "head"
        else:
            found, score, numbers = _given(boxes, box_kind)
        numbers = np.full(len(found), NO_TRACK) if numbers is None else numbers
        return Heads(found, score, numbers, *self._model.estimate(pixels, found, box_kind))

    def track(
        self,
        source: str | int | os.PathLike[str],
        boxes: BoxSource | None = None,
        *,
        box_kind: BoxKind = "head",
        smooth: bool = True,
        reconnect: float = RECONNECT_SECONDS,
    ) -> Generator[Frame]:
        """Each frame of a video with its heads, decoded as they are asked for.

        Args:
            source: a file's path, a camera's number, or an RTSP or HTTP stream's URL.
            boxes: a function from a frame to its boxes, to use in place of the finder.
            box_kind: what those boxes enclose, "head" or "face".
            smooth: combine the readings along each track.
            reconnect: seconds for which to try again after a camera or stream breaks.
        """
        with closing(frames_of(as_source(source), reconnect)) as frames:
            yield from self.follow(frames, boxes, box_kind=box_kind, smooth=smooth)

    def follow(
        self,
        frames: Iterable[Frame],
        boxes: BoxSource | None = None,
        *,
        box_kind: BoxKind = "head",
        smooth: bool = True,
    ) -> Generator[Frame]:
        """As `track`, for frames that you decode yourself."""
        tracker, smoother = Tracker(), Smoother()
        finder = None if boxes else self._new_finder(video=True)
        watcher = Watcher(finder) if isinstance(finder, NetworkFinder) else None
        kind: BoxKind = box_kind if boxes else "head"
        for frame in frames:
            pixels, numbers = to_pixels(frame.image), None
            if watcher:
                found, score = watcher.find(pixels, frame.time, tracker.expected(frame.time), FAINT)
            elif finder:
                found, score = finder.find(pixels, FAINT)
            elif boxes:
                found, score, numbers = _given(boxes(frame), kind)
            if numbers is None:
                sure = (score >= SURE) | bool(boxes)
                numbers = tracker.update(frame.time, as_heads(found, kind), sure)
                found, score, numbers = (a[numbers != NO_TRACK] for a in (found, score, numbers))
            heads = Heads(found, score, numbers, *self._model.estimate(pixels, found, kind))
            yield replace(frame, heads=smoother.update(frame.time, heads) if smooth else heads)


def _given(boxes: Boxes, kind: BoxKind) -> tuple[Floats, Floats, NDArray[np.int64] | None]:
    """Boxes, with the scores and track numbers that came with them."""
    if kind not in BOX_KINDS:
        raise InputError(f"box_kind is {kind!r}; expected 'head' or 'face'")
    corners: Any = getattr(boxes, "xyxy", None)
    checked = checked_boxes(cast(Any, boxes) if corners is None else corners)
    score, numbers = (getattr(boxes, name, None) for name in ("confidence", "tracker_id"))
    return (
        checked,
        np.full(len(checked), np.nan if score is None else score, float),
        None if numbers is None else np.array(numbers, np.int64),
    )


@cache
def _shared() -> Estimator:
    return Estimator()


def estimate(image: Photo, boxes: Boxes | None = None, *, box_kind: BoxKind = "head") -> Heads:
    """The heads in a photo: `Estimator.estimate` with default settings."""
    return _shared().estimate(image, boxes, box_kind=box_kind)


def track(
    source: str | int | os.PathLike[str],
    boxes: BoxSource | None = None,
    *,
    box_kind: BoxKind = "head",
    smooth: bool = True,
    reconnect: float = RECONNECT_SECONDS,
) -> Generator[Frame]:
    """Each frame of a video with its heads: `Estimator.track` with default settings."""
    return _shared().track(source, boxes, box_kind=box_kind, smooth=smooth, reconnect=reconnect)
