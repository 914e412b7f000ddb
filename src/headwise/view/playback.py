"""What the page is showing. The page asks for each frame, so nothing runs while it does not."""

import base64
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2

from headwise.crops import Pixels, resize
from headwise.errors import InputError
from headwise.estimator import Estimator
from headwise.heads import Frame
from headwise.media.sources import Live, Source, frames_of, is_video
from headwise.methods import FinderName
from headwise.output.rows import frame_rows
from headwise.pictures import draw_abstractions
from headwise.pose import PoseModel

_LONGEST_SIDE = 1600


class Playback:
    """One source, read with one finder and one model."""

    def __init__(self, source: Source, finder: FinderName, model: PoseModel | None) -> None:
        self._source, self._last = source, Frame(0, 0, None)  # type: ignore[arg-type]
        self._frames = self._read(Estimator(finder=finder, model=model))

    def _read(self, estimator: Estimator) -> Generator[Frame]:
        with closing(frames_of(self._source, reconnect=10)) as frames:
            if is_video(self._source):
                yield from estimator.follow(frames)
            else:
                yield from (replace(f, heads=estimator.estimate(f.image)) for f in frames)

    def advance(self) -> dict[str, Any] | None:
        """The next frame, as the page draws it; None after the last."""
        if (frame := next(self._frames, None)) is None:
            return None
        self._last, (height, width) = frame, frame.image.shape[:2]
        scale = min(_LONGEST_SIDE / max(width, height), 1)
        small = resize(frame.image, max(round(width * scale), 1), max(round(height * scale), 1))
        return {
            "picture": base64.b64encode(encoded(small, ".jpg")).decode(),
            "width": width,
            "height": height,
            "time": frame.time,
            "dropped": frame.dropped,
            "kind": "live"
            if isinstance(self._source, Live)
            else "video"
            if is_video(self._source)
            else "photo",
            "heads": frame_rows("", frame) if len(frame.heads) else [],
        }

    def abstractions(self) -> bytes:
        """A PNG of what the papers' methods see of the largest heads in the frame last given."""
        heads = self._last.heads
        if not len(heads):
            raise InputError("there is no head to draw")
        largest = heads[(-heads.size).argsort()[:3]]
        return encoded(draw_abstractions(self._last.image, largest.boxes), ".png")

    def close(self) -> None:
        """Let go of the file or camera."""
        self._frames.close()


def encoded(picture: Pixels, suffix: str) -> bytes:
    """An RGB picture as a file's content."""
    return cv2.imencode(suffix, cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes()


def shown_name(source: Source) -> str:
    """A source's name, without its folder or password."""
    return source.name if isinstance(source, Path) else str(source)
