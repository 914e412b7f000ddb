"""Video files, as frames that are upright and carry the file's own times."""

from collections.abc import Generator
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from headwise.crops import Pixels
from headwise.errors import UnreadableError, reading
from headwise.heads import Frame

# Playlists are left out: FFmpeg would follow them to other files and to the network.
_CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,gif,h264,hevc,m4v,mjpeg,dv,dhav"
_DURATION_SLACK = 0.5


def read_video(path: Path) -> Generator[Frame, None, None]:
    """Decode frame by frame. A damaged file gives its good frames, then an `UnreadableError`."""
    with reading(path, av.FFmpegError), _open(path) as container:
        stream = container.streams.video[0]
        reformatter = VideoReformatter()
        step = 1 / float(stream.guessed_rate or 25)
        stretch = float(stream.sample_aspect_ratio or 1)
        index, time, start, end = 0, -step, None, 0.0
        cause = ""
        try:
            for frame in container.decode(stream):
                # AVI stores only the order of decoding, and raw streams no times at all.
                stamp = frame.dts if container.format.name == "avi" else frame.pts
                if stamp is None or not frame.time_base:
                    time += step
                else:
                    seconds = float(stamp * frame.time_base)
                    # The clock starts again where recordings were joined end to end.
                    if start is None or seconds - start < time - _DURATION_SLACK:
                        start = seconds - end
                    time = seconds - start
                end = time + max(float(frame.duration * (frame.time_base or 0)), step)
                rgb = reformatter.reformat(frame, round(frame.width * stretch), None, "rgb24")
                yield Frame(index, time, _upright(np.asarray(rgb.to_ndarray(), np.uint8), frame))
                index += 1
        except av.FFmpegError as error:
            cause = f"damaged ({error.strerror})"
        stated = _stated_seconds(container)
        if not cause and end < stated - _DURATION_SLACK:
            cause = f"cut short of its stated {stated:.2f} s"
        if not index:
            raise UnreadableError(f"{path}: no frame could be decoded")
        if cause:
            raise UnreadableError(f"{path}: {cause}; it ends after {index} frames, at {end:.2f} s")


def video_seconds(path: Path) -> float:
    """The length that the file states; 0 if it states none."""
    with reading(path, av.FFmpegError), _open(path) as container:
        return _stated_seconds(container)


def _open(path: Path) -> InputContainer:
    if not path.stat().st_size and path.is_file():
        raise UnreadableError(f"{path}: the file is empty")
    limits = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "file"}
    try:
        # Without the prefix, a name such as "cam:1.mp4" is taken for an address.
        container = av.open(f"file:{path}", "r", container_options=limits)
    except (av.error.InvalidDataError, av.error.ArgumentError, av.error.EOFError):
        raise UnreadableError(f"{path}: not a video in a known format, or cut short") from None
    if not container.streams.video:
        container.close()
        raise UnreadableError(f"{path}: the file has no video stream")
    return container


def _stated_seconds(container: InputContainer) -> float:
    stream = container.streams.video[0]
    # WMV gives each stream the whole file's length.
    if stream.duration and stream.time_base and container.format.name != "asf":
        return float(stream.duration * stream.time_base)
    # Sound may run on after the picture, so the whole file's length says nothing then.
    if container.duration and len(container.streams) == 1:
        return (container.duration - max(container.start_time or 0, 0)) / av.time_base
    return 0


def _upright(image: Pixels, frame: av.VideoFrame) -> Pixels:
    """Apply the display matrix. `frame.rotation` will not do: it reports a mirror as a turn."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is not None:
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        across, down = a, d
        if abs(b) > abs(a):
            image, across, down = image.transpose(1, 0, 2), c, b
        image = image[:: -1 if down < 0 else 1, :: -1 if across < 0 else 1]
    return np.ascontiguousarray(image)
