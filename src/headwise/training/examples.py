"""Labelled heads."""

from dataclasses import dataclass, field, replace

import numpy as np

from headwise.angles import Floats, angles_to_facing
from headwise.boxes import BoxKind, as_heads, centres, face_of_skull, sizes, skull_of_face
from headwise.crops import Pixels, halve, resize

# No method sees a head larger than half of this.
_LARGEST_KEPT = 192


@dataclass(frozen=True, eq=False)
class Example:
    """A picture, one box in it, and that head's pose; NaN where an angle was not labelled."""

    image: Pixels
    box: Floats
    kind: BoxKind
    yaw: float
    pitch: float
    roll: float
    person: str
    columns: dict[str, str] = field(default_factory=dict)

    @property
    def head_size(self) -> float:
        """The head's size in pixels."""
        return float(sizes(as_heads(self.box, self.kind)))

    def box_as(self, kind: BoxKind) -> Floats:
        """The box, or where one of the other kind would be. For training only: it uses the pose."""
        if kind == self.kind:
            return self.box
        convert = skull_of_face if kind == "head" else face_of_skull
        return convert(self.box, angles_to_facing(self.yaw, np.nan_to_num(self.pitch)))

    def at_size(self, size: int) -> Example:
        """The whole picture resized, by area averaging, until the head is `size` pixels."""
        before = np.array(self.image.shape[1::-1])
        after = np.rint(before * size / self.head_size).astype(int).clip(1)
        image = resize(self.image, *after.tolist())
        return replace(self, image=image, box=self.box * np.tile(after / before, 2))

    def trimmed(self) -> Example:
        """Only the head and its surroundings, so that thousands of photos fit in memory."""
        middle = centres(as_heads(self.box, self.kind))
        last = np.array(self.image.shape[1::-1]) - 1
        x1, y1 = np.clip(middle - self.head_size, 0, last).astype(int)
        x2, y2 = np.clip(middle + self.head_size, 0, last).astype(int) + 1
        image, scale = self.image[y1:y2, x1:x2], 1
        while self.head_size / scale > _LARGEST_KEPT and min(image.shape[:2]) > 1:
            image, scale = halve(image), 2 * scale
        return replace(self, image=image.copy(), box=(self.box - (x1, y1, x1, y1)) / scale)
