"""Tables of figures."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from headwise.output.text import printable


class Table(NamedTuple):
    """Named rows of figures; NaN where there is none. As text it is Markdown."""

    title: str
    columns: Sequence[str]
    rows: Mapping[str, Sequence[float]]
    decimals: int = 1
    axis: str = ""
    """What the columns step through, if the rows can be plotted as lines."""

    def __str__(self) -> str:
        lines = [["", *map(printable, self.columns)]]
        for name, row in self.rows.items():
            figures = ("-" if math.isnan(v) else f"{v:.{self.decimals}f}" for v in row)
            lines.append([printable(name), *figures])
        first, *widths = (max(3, *map(len, column)) for column in zip(*lines, strict=True))
        lines.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in widths)])
        text = f"{printable(self.title)}\n\n"
        for name, *cells in lines:
            padded = [name.ljust(first), *map(str.rjust, cells, widths, strict=True)]
            text += f"| {' | '.join(padded)} |\n"
        return text
