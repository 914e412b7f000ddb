"""Draws heads on a picture: boxes, arrows, track numbers and a dial."""

import cv2
import numpy as np

from headwise.angles import Floats, angles_to_facing, facing_to_picture
from headwise.boxes import boxes_around, centres, intersections
from headwise.crops import Pixels
from headwise.heads import NO_TRACK, Heads

type Colour = tuple[int, int, int]

# Cyan and orange stay apart under the common kinds of colour blindness.
TOWARD, AWAY, UNSURE = (60, 220, 255), (255, 160, 40), (200, 200, 200)
INK, PAPER = (20, 22, 28), (255, 255, 255)
UNSURE_SPREAD = 60
_SHIFT = 4
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def main_head(heads: Heads, previous_track: int = NO_TRACK) -> int:
    """The index of the largest head. The previous one stays until another is clearly larger."""
    favoured = (heads.track == previous_track) & (heads.track != NO_TRACK)
    return int(np.argmax(heads.size * np.where(favoured, 1.3, 1)))


def draw_heads(image: Pixels, heads: Heads, main: int | None = None) -> Pixels:
    """A copy of the picture with its heads marked, and a dial for the head at index `main`."""
    canvas = image.copy()
    if not len(heads):
        return canvas
    # Marks grow with the picture, so that they survive being fitted to a screen.
    unit = max(1.0, max(image.shape[:2]) / 1100)
    colours = [_colour(*pair) for pair in zip(heads.yaw, heads.spread, strict=True)]
    steps = facing_to_picture(angles_to_facing(heads.yaw, np.nan_to_num(heads.pitch)))
    for box, size, step, track, word, colour in zip(
        heads.boxes, heads.size, steps, heads.track, heads.direction, colours, strict=True
    ):
        width = round(unit * (1 if size < 40 * unit else 2))
        # Outside the box, so as not to hide a head of ten pixels.
        x1, y1, x2, y2 = box + np.array([-1, -1, 1, 1]) * (width + 1)
        outline = np.array([(x1, y1), (x2, y1), (x2, y2), (x1, y2), (x1, y1)])
        if size >= 24 * unit:
            _stroke(canvas, outline, colour, width)
            _arrow(canvas, centres(box), step * max(size, 30 * unit), colour, width + 1)
        else:
            cv2.polylines(canvas, [_fixed(outline)], False, colour, width, cv2.LINE_8, _SHIFT)
            _arrow(canvas, centres(box) + 0.7 * size * step, step * 22 * unit, colour, width)
        words = [str(track)] * int(track != NO_TRACK) + [str(word)] * int(size >= 36 * unit)
        if words:
            _label(canvas, " ".join(words), (x1 + x2) / 2, y1 - width - 1, colour, unit)
    if min(image.shape[:2]) >= 160:
        main = main_head(heads) if main is None else main
        _dial(canvas, heads[main], heads.boxes, colours[main], unit)
    return canvas


def _colour(yaw: float, spread: float) -> Colour:
    return UNSURE if spread > UNSURE_SPREAD else TOWARD if abs(yaw) <= 90 else AWAY


def _fixed(points: Floats) -> np.ndarray:
    return np.rint((points - 0.5) * 2**_SHIFT).astype(np.int32)


def _stroke(canvas: Pixels, points: Floats, colour: Colour, width: int) -> None:
    for shade, thickness in ((INK, width + 2), (colour, width)):
        cv2.polylines(canvas, [_fixed(points)], False, shade, thickness, cv2.LINE_AA, _SHIFT)


def _arrow(canvas: Pixels, start: Floats, step: Floats, colour: Colour, width: int) -> None:
    """Foreshortened like the nose: a head that faces the camera, or dead away, gets a stub."""
    length = float(np.hypot(*step))
    along = step / max(length, 1e-6) * min(4 + 2.5 * width, max(length, 3))
    across, tip = along[::-1] * (0.5, -0.5), start + step
    _stroke(canvas, np.array([start, tip - along]), colour, width)
    point = _fixed(np.array([tip, tip - along + across, tip - along - across]))
    cv2.polylines(canvas, [point], True, INK, 2, cv2.LINE_AA, _SHIFT)
    cv2.fillConvexPoly(canvas, point, colour, cv2.LINE_AA, _SHIFT)


def _label(canvas: Pixels, text: str, x: float, bottom: float, colour: Colour, unit: float) -> None:
    """Text on a dark plate, centred on x and kept inside the picture."""
    scale, thickness, pad = 0.42 * unit, round(unit), round(2 * unit)
    (width, height), _ = cv2.getTextSize(text, _FONT, scale, thickness)
    left = max(min(round(x - width / 2), canvas.shape[1] - width - pad), pad)
    base = max(round(bottom) - pad - 1, height + pad)
    cv2.rectangle(
        canvas, (left - pad, base - height - pad), (left + width + pad, base + pad), INK, -1
    )
    cv2.putText(canvas, text, (left, base), _FONT, scale, colour, thickness, cv2.LINE_AA)


def _dial(canvas: Pixels, head: Heads, keep_clear: Floats, colour: Colour, unit: float) -> None:
    """The head from above, with the camera below it and the yaw interval as a wedge."""
    radius = max(24.0, min(canvas.shape[:2]) / 13)
    gap, text = 8 * unit, 16 * unit
    reach = np.array([radius + 2 * gap, radius + gap + text])
    corners = reach + (canvas.shape[1::-1] - 2 * reach) * np.array([(1, 0), (0, 0), (1, 1), (0, 1)])
    hidden = intersections(boxes_around(corners, 2 * reach), keep_clear).sum(axis=1)
    middle = corners[hidden.argmin()]

    def rim(yaw: Floats) -> Floats:
        return middle + radius * angles_to_facing(yaw, 0)[..., ::2]

    circle = _fixed(rim(np.linspace(0, 360, 49)))
    cv2.fillPoly(canvas, [circle], INK, cv2.LINE_AA, _SHIFT)
    wedge = np.vstack([middle, rim(np.linspace(head.yaw_low[0], head.yaw_high[0], 33))])
    cv2.fillPoly(canvas, [_fixed(wedge)], [c * 0.45 for c in colour], cv2.LINE_AA, _SHIFT)
    cv2.polylines(canvas, [circle], True, PAPER, round(unit), cv2.LINE_AA, _SHIFT)
    _arrow(canvas, middle, 0.92 * (rim(head.yaw)[0] - middle), colour, round(2 * unit))
    number = f"{head.track[0]}: " if head.track[0] != NO_TRACK else ""
    _label(
        canvas, f"{number}yaw {round(head.yaw[0])}", middle[0], middle[1] - radius - 2, colour, unit
    )
    _label(canvas, "camera", middle[0], middle[1] + radius + text + 2, PAPER, unit)
