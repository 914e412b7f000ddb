"""Saves a study's tables as CSV files and plots."""

import csv
import math
from pathlib import Path

from headwise.evaluation.tables import Table
from headwise.output.charts import heat_map, line_chart
from headwise.output.text import as_cell


def saved_files(folder: Path, study: str) -> list[Path]:
    """The files of this study that are in the folder."""
    return sorted(
        path for suffix in ("csv", "png") for path in folder.glob(f"{study}-[0-9].{suffix}")
    )


def save_table(table: Table, folder: Path, study: str, number: int) -> None:
    """Write STUDY-NUMBER.csv and, for a series or a confusion matrix, STUDY-NUMBER.png."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{study}-{number}.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(as_cell, [table.title, *table.columns]))
        for name, row in table.rows.items():
            figures = ("" if math.isnan(v) else f"{v:.{table.decimals}f}" for v in row)
            writer.writerow([as_cell(name), *figures])
    if table.axis:
        line_chart(path.with_suffix(".png"), table.title, table.axis, table.columns, table.rows)
    elif not table.decimals:
        heat_map(path.with_suffix(".png"), table.title, table.columns, table.rows)
