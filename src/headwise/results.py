"""A saved result in memory: what the commands after `run` work on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headwise.angles import Floats, Mask, angles_to_rotation
from headwise.errors import InputError


@dataclass(frozen=True, eq=False)
class Results:
    """Rows as parallel arrays. Every number is a float, NaN where unknown; text is `str`."""

    columns: dict[str, NDArray[Any]]
    names: list[str]
    """The sources, in order of appearance."""
    source: NDArray[np.intp]
    """Each row's place in `names`."""

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self.columns[column]

    def rows(self, which: Mask | NDArray[np.intp]) -> Results:
        """Some of the rows."""
        columns = {name: values[which] for name, values in self.columns.items()}
        return Results(columns, self.names, self.source[which])

    def of(self, name: str | None, asked_by: str) -> Results:
        """One source's rows. It need not be named if it is the only one."""
        matches = [i for i, n in enumerate(self.names) if name in (None, n, n.rpartition("/")[2])]
        matches = [self.names.index(name)] if name in self.names else matches
        if len(matches) != 1:
            some = ", ".join(self.names[:3]) + ", ..." * (len(self.names) > 3)
            raise InputError(f"{asked_by} must name one of the result's sources: {some}")
        return self.rows(self.source == matches[0])

    @property
    def is_head(self) -> Mask:
        """Which rows are of a head."""
        return ~np.isnan(self["x1"])

    @cached_property
    def boxes(self) -> Floats:
        """Shape (n, 4)."""
        return np.column_stack([self[name] for name in ("x1", "y1", "x2", "y2")])

    @cached_property
    def picture(self) -> Floats:
        """The picture's width and height, shape (n, 2)."""
        return np.column_stack([self["image_width"], self["image_height"]])

    @property
    def rotation(self) -> Floats:
        """Shape (n, 3, 3), taking a head as level where its model gave no pitch or roll."""
        return angles_to_rotation(self["yaw"], *(np.nan_to_num(self[n]) for n in ("pitch", "roll")))
