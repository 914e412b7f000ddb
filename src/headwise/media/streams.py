"""Cameras and streams. Their frames do not wait: one that is overtaken is dropped and counted."""

import logging
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial

import av
import cv2
import numpy as np
from av.container import InputContainer

from headwise.crops import Pixels
from headwise.errors import UnreadableError, reading
from headwise.heads import Frame
from headwise.media.sources import RECONNECT_SECONDS, Live
from headwise.media.videos import CONTAINERS, Painter, decode, decoded_frames, video_stream

log = logging.getLogger("headwise")

# Seconds of silence that count as a break, and between attempts to connect again.
TIMEOUT, RETRY = 5.0, 0.5
_OPTIONS = {
    "format_whitelist": f"{CONTAINERS},rtsp,sdp,mpjpeg,hls,jpeg_pipe",
    # Without "file", so that a server's playlist cannot name one on this computer.
    "protocol_whitelist": "http,https,httpproxy,tcp,tls,udp,rtp,crypto",
    "analyzeduration": "500000",
}

# A frame's own time, if it has one, and a way to get its pixels, which a dropped frame never needs.
type Arrival = tuple[float | None, Callable[[], Pixels]]


def read_live(source: Live, reconnect: float = RECONNECT_SECONDS) -> Generator[Frame]:
    """The newest frame, each time one is asked for, until a break outlasts `reconnect` seconds."""
    if source.is_camera:
        yield from _Feed(source, _camera(source), partial(_camera, source), reconnect).frames()
        return
    container = _connect(source)
    if container.duration and container.format.name != "rtsp":
        # A finished recording on a server can wait, so none of it is dropped.
        with _failures(source), container:
            yield from decoded_frames(container, str(source))
        return
    first, again = _stream(source, container), lambda: _stream(source, _connect(source))
    yield from _Feed(source, first, again, reconnect).frames()


@contextmanager
def _failures(source: Live) -> Iterator[None]:
    try:
        with reading(source, av.FFmpegError):
            yield
    except UnreadableError as error:
        # FFmpeg's own error, which a traceback would print, holds the password.
        raise UnreadableError(str(error)) from None


def _connect(source: Live) -> InputContainer:
    # TCP loses no packets, and passes firewalls.
    options = _OPTIONS | ({"rtsp_flags": "prefer_tcp"} if source.address.startswith("rtsp") else {})
    with _failures(source):
        try:
            return av.open(source.address, "r", container_options=options, timeout=TIMEOUT)
        except av.error.ExitError:
            raise UnreadableError(f"{source}: no answer in {TIMEOUT:g} s") from None


def _stream(source: Live, container: InputContainer) -> Generator[Arrival]:
    with _failures(source), container:
        paint = Painter(video_stream(container, str(source)))
        # A series of JPEG pictures carries no times, and FFmpeg makes some up.
        timed = container.format.name not in ("mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc")
        for start, _, frame in decode(container):
            yield start if timed else None, partial(paint, frame)


def _camera(source: Live) -> Generator[Arrival]:
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    camera = cv2.VideoCapture(int(source.address))
    try:
        while (shot := camera.read())[0]:
            yield None, partial(np.ascontiguousarray, shot[1][..., ::-1])
    finally:
        camera.release()
    raise UnreadableError(f"{source}: gives no picture; is it plugged in, allowed and free?")


class _Feed:
    """Receives on a thread of its own, and keeps only the newest frame."""

    def __init__(
        self,
        source: Live,
        first: Generator[Arrival],
        again: Callable[[], Generator[Arrival]],
        reconnect: float,
    ) -> None:
        self._source, self._again, self._reconnect = source, again, reconnect
        self._change, self._closed = threading.Condition(), threading.Event()
        self._newest: tuple[int, float, Callable[[], Pixels]] | None = None
        self._error: BaseException | None = None
        self._count, self._started, self._time, self._heard = 0, 0.0, -1e-3, 0.0
        self._thread = threading.Thread(
            target=self._run, args=(first,), name="headwise-live", daemon=True
        )

    def frames(self) -> Generator[Frame]:
        self._thread.start()
        given = 0
        try:
            while True:
                with self._change:
                    self._change.wait_for(lambda: self._newest or self._error)
                    newest, self._newest = self._newest, None
                if newest is None:
                    assert self._error
                    raise self._error
                index, seconds, pixels = newest
                yield Frame(index, seconds, pixels(), dropped=index - given)
                given += 1
        finally:
            self._closed.set()
            self._thread.join(RETRY)

    def _run(self, arrivals: Generator[Arrival]) -> None:
        try:
            self._stay_connected(lambda: arrivals)
        except BaseException as error:  # raised again where the frames are read
            with self._change:
                self._error = error
                self._change.notify()

    def _stay_connected(self, connect: Callable[[], Generator[Arrival]]) -> None:
        while not self._closed.is_set():
            before, fault = self._count, f"{self._source}: the stream ended"
            try:
                self._receive(connect())
            except UnreadableError as error:
                fault = str(error)
            if not self._count:
                raise UnreadableError(fault)
            if time.monotonic() - self._heard >= self._reconnect:
                raise UnreadableError(f"{fault}; gave up after {self._reconnect:g} s")
            if self._count > before and not self._closed.is_set():
                log.warning("%s; connecting again", fault)
            connect = self._again
            self._closed.wait(RETRY)

    def _receive(self, arrivals: Generator[Arrival]) -> None:
        offset = None
        with closing(arrivals):
            for stamp, pixels in arrivals:
                if self._closed.is_set():
                    return
                self._heard = time.monotonic()
                self._started = self._started if self._count else self._heard
                seconds = max(self._heard - self._started, self._time + 1e-3)
                if stamp is not None:
                    # Each connection's own clock starts where ours stands, so a break shows.
                    offset = seconds - stamp if offset is None else offset
                    seconds = stamp + offset
                with self._change:
                    self._newest = (self._count, seconds, pixels)
                    self._count, self._time = self._count + 1, seconds
                    self._change.notify()
