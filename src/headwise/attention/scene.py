"""What a scene says: the camera, the targets that heads may face, and regions of the picture."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from headwise.angles import Floats, Mask, angle_between, angles_to_facing, rotation_to_angles, wrap
from headwise.boxes import centres
from headwise.camera import Camera
from headwise.errors import InputError
from headwise.results import Results

# Eyes do part of each turn, so a head seldom points straight at what it looks at.
WITHIN = 25.0
# Seconds on either side of the moment when someone faced straight ahead.
_MOMENT = 0.5


@dataclass(frozen=True)
class Moment:
    """When someone, or everyone in view, faced straight ahead."""

    time: float
    source: str | None = None
    track: int | None = None


@dataclass(frozen=True)
class AngleRange:
    """A target that is a range of room angles."""

    yaw: tuple[float, float] = (-180, 180)
    pitch: tuple[float, float] = (-90, 90)
    region: str | None = None

    def outside(self, room: Room) -> Floats:
        """Degrees by which each head misses; zero or less if it does not."""
        yaw, pitch, _ = room.angles
        across = abs(wrap(yaw - np.mean(self.yaw))) - np.ptp(self.yaw) / 2
        upward = abs(pitch - np.mean(self.pitch)) - np.ptp(self.pitch) / 2
        if self.pitch == AngleRange.pitch:
            pitch, upward = np.nan_to_num(pitch), np.zeros(len(pitch))
        return np.hypot(across.clip(0) * np.cos(np.radians(pitch)), upward.clip(0))


@dataclass(frozen=True)
class Place:
    """A target that is somewhere: at a `position` in the room, or in a `box` in the picture."""

    position: tuple[float, ...] = (0, 0, 0)
    size: float = 0
    box: tuple[float, ...] | None = None
    distance: float = 0
    within: float = WITHIN
    region: str | None = None

    @property
    def is_camera(self) -> bool:
        """Whether it is the lens itself, which angles are measured against anyway."""
        return not (self.box or self.size or any(self.position))

    def outside(self, room: Room) -> Floats:
        """Degrees by which each head misses; zero or less if it does not."""
        heads, camera = room.heads, room.camera
        if self.is_camera:
            ahead = angles_to_facing(heads["yaw"], np.nan_to_num(heads["pitch"]))[:, 2]
            return np.degrees(np.arccos(ahead)) - self.within
        place, radius = np.array(self.position), np.array(self.size / 2)
        if self.box:
            low, high = (camera.rays(c, heads.picture) for c in np.reshape(self.box, (2, 2)))
            scale = self.distance / np.linalg.norm(low + high, axis=1, keepdims=True)
            place = scale * (low + high) @ camera.to_room.T
            radius = scale[:, 0] * abs(high - low)[:, :2].mean(axis=1)
        toward = place - camera.positions(heads.boxes, heads.picture) @ camera.to_room.T
        reach = np.degrees(np.arctan2(radius, np.linalg.norm(toward, axis=1)))
        return angle_between(room.rotation[..., 2], toward) - reach - self.within


type Target = AngleRange | Place


@dataclass(frozen=True)
class Rules:
    """What counts as a look."""

    shortest: float = 0.5
    """Seconds of looking that make a look, and of being seen that make a passer."""
    longest_gap: float = 0.5
    most_spread: float = 35


@dataclass(frozen=True, eq=False)
class Scene:
    """With nothing said, the one target is the camera."""

    camera: Camera | None = None
    straight_ahead: Moment | None = None
    targets: dict[str, Target] = field(default_factory=lambda: {"camera": Place()})
    regions: dict[str, Floats] = field(default_factory=dict)
    """Each region's corners (n, 2), in pixels."""
    rules: Rules = Rules()

    def settled(self, results: Results) -> Scene:
        """The same, with the camera's turn worked out from `straight_ahead`."""
        if not (self.camera and (moment := self.straight_ahead)):
            return self
        rows = results.of(moment.source, "camera.straight_ahead.source")
        chosen = (abs(rows["time"] - moment.time) <= _MOMENT) & ~np.isnan(rows["pitch"])
        heads = rows.rows(chosen & (moment.track is None or rows["track"] == moment.track))
        if not len(heads):
            who = "no head" if moment.track is None else f"no head of track {moment.track}"
            raise InputError(f"camera.straight_ahead: {who} has a pitch at {moment.time:g} s")
        ahead = np.median(Room(self, heads).rotation[..., 2], axis=0)
        return replace(self, camera=self.camera.aligned(ahead), straight_ahead=None)


@dataclass(frozen=True, eq=False)
class Room:
    """Rows of a result, seen in a settled scene."""

    scene: Scene
    heads: Results

    @property
    def camera(self) -> Camera:
        """The scene's; `read_scene` sees that it has one wherever one is needed."""
        return self.scene.camera or Camera()

    @cached_property
    def rotation(self) -> Floats:
        """Each head's rotation in the room's axes."""
        sights = self.camera.sights(self.heads.boxes, self.heads.picture)
        return self.camera.to_room @ sights @ self.heads.rotation

    @cached_property
    def angles(self) -> tuple[Floats, Floats, Floats]:
        """Room yaw, pitch and roll; unknown where the head's own are."""
        yaw, pitch, roll = rotation_to_angles(self.rotation)
        return yaw, pitch + 0 * self.heads["pitch"], roll + 0 * self.heads["roll"]

    def inside(self, region: str) -> Mask:
        """Which heads have their middle in a region."""
        (x, y), corners = self._middles, self.scene.regions[region].tolist()
        inside = np.zeros(len(x), bool)
        for (x1, y1), (x2, y2) in zip(corners, corners[1:] + corners[:1], strict=True):
            if y1 != y2:
                inside ^= ((y1 > y) != (y2 > y)) & (x < x1 + (y - y1) * ((x2 - x1) / (y2 - y1)))
        return inside

    def region_names(self) -> NDArray[np.object_]:
        """The first region that holds each head; None where there is none."""
        names = np.full(len(self.heads), None, object)
        for name in reversed(self.scene.regions):
            names[self.inside(name)] = name
        return names

    @cached_property
    def _middles(self) -> Floats:
        return np.ascontiguousarray(centres(self.heads.boxes).T)
