"""Saves annotated copies of photos and videos."""

import os
from fractions import Fraction
from pathlib import Path
from typing import Any

import cv2
from PIL import Image

from headwise.errors import InputError
from headwise.heads import NO_TRACK, Frame
from headwise.media.sources import Source, is_video
from headwise.output.drawing import draw_heads, main_head

PHOTO_COPIES = (".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".bmp")
VIDEO_COPIES = (".mp4", ".mov", ".mkv")
_TICK = Fraction(1, 90_000)


def plan_copies(sources: list[Source], target: Path) -> dict[Source, Path]:
    """Where the copy of each source goes.

    For one source, a target that has a suffix is the copy itself. Otherwise it is a folder,
    laid out as the sources are.
    """
    if target.suffix and not target.is_dir():
        if len(sources) == 1:
            if target.suffix.lower() not in (suffixes := _suffixes(sources[0])):
                raise InputError(
                    f"{target}: the copy of {sources[0]} must end in {', '.join(suffixes)}"
                )
            return {sources[0]: target}
        if target.suffix.lower() in PHOTO_COPIES + VIDEO_COPIES:
            raise InputError(f"{target}: several sources need a folder for their copies")
    places = {s: Path(os.path.abspath(s)) for s in sources if isinstance(s, Path)}  # noqa: PTH100
    if not places:
        raise InputError(f"{target}: a camera's or stream's copy needs a name, such as copy.mkv")
    # A mistyped source should not change where the others' copies go.
    folders = [place.parent for place in places.values() if os.path.isfile(place)]  # noqa: PTH113
    root = os.path.commonpath(folders) if folders else None
    copies: dict[Source, Path] = {}
    for source, place in places.items():
        if root and place.parent.is_relative_to(root):
            copy, suffixes = target / place.relative_to(root), _suffixes(source)
            suitable = copy.suffix.lower() in suffixes
            copies[source] = copy if suitable else copy.with_name(copy.name + suffixes[0])
    return copies


def _suffixes(source: Source) -> tuple[str, ...]:
    return VIDEO_COPIES if is_video(source) else PHOTO_COPIES


def open_copy(path: Path) -> PhotoCopy | VideoCopy:
    """Start the copy that `plan_copies` put at `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return VideoCopy(path) if path.suffix.lower() in VIDEO_COPIES else PhotoCopy(path)


class PhotoCopy:
    """Saves one annotated picture."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def add(self, frame: Frame) -> None:
        """Draw and save."""
        picture = Image.fromarray(draw_heads(frame.image, frame.heads))
        # Full colour resolution keeps thin marks sharp.
        lossy = self._path.suffix.lower() in (".jpg", ".jpeg", ".webp")
        options: dict[str, Any] = {"quality": 92, "subsampling": 0} if lossy else {}
        picture.save(self._path, compress_level=2, **options)

    def close(self) -> None:
        """Nothing is left open."""


class VideoCopy:
    """Encodes annotated frames as H.264, at their own times."""

    def __init__(self, path: Path) -> None:
        import av

        self._container = av.open(f"file:{path}", "w")
        options = {"preset": "superfast", "crf": "20"}
        self._stream = self._container.add_stream("libx264", options=options, time_base=_TICK)
        self._last_tick, self._main_track = -1, NO_TRACK

    def add(self, frame: Frame) -> None:
        """Draw and encode the next frame."""
        import av

        main = None
        if len(frame.heads):
            main = main_head(frame.heads, self._main_track)
            self._main_track = frame.heads.track[main]
        image = draw_heads(frame.image, frame.heads, main)
        # Players need even sides.
        height, width = image.shape[:2]
        even = cv2.copyMakeBorder(image, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
        if self._last_tick < 0:
            self._stream.cctx.height, self._stream.cctx.width = even.shape[:2]
        picture = av.VideoFrame.from_ndarray(even, format="rgb24")  # type: ignore[arg-type]
        self._last_tick = max(round(frame.time / _TICK), self._last_tick + 1)
        picture.pts, picture.time_base = self._last_tick, _TICK
        self._container.mux(self._stream.encode(picture))

    def close(self) -> None:
        """Finish the file, so that it plays."""
        with self._container:
            self._container.mux(self._stream.encode())
