"""Works through many sources, going on past the ones that cannot be read."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from headwise.boxes import BoxKind
from headwise.errors import InputError, UnreadableError
from headwise.estimator import BoxSource, Estimator
from headwise.heads import Frame
from headwise.media.box_files import FrameBoxes
from headwise.media.prefetch import prefetch
from headwise.media.sources import Live, Source, frames_of, is_video, read_frames
from headwise.methods import Device, FinderName
from headwise.output.annotated import open_copy
from headwise.output.rows import Row, frame_rows, unreadable_row


@dataclass(frozen=True, kw_only=True)
class Work:
    """What is done with every source."""

    threads: int | None
    model: Path | None
    finder: FinderName
    device: Device
    crops: bool
    kind: BoxKind
    smooth: bool
    reconnect: float

    def estimator(self) -> Estimator:
        """Load the models."""
        return Estimator(
            threads=self.threads, model=self.model, finder=self.finder, device=self.device
        )


@dataclass(frozen=True, eq=False)
class Task:
    """One source, with its name in the results, its given boxes and where its copy goes."""

    source: Source
    name: str
    boxes: FrameBoxes | None
    copy: Path | None


class Step(NamedTuple):
    """A frame's rows, or the fault that ended a source."""

    name: str
    rows: list[Row]
    fault: str = ""
    frame: Frame | None = None
    """Only in the process that read it."""


type _Decoded = tuple[Task, Frame | UnreadableError]


def process(work: Work, estimator: Estimator, tasks: Iterable[Task]) -> Generator[Step]:
    """Every frame of every source, in order; a source that fails ends with its fault."""
    with closing(prefetch(_decode(tasks))) as decoded:
        for task, group in groupby(decoded, itemgetter(0)):
            yield from _steps(work, estimator, task, _frames(group))


def process_live(work: Work, estimator: Estimator, task: Task) -> Generator[Step]:
    """The same for a camera or stream, which is not decoded ahead: that would add delay."""
    assert isinstance(task.source, Live)
    with closing(frames_of(task.source, work.reconnect)) as frames:
        yield from _steps(work, estimator, task, frames)


def _decode(tasks: Iterable[Task]) -> Generator[_Decoded]:
    # One stream for all sources, so that the next photo is decoded ahead, as the next frame is.
    for task in tasks:
        assert isinstance(task.source, Path)
        try:
            for frame in read_frames(task.source):
                yield task, frame
        except UnreadableError as error:
            yield task, error


def _frames(group: Iterator[_Decoded]) -> Iterator[Frame]:
    for _, outcome in group:
        if isinstance(outcome, Exception):
            raise outcome
        yield outcome


def _steps(work: Work, estimator: Estimator, task: Task, frames: Iterator[Frame]) -> Iterator[Step]:
    with ExitStack() as stack:
        copy, last = None, 0
        try:
            for frame in _with_heads(work, estimator, task, frames):
                if task.copy:
                    copy = copy or stack.enter_context(closing(open_copy(task.copy)))
                    copy.add(frame)
                yield Step(task.name, frame_rows(task.name, frame), frame=frame)
                last = frame.index
        except UnreadableError as error:
            yield Step(task.name, [unreadable_row(task.name)], str(error))
            return
    if task.boxes and max(task.boxes) > last:
        fault = f"there are boxes for frame {max(task.boxes)}, but the last frame is {last}"
        yield Step(task.name, [], f"{task.source}: {fault}; frames count from 0")


def _with_heads(
    work: Work, estimator: Estimator, task: Task, frames: Iterator[Frame]
) -> Iterator[Frame]:
    def given(frame: Frame) -> list[list[float]]:
        if task.boxes is None:
            return [[0, 0, *frame.image.shape[1::-1]]]
        return task.boxes.get(frame.index, [])

    boxes: BoxSource | None = given if task.boxes is not None or work.crops else None
    if is_video(task.source):
        yield from estimator.follow(frames, boxes, box_kind=work.kind, smooth=work.smooth)
        return
    photo = next(frames)
    try:
        heads = estimator.estimate(photo.image, boxes(photo) if boxes else None, box_kind=work.kind)
    except InputError as error:
        raise UnreadableError(f"{task.source}: {error}") from error
    yield replace(photo, heads=heads)
