"""Video files, as frames that are upright and carry the file's own times."""

from collections.abc import Generator, Iterator
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from headwise.crops import Pixels
from headwise.errors import UnreadableError, reading
from headwise.heads import Frame

# Playlists are left out: FFmpeg would follow them to other files and to the network.
CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,gif,h264,hevc,m4v,mjpeg,dv,dhav"
# Above 12K cinema and panoramic cameras.
MOST_PIXELS = 100_000_000
_DURATION_SLACK = 0.5


def read_video(path: Path) -> Generator[Frame]:
    """Decode frame by frame. A damaged file gives its good frames, then an `UnreadableError`."""
    with reading(path, av.FFmpegError), _open(path) as container:
        yield from decoded_frames(container, str(path))


def decoded_frames(container: InputContainer, name: str) -> Iterator[Frame]:
    """The same from an open container."""
    paint, count, end, cause = Painter(video_stream(container, name)), 0, 0.0, ""
    try:
        for start, end, frame in decode(container):  # noqa: B007
            yield Frame(count, start, paint(frame))
            count += 1
    except av.FFmpegError as error:
        cause = f"damaged ({error.strerror})"
    stated = _stated_seconds(container)
    if not cause and end < stated - _DURATION_SLACK:
        cause = f"cut short of its stated {stated:.2f} s"
    if not count:
        raise UnreadableError(f"{name}: no frame could be decoded")
    if cause:
        raise UnreadableError(f"{name}: {cause}; it ends after {count} frames, at {end:.2f} s")


def video_stream(container: InputContainer, name: str) -> av.VideoStream:
    """The stream to decode, if its frames are within the limit."""
    if not container.streams.video:
        raise UnreadableError(f"{name}: has no video stream")
    stream = container.streams.video[0]
    if not stream.cctx:
        raise UnreadableError(f"{name}: its video is in an unknown codec")
    if (
        stream.cctx.width * stream.cctx.height * max(stream.sample_aspect_ratio or 1, 1)
        > MOST_PIXELS
    ):
        raise UnreadableError(f"{name}: its frames pass the limit of {MOST_PIXELS:,} pixels")
    stream.cctx.options = {"max_pixels": str(MOST_PIXELS)}
    return stream


def decode(container: InputContainer) -> Iterator[tuple[float, float, av.VideoFrame]]:
    """Each frame, with the seconds from the first one at which it starts and ends."""
    stream = container.streams.video[0]
    step = 1 / float(stream.guessed_rate or 25)
    time, start, end = -step, None, 0.0
    for frame in _decodable(container):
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
        yield time, end, frame


def _decodable(container: InputContainer) -> Iterator[av.VideoFrame]:
    """Goes on past bad packets, and raises the first one's error at the end.

    Those before the first frame are no damage: a stream may be joined between key frames.
    """
    started, damage = False, None
    for packet in container.demux(container.streams.video[0]):
        try:
            for frame in packet.decode():
                started = True
                yield frame
        except av.error.InvalidDataError as error:
            damage = damage or (error if started else None)
    if damage:
        raise damage


class Painter:
    """Turns a stream's frames into the RGB pixels that a player would show."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._reformatter = VideoReformatter()
        self._stretch = float(stream.sample_aspect_ratio or 1)

    def __call__(self, frame: av.VideoFrame) -> Pixels:
        width = max(round(frame.width * self._stretch), 1)
        rgb = self._reformatter.reformat(frame, width, None, "rgb24")
        return _upright(np.asarray(rgb.to_ndarray(), np.uint8), frame)


def video_seconds(path: Path) -> float:
    """The length that the file states; 0 if it states none."""
    with reading(path, av.FFmpegError), _open(path) as container:
        video_stream(container, str(path))
        return _stated_seconds(container)


def _open(path: Path) -> InputContainer:
    if not path.stat().st_size and path.is_file():
        raise UnreadableError(f"{path}: the file is empty")
    limits = {"format_whitelist": CONTAINERS, "protocol_whitelist": "file"}
    try:
        # Without the prefix, a name such as "cam:1.mp4" is taken for an address.
        return av.open(
            f"file:{path}", "r", container_options=limits, options={"max_pixels": str(MOST_PIXELS)}
        )
    except av.error.InvalidDataError, av.error.ArgumentError, av.error.EOFError:
        raise UnreadableError(f"{path}: not a video in a known format, or cut short") from None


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
