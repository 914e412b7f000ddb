"""Reads and checks a scene file."""

import math
import tomllib
from pathlib import Path
from typing import Any

import numpy as np

from headwise.angles import Floats
from headwise.attention.scene import WITHIN, AngleRange, Moment, Place, Rules, Scene, Target
from headwise.camera import Camera
from headwise.errors import InputError, check_size, reading

FORMAT_VERSION = 1
MOST_BYTES = 2**20
_FAR = 1e6


class _Table:
    """A TOML table that knows its own name, for the errors."""

    def __init__(self, name: str, values: object, keys: str | None) -> None:
        """`keys` lists those allowed, in any letter case; with None, they are the user's names."""
        if not isinstance(values, dict):
            raise InputError(f"{name} is {values!r}; expected a table, such as [{name}.name]")
        self.name, self.values = name, values if keys is None else {}
        for key, value in values.items() if keys else ():
            if key.lower() not in str(keys).split(", "):
                raise InputError(f"{self.path(key)} is not known; expected one of {keys}")
            if key.lower() in self.values:
                raise InputError(f"{self.path(key)} is given twice")
            self.values[key.lower()] = value

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def path(self, key: str) -> str:
        return f"{self.name}.{key}".lstrip(".")

    def fault(self, key: str, expected: str) -> InputError:
        given = repr(self.values[key]) if key in self else "missing"
        return InputError(f"{self.path(key)} is {given}; expected {expected}")

    def table(self, key: str, keys: str | None = None) -> _Table:
        return _Table(self.path(key), self.values.get(key, {}), keys)

    def number(
        self, key: str, what: str, low: float, high: float, default: float = math.nan
    ) -> float:
        value = self.values.get(key, default)
        if type(value) not in (int, float) or not low <= value <= high:
            limits = f"from {low:g}" + (f" to {high:g}" if high < _FAR else "")
            raise self.fault(key, f"{what} {limits}")
        return float(value)

    def numbers(self, key: str, shape: tuple[int, ...], expected: str) -> Floats:
        values = np.array(self.values.get(key), object)
        fits = values.shape[-1:] == shape[-1:] and values.ndim == len(shape)
        if not fits or len(values) < shape[0]:
            raise self.fault(key, expected)
        if not all(type(value) in (int, float) and abs(value) < _FAR for value in values.flat):
            raise self.fault(key, expected)
        return values.astype(float)

    def box(self) -> Floats:
        expected = "[x1, y1, x2, y2] in pixels, with x1 < x2 and y1 < y2"
        box = self.numbers("box", (4,), expected)
        if not (box[:2] < box[2:]).all():
            raise self.fault("box", expected)
        return box

    def span(self, key: str, default: tuple[float, float], most: int) -> tuple[float, float]:
        if key not in self:
            return default
        expected = f"[from, to] in rising degrees within ±{most}"
        expected += "; behind is [150, 210]" * (key == "yaw")
        low, high = self.numbers(key, (2,), expected).tolist()
        if not -most <= low < high <= min(most, low + 360):
            raise self.fault(key, expected)
        return low, high

    def only(self, keys: str, reason: str) -> None:
        for key in self.values.keys() - keys.split():
            raise InputError(f"{self.path(key)} does not go with {reason}")


def read_scene(path: Path | None) -> Scene:
    """The scene in a TOML file; with no file, one whose only target is the camera."""
    if path is None:
        return Scene()
    try:
        return to_scene(read_toml(path))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_toml(path: Path) -> dict[str, Any]:
    """A scene file's tables, unchecked."""
    with reading(path):
        check_size(path, MOST_BYTES)
        try:
            return tomllib.loads(path.read_text("utf-8-sig"))
        except UnicodeDecodeError:
            raise InputError("not UTF-8 text; save it as UTF-8") from None
        except tomllib.TOMLDecodeError as error:
            hint = "write key = value, with decimal points, and quotes round text"
            raise InputError(f"{error}; {hint}") from None


def to_scene(tables: object) -> Scene:
    """The scene that such tables describe."""
    top = _Table("", tables, "version, camera, targets, regions, looks")
    if top.values.get("version", FORMAT_VERSION) != FORMAT_VERSION:
        raise top.fault("version", f"{FORMAT_VERSION}; a later one needs a newer headwise")
    camera, moment = _camera(top) if "camera" in top else (None, None)
    listed = top.table("regions")
    regions = {name: _region(listed.table(name, "box, polygon")) for name in listed.values}
    listed, keys = top.table("targets"), "yaw, pitch, position, size, box, distance, within, region"
    targets = {name: _target(listed.table(name, keys), list(regions)) for name in listed.values}
    for name, target in targets.items():
        if not camera and not (isinstance(target, Place) and target.is_camera):
            raise InputError(f"camera.fov is missing; targets.{name} needs the field of view")
    looks = top.table("looks", "shortest, longest_gap, most_spread")
    rules = Rules(
        looks.number("shortest", "seconds", 0, _FAR, Rules.shortest),
        looks.number("longest_gap", "seconds", 0, _FAR, Rules.longest_gap),
        looks.number("most_spread", "degrees", 0, 180, Rules.most_spread),
    )
    return Scene(camera, moment, targets or Scene().targets, regions, rules)


def _camera(top: _Table) -> tuple[Camera, Moment | None]:
    table = top.table("camera", "fov, tilt, pan, roll, straight_ahead")
    camera = Camera(
        table.number("fov", "degrees across the picture,", 1, 170),
        table.number("tilt", "degrees downward", -90, 90, 0),
        table.number("pan", "degrees", -180, 180, 0),
        table.number("roll", "degrees", -180, 180, 0),
    )
    if "straight_ahead" not in table:
        return camera, None
    table.only("fov straight_ahead", "straight_ahead, which gives the camera's turn")
    moment = table.table("straight_ahead", "time, source, track")
    if not isinstance(source := moment.values.get("source"), str | None):
        raise moment.fault("source", "a source's name, in quotes")
    track = int(moment.number("track", "a track number", 0, _FAR**2)) if "track" in moment else None
    return camera, Moment(moment.number("time", "seconds", 0, _FAR**2), source, track)


def _region(table: _Table) -> Floats:
    if "polygon" in table:
        table.only("polygon", "polygon")
        return table.numbers("polygon", (3, 2), "three or more [x, y] corners, in pixels")
    return table.box()[[[0, 1], [2, 1], [2, 3], [0, 3]]]


def _target(table: _Table, regions: list[str]) -> Target:
    region = table.values.get("region")
    if region is not None and region not in regions:
        raise table.fault("region", f"one of the scene's regions: {', '.join(regions) or 'none'}")
    if "yaw" in table or "pitch" in table:
        table.only("yaw pitch region", "a range of angles")
        yaw, pitch = table.span("yaw", AngleRange.yaw, 360), table.span("pitch", (-90, 90), 90)
        return AngleRange(yaw, pitch, region)
    within = table.number("within", "degrees", 0, 180, WITHIN)
    if "box" in table:
        table.only("box distance within region", "box")
        distance = table.number("distance", "metres from the camera,", 0.01, _FAR)
        return Place(box=tuple(table.box()), distance=distance, within=within, region=region)
    expected = "[right, up, back] in metres from the camera; or else yaw, pitch or box"
    position = tuple(table.numbers("position", (3,), expected))
    table.only("position size within region", "position")
    return Place(position, table.number("size", "metres", 0, _FAR, 0), within=within, region=region)
