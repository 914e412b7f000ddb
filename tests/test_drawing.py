from dataclasses import replace

import numpy as np
import pytest

from headwise import Heads
from headwise.output import drawing


def heads_at(boxes, yaw, pitch=0.0, spread=10.0):
    ones = np.ones(len(boxes))
    angles = np.array([yaw, pitch, 0, spread, yaw - spread, yaw + spread])[:, None] * ones
    return Heads(np.array(boxes, float), ones, np.arange(1, len(boxes) + 1), *angles)


def marked(picture, colour):
    return np.argwhere(np.abs(picture.astype(int) - colour).max(axis=2) < 40)[:, ::-1]


@pytest.mark.parametrize(
    ("yaw", "pitch", "spread", "colour", "tip"),
    [
        (80, 0, 10, drawing.TOWARD, (25, 0)),
        (-110, 0, 10, drawing.AWAY, (-23, 0)),
        (0, -70, 90, drawing.UNSURE, (0, 23)),
    ],
)
def test_a_ten_pixel_head_gets_an_arrow_that_reaches_well_beyond_it(
    yaw, pitch, spread, colour, tip
):
    image = np.zeros((100, 100, 3), np.uint8)
    heads = heads_at([[45, 45, 55, 55]], yaw, pitch, spread)
    picture = drawing.draw_heads(image, replace(heads, track=np.array([-1])))
    assert np.abs(marked(picture, colour) - 50 - tip).sum(axis=1).min() <= 2
    assert np.abs(marked(picture, colour) - 50 + tip).sum(axis=1).min() > 3
    assert not image.any()


def test_the_dial_keeps_clear_of_heads():
    image = np.zeros((300, 400, 3), np.uint8)
    picture = drawing.draw_heads(image, heads_at([[340, 30, 380, 70], [20, 30, 50, 60]], 0))
    assert picture[-100:, -100:].any()


def test_the_main_head_does_not_flicker():
    heads = heads_at([[0, 0, 50, 50], [0, 0, 55, 55], [0, 0, 10, 10]], 0)
    assert [drawing.main_head(heads, track) for track in (-1, 1, 3)] == [1, 0, 1]
