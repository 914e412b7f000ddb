"""The photos and videos that a user's words stand for."""

import os
import re
from collections.abc import Generator, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from headwise.errors import InputError, UnreadableError, reading
from headwise.heads import Frame
from headwise.media.photos import PHOTO_SUFFIXES, read_photo
from headwise.media.prefetch import prefetch

VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".ts", ".mts", ".m2ts", ".mpg", ".mpeg"),
    *(".wmv", ".asf", ".flv", ".ogv", ".3gp", ".mxf", ".gif", ".h264", ".264", ".h265", ".hevc"),
    *(".mjpeg", ".dv", ".dav", ".vob"),
}
SCHEMES = ("rtsp", "rtsps", "http", "https")
RECONNECT_SECONDS = 60.0
# Many cameras take their password in the path or the query.
_SECRET = re.compile(r"((?:pass|pw|token|key|auth|secret|sig|cred)[\w-]*=)[^&]*", re.IGNORECASE)


@dataclass(frozen=True)
class Live:
    """A camera's number or a stream's URL. As text it has no password."""

    address: str = field(repr=False)

    @property
    def is_camera(self) -> bool:
        """Whether it is a camera on this computer."""
        return self.address.isdecimal()

    def __str__(self) -> str:
        if self.is_camera:
            return f"camera {self.address}"
        text = _SECRET.sub(r"\1***", re.sub("//[^/]*@", "//", self.address))
        # A password may itself hold a slash.
        return re.sub("//.*@", "//", text, flags=re.DOTALL)


type Source = Path | Live


def as_source(text: str | int | os.PathLike[str]) -> Source:
    """A path, a camera's number or a URL. A number that names a file or folder is that."""
    if isinstance(text, int):
        return Live(str(text))
    if isinstance(text, str) and (url := re.match(r"([a-zA-Z][a-zA-Z0-9+]+)://", text)):
        if url[1].lower() not in SCHEMES:
            raise InputError(f"{Live(text)}: expected a URL of {', '.join(SCHEMES)}")
        return Live(url[0].lower() + text[url.end() :])
    number = isinstance(text, str) and re.fullmatch("[0-9]{1,2}", text)
    return Live(str(text)) if number and not Path(text).exists() else Path(text)


def is_video(source: Source) -> bool:
    """Whether it is live or has a video's name; any other file is read as a photo."""
    return isinstance(source, Live) or source.suffix.lower() in VIDEO_SUFFIXES


def list_sources(paths: Iterable[Path]) -> list[Path]:
    """The paths, with each folder replaced by the photos and videos under it, in name order.

    A file comes once. What is missing, and a folder that is empty or cannot be listed, stays in
    the list, so that it is reported in its turn.
    """
    sources: dict[str, Path] = {}
    for path in paths:
        for source in (os.path.isdir(path) and _under(path)) or [path]:  # noqa: PTH112
            sources.setdefault(os.path.abspath(source), source)  # noqa: PTH100
    return list(sources.values())


def _under(folder: Path) -> list[Path]:
    found, wanted = [], PHOTO_SUFFIXES | VIDEO_SUFFIXES
    walk = os.walk(folder, onerror=lambda error: found.append(Path(error.filename)))
    for parent, folders, names in walk:
        # Hidden entries are caches and macOS's "._" companions.
        folders[:] = [name for name in folders if not name.startswith(".")]
        files = (Path(parent, name) for name in names if not name.startswith("."))
        found += [file for file in files if file.suffix.lower() in wanted]
    return sorted(found)


def frames_of(source: Source, reconnect: float = RECONNECT_SECONDS) -> Generator[Frame]:
    """A file's frames, decoded ahead, or the newest of a live source's."""
    if isinstance(source, Path):
        return prefetch(read_frames(source))
    from headwise.media.streams import read_live

    return read_live(source, reconnect)


def read_frames(path: Path) -> Generator[Frame]:
    """A video's frames, or a photo as frame 0."""
    with reading(path):
        if path.is_dir():
            next(path.iterdir(), None)
            raise UnreadableError(f"{path}: the folder holds no photos or videos")
    if is_video(path):
        from headwise.media.videos import read_video

        yield from read_video(path)
    else:
        yield Frame(0, 0.0, read_photo(path))
