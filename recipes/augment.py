"""What cameras and codecs do to a picture, and the pasting that builds training pictures."""

import math
from functools import cache
from random import Random

import cv2
import numpy as np

from headwise import crops
from headwise.angles import Floats
from headwise.boxes import boxes_around, centres
from headwise.crops import Pixels, halve

_LEVELS = np.linspace(0, 1, 256)
_GREY = np.tile([0.299, 0.587, 0.114], (3, 1))
_NOISE = np.random.default_rng(0).standard_normal((512, 512, 3), np.float32)


def log_uniform(rng: Random, low: float, high: float) -> float:
    """A number as likely to fall in any octave as in another."""
    return low * math.pow(high / low, rng.random())


def placement(
    source: Floats, target: Floats, scale: float, turn: float, mirror: bool, stretch: float = 1
) -> Floats:
    """The affine map (2, 3) that puts the point `source` at `target`, `turn` degrees clockwise."""
    cos, sin = scale * math.cos(math.radians(turn)), scale * math.sin(math.radians(turn))
    across = -stretch if mirror else stretch
    (x, y), a, b = source, cos * across, sin * across
    return np.array([[a, -sin, target[0] - a * x + sin * y], [b, cos, target[1] - b * x - cos * y]])


def warp(image: Pixels, matrix: Floats, side: int, border: int = cv2.BORDER_CONSTANT) -> Pixels:
    """Apply a `placement` into a square. It samples, so shrink by little more than half."""
    (a, b, x), (c, d, y) = matrix.tolist()
    centred = np.array([[a, b, x + (a + b - 1) / 2], [c, d, y + (c + d - 1) / 2]])
    return np.asarray(cv2.warpAffine(image, centred, (side, side), borderMode=border))


def move_heads(boxes: Floats, matrix: Floats) -> Floats:
    """Boxes of round things after a `placement`: turning one does not make it larger."""
    linear = matrix[:, :2]
    sides = np.sqrt((boxes[..., 2:] - boxes[..., :2]) ** 2 @ (linear**2).T)
    return boxes_around(centres(boxes) @ linear.T + matrix[:, 2], sides)


def resize(image: Pixels, width: int, height: int) -> Pixels:
    """As `crops.resize`, but halving first, which is faster."""
    while image.shape[1] >= 2 * width and not (image.shape[0] % 2 or image.shape[1] % 2):
        image = halve(image)
    return crops.resize(image, width, height)


def over(sprite: Pixels, background: Pixels) -> Pixels:
    """An RGBA sprite, its colours premultiplied, over an RGB picture or sprite of the same size."""
    channels = background.shape[2]
    gap = cv2.merge([255 - sprite[..., 3]] * channels)
    behind = cv2.multiply(background, gap, scale=1 / 255)
    return np.asarray(cv2.add(cv2.merge(cv2.split(sprite)[:channels]), behind))


def patch(rng: Random, image: Pixels, side: int) -> Pixels:
    """A random square of a picture, at a random scale."""
    span = round(min(side * log_uniform(rng, 0.4, 2.5), *image.shape[:2]))
    x, y = rng.randint(0, image.shape[1] - span), rng.randint(0, image.shape[0] - span)
    return np.asarray(cv2.resize(image[y : y + span, x : x + span], (side, side)))


@cache
def _fade(side: int, edge: float) -> Pixels:
    ramp = np.linspace(-1, 1, side) ** 4
    alpha = np.clip((1 - (ramp + ramp[:, None]) ** 0.25) / (2 * edge), 0, 1)
    return np.dstack([255 * alpha] * 4).astype(np.uint8)


def feathered(rng: Random, face: Pixels) -> Pixels:
    """A tightly cut face as a sprite that fades out toward its edges."""
    fade = _fade(len(face), rng.choice((0.02, 0.05, 0.08, 0.12)))
    return np.asarray(cv2.multiply(cv2.cvtColor(face, cv2.COLOR_RGB2RGBA), fade, scale=1 / 255))


def recolour(rng: Random, image: Pixels) -> Pixels:
    """Change saturation, white balance, exposure and contrast."""
    saturation = 0 if rng.random() < 0.12 else log_uniform(rng, 0.4, 1.4)
    balance = [[rng.gauss(1, 0.06) if saturation else 1] for _ in range(3)]
    image = np.asarray(cv2.transform(image, (_GREY + saturation * (np.eye(3) - _GREY)) * balance))
    gain = rng.uniform(0.2, 0.6) if rng.random() < 0.12 else rng.uniform(0.7, 1.3)
    haze = 0.3 * rng.random() ** 5
    curve = haze + (1 - haze) * gain * _LEVELS ** log_uniform(rng, 0.6, 1.5)
    return np.asarray(cv2.LUT(image, (255 * np.minimum(curve, 1)).astype(np.uint8)))


def side_lit(rng: Random, image: Pixels) -> Pixels:
    """Put one side of a square picture in shadow."""
    ramp, turn = np.linspace(-1, 1, len(image), dtype=np.float32), rng.uniform(0, math.tau)
    across = math.cos(turn) * ramp + math.sin(turn) * ramp[:, None] + rng.gauss(0, 0.12)
    shadow = rng.uniform(0.15, 0.47) * (1 + np.tanh(log_uniform(rng, 2, 12) * across))
    return (image * (1 - shadow)[..., None]).astype(np.uint8)


def washed_out(rng: Random, image: Pixels) -> Pixels:
    """Overexpose."""
    return np.asarray(cv2.convertScaleAbs(image, alpha=rng.uniform(1.2, 2)))


def degrade(rng: Random, image: Pixels, blur: float) -> Pixels:
    """Sometimes blur (by up to `blur` pixels), sharpen, add noise and compress."""
    chance = rng.random()
    if chance < 0.15:
        image = np.asarray(cv2.GaussianBlur(image, (5, 5), rng.uniform(0.3, 0.3 + blur / 3)))
    elif chance < 0.23:
        length = rng.randint(1, max(round(blur / 2), 1)) * 2 + 1
        image = np.asarray(cv2.blur(image, (length, 1) if rng.random() < 0.7 else (1, length)))
    elif chance < 0.33:
        amount = rng.uniform(0.3, 1.2)
        image = np.asarray(cv2.addWeighted(image, 1 + amount, cv2.blur(image, (3, 3)), -amount, 0))
    if rng.random() < 0.3:
        x, y = rng.randrange(256), rng.randrange(256)
        noise = _NOISE[y : y + image.shape[0], x : x + image.shape[1]]
        level = log_uniform(rng, 1, 9)
        image = np.asarray(cv2.addWeighted(image, 1, noise, level, 0, dtype=cv2.CV_8U))
    if rng.random() < 0.4:
        image = _compressed(rng, image, ".jpg", round(95 - 75 * rng.random() ** 1.5))
    return image


def crush(rng: Random, image: Pixels) -> Pixels:
    """Compress heavily. WebP codes a picture much as H.264 codes a key frame."""
    if rng.random() < 0.65:
        return _compressed(rng, image, ".jpg", rng.randint(12, 35))
    return _compressed(rng, image, ".webp", rng.randint(5, 35))


def _compressed(rng: Random, image: Pixels, suffix: str, quality: int) -> Pixels:
    # The blocks' edges may fall anywhere on a head.
    top, left = rng.randrange(8), rng.randrange(8)
    image = np.asarray(cv2.copyMakeBorder(image, top, 0, left, 0, cv2.BORDER_REPLICATE))
    setting = cv2.IMWRITE_JPEG_QUALITY if suffix == ".jpg" else cv2.IMWRITE_WEBP_QUALITY
    coded = cv2.imencode(suffix, cv2.cvtColor(image, cv2.COLOR_RGB2BGR), [setting, quality])[1]
    return np.ascontiguousarray(np.asarray(cv2.imdecode(coded, cv2.IMREAD_COLOR_RGB))[top:, left:])
