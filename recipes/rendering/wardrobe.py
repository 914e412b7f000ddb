"""Random looks: the shader's settings for skin, hair, clothes and light."""

from typing import Any

import numpy as np
from numpy.random import Generator

from headwise.angles import Floats

type Settings = dict[str, Any]

HAIR_COLOURS = np.array(
    [
        (0.07, 0.065, 0.07),
        (0.11, 0.09, 0.08),
        (0.2, 0.14, 0.1),
        (0.33, 0.23, 0.16),
        (0.5, 0.38, 0.26),
        (0.72, 0.6, 0.42),
        (0.5, 0.25, 0.13),
        (0.45, 0.44, 0.43),
        (0.75, 0.74, 0.72),
    ]
)
HAIR_SHARES = np.array([20, 20, 18, 14, 9, 8, 3, 5, 3]) / 100
ROOM_LIGHT: Settings = {
    "up": (0, 1, 0),
    "sky": (0.85, 0.85, 0.9),
    "ground": (0.4, 0.37, 0.33),
    "light_from": [(-0.45, 0.55, 0.7), (0.8, 0.3, 0.5)],
    "light_colour": [(0.6, 0.57, 0.5), (0.2, 0.2, 0.22)],
    "gloss": 0.015,
}


def _dye(rng: Generator) -> Floats:
    colour = rng.random(3)
    colour += (colour.mean() - colour) * rng.random() ** 0.7
    return colour * rng.choice([0.2, 0.35, 0.7, 1.0, 1.4])


def random_looks(rng: Generator, skin: Floats, may_be_bald: bool) -> Settings:
    """Colours of everything worn."""
    gain = rng.uniform(0.85, 1.25) * (skin.mean() / skin) ** rng.uniform(0, 0.5)
    hair = rng.choice(HAIR_COLOURS, p=HAIR_SHARES) * rng.uniform(0.8, 1.2)
    bald = may_be_bald and rng.random() < 0.15
    return {
        "skin": skin,
        "skin_gain": gain,
        "hair": (*(skin * gain if bald else hair), bald or rng.random() < 0.75),
        "shirt": (*_dye(rng), rng.random() < 0.85),
        "trousers": (*_dye(rng) * 0.6, rng.random() < 0.7),
        "mask": (*(0.6 + _dye(rng) * 0.3) * rng.choice([0.2, 1, 1]), rng.random() < 0.06),
        "hat": _dye(rng),
        "pattern": rng.random() * (rng.random() < 0.4),
        "sleeve": rng.choice([0.3, 0.62, 0.62]),
        "glasses": rng.choice([0.0, 1.0, 2.0], p=[0.83, 0.12, 0.05]),
    }


def plain_looks(rng: Generator, skin: Floats) -> Settings:
    """Random colours, with the avatar's own face and nothing over it."""
    plain = {"photo_gain": (0, 0, 0), "pattern": 0, "mask": (0, 0, 0, 0), "glasses": 0}
    return random_looks(rng, skin, may_be_bald=False) | plain


def random_light(rng: Generator, up: Floats) -> Settings:
    """Soft light from above and two lamps, in the camera's axes."""
    lamps = rng.normal(size=(2, 3)) + 0.8 * up + (0, 0, 0.4)
    sky = rng.uniform(0.25, 1.1) * rng.normal(1, 0.06, 3)
    return {
        "up": up,
        "sky": sky,
        "ground": sky * rng.uniform(0.15, 0.8),
        "light_from": lamps / np.linalg.norm(lamps, axis=1, keepdims=True),
        "light_colour": rng.random((2, 1)) ** 1.5 * [[1.5], [0.5]] * rng.normal(1, 0.08, (2, 3)),
        "gloss": 0.1 * rng.random() ** 2,
    }
