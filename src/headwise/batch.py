"""Works through many sources, going on past the ones that cannot be read."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from headwise.boxes import BoxKind
from headwise.errors import InputError, UnreadableError
from headwise.estimator import BoxSource, Estimator
from headwise.heads import Frame
from headwise.media.box_files import BoxFile
from headwise.media.prefetch import prefetch
from headwise.media.sources import is_video, read_frames

Outcome = Frame | UnreadableError | InputError


def process(
    estimator: Estimator, sources: list[Path], boxes: BoxFile | None, crops: bool, kind: BoxKind
) -> Generator[tuple[Path, Outcome], None, None]:
    """Every frame of every source, in order; a source that fails ends with its error."""
    with closing(prefetch(_decode(sources))) as decoded:
        for source, group in groupby(decoded, itemgetter(0)):
            frames = _frames(group)
            try:
                for frame in _with_heads(estimator, source, frames, boxes, crops, kind):
                    yield source, frame
            except (UnreadableError, InputError) as error:
                yield source, error


def _decode(sources: list[Path]) -> Generator[tuple[Path, Outcome], None, None]:
    # One stream for all sources, so that the next photo is decoded ahead, as the next frame is.
    for source in sources:
        try:
            for frame in read_frames(source):
                yield source, frame
        except UnreadableError as error:
            yield source, error


def _frames(group: Iterator[tuple[Path, Outcome]]) -> Iterator[Frame]:
    for _, outcome in group:
        if isinstance(outcome, Exception):
            raise outcome
        yield outcome


def _with_heads(
    estimator: Estimator,
    source: Path,
    frames: Iterator[Frame],
    file: BoxFile | None,
    crops: bool,
    kind: BoxKind,
) -> Iterator[Frame]:
    listed = file.of(source) if file else {}

    def given(frame: Frame) -> list[list[float]]:
        return [[0, 0, *frame.image.shape[1::-1]]] if crops else listed.get(frame.index, [])

    boxes: BoxSource | None = given if file or crops else None
    if not is_video(source):
        photo = next(frames)
        try:
            heads = estimator.estimate(photo.image, boxes(photo) if boxes else None, box_kind=kind)
        except InputError as error:
            raise UnreadableError(f"{source}: {error}") from error
        yield replace(photo, heads=heads)
        return
    for frame in estimator.follow(frames, boxes, box_kind=kind):
        yield frame
    if file and max(listed, default=0) > frame.index:
        raise InputError(
            f"{source}: {file.path} has boxes for frame {max(listed)}, but the last frame is "
            f"{frame.index}; frames count from 0"
        )
