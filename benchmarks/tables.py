"""Results as Markdown, ready for the docs."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Table(NamedTuple):
    """Named rows of figures."""

    title: str
    columns: Sequence[str]
    rows: Mapping[str, Sequence[float]]
    decimals: int = 1

    def __str__(self) -> str:
        lines = [["", *self.columns], ["---"] * (len(self.columns) + 1)]
        lines += [
            [name, *(f"{v:.{self.decimals}f}" for v in row)] for name, row in self.rows.items()
        ]
        return f"{self.title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)
