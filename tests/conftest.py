import csv
import io
import os
import signal
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
import pytest
from PIL import Image

from headwise import Estimator
from headwise.cli import main
from headwise.cli.demo import SAMPLE


@pytest.fixture(scope="session")
def estimator():
    return Estimator(threads=1)


@pytest.fixture(scope="session")
def hall():
    """The demo's rendered scene."""
    with Image.open(SAMPLE) as picture:
        return np.asarray(picture)


@pytest.fixture(scope="session")
def truth():
    """The head boxes and angles that the scene was rendered with."""
    table = np.loadtxt(SAMPLE.with_suffix(".csv"), delimiter=",", skiprows=1, usecols=range(1, 8))
    return table[:, :4], table[:, 4:]


@pytest.fixture(scope="session")
def data():
    if "HEADWISE_DATA" not in os.environ:
        pytest.skip("HEADWISE_DATA does not name the real data")
    return Path(os.environ["HEADWISE_DATA"]).resolve()


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs `headwise` in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", Image.MAX_IMAGE_PIXELS)
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Result(stop.value.code or 0, *capsys.readouterr())

    return run


def read_rows(path):
    return list(csv.DictReader(io.StringIO(Path(path).read_text(encoding="utf-8"))))


def write_video(path, images, times=None, codec="libx264", pixels="yuv420p", setup=None, **options):
    """Encode RGB arrays, ten a second unless `times` gives their seconds."""
    tick = Fraction(1, 1000) if times else Fraction(1, 10)
    with av.open(f"file:{path}", "w", container_options=options) as container:
        stream = container.add_stream(codec, rate=10, time_base=tick)
        stream.cctx.height, stream.cctx.width = images[0].shape[:2]
        stream.cctx.pix_fmt = pixels
        if setup:
            setup(stream)
        for index, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), format="rgb24")
            frame.pts, frame.time_base = round(times[index] * 1000) if times else index, tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


@pytest.fixture(scope="session")
def quadrants():
    """A picture that looks different in each of the eight orientations."""
    colours = np.array([[(220, 40, 40), (40, 200, 40)], [(40, 40, 220), (230, 230, 230)]], np.uint8)
    return colours.repeat(32, axis=0).repeat(48, axis=1)
