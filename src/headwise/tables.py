"""Reads CSV tables as people and spreadsheets save them."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from headwise.errors import InputError, reading


@dataclass(frozen=True)
class Row:
    """One line of a table, by lower-case column name."""

    path: Path
    line: int
    cells: dict[str, str]

    def text(self, column: str) -> str:
        """A cell; empty if the table has no such column."""
        return self.cells.get(column, "")

    def number(self, column: str) -> float:
        """A cell as a number, written with a decimal point or a decimal comma."""
        text = self.text(column)
        whole, comma, part = text.partition(",")
        if comma and len(part) == 3 and whole.lstrip("-0") and len(whole.lstrip("-")) <= 3:
            raise self.error(
                f"{column} is {text!r}, which could mean {whole}{part} or {whole}.{part}"
            )
        try:
            return float(text.replace(",", "."))
        except ValueError:
            raise self.error(f"{column} is {text!r}; expected a number") from None

    def error(self, fault: str) -> InputError:
        """An error that names this line."""
        return InputError(f"{self.path}, line {self.line}: {fault}")


def read_table(path: Path, required: Sequence[str]) -> Iterator[Row]:
    """The rows under the first line that names the required columns, without the blank ones."""
    with reading(path, csv.Error), path.open(encoding="utf-8-sig", newline="") as file:
        try:
            above, names, separator = _find_header(path, file, required)
            reader = csv.reader(file, delimiter=separator, skipinitialspace=True)
            for raw in reader:
                cells = [cell.strip() for cell in raw]
                row = Row(path, above + reader.line_num, dict(zip(names, cells, strict=False)))
                if any(cells[len(names) :]):
                    raise row.error(f"{len(cells)} cells under {len(names)} column names")
                if any(cells):
                    yield row
        except UnicodeDecodeError:
            raise InputError(f"{path}: not UTF-8 text; save it as 'CSV UTF-8'") from None


def _find_header(
    path: Path, lines: Iterator[str], required: Sequence[str]
) -> tuple[int, list[str], str]:
    for number, line in enumerate(lines, 1):
        for separator in ",;\t":
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            names = [cell.strip().lower() for cell in cells]
            if set(required) <= set(names):
                if twice := [name for name in names if name and names.count(name) > 1]:
                    raise InputError(f"{path}, line {number}: two columns are named {twice[0]}")
                return number, names, separator
    raise InputError(f"{path}: no line names the columns {', '.join(required)}")
