"""The photos and videos that a user's paths stand for."""

import os
from collections.abc import Generator, Iterable
from pathlib import Path

from headwise.errors import UnreadableError, reading
from headwise.heads import Frame
from headwise.media.photos import PHOTO_SUFFIXES, read_photo

VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".ts", ".mts", ".m2ts", ".mpg", ".mpeg"),
    *(".wmv", ".asf", ".flv", ".ogv", ".3gp", ".mxf", ".gif", ".h264", ".264", ".h265", ".hevc"),
    *(".mjpeg", ".dv", ".dav", ".vob"),
}


def is_video(path: Path) -> bool:
    """Whether the name is a video's; any other file is read as a photo."""
    return path.suffix.lower() in VIDEO_SUFFIXES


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


def read_frames(path: Path) -> Generator[Frame, None, None]:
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
