"""Streams rows into a CSV, JSON Lines or Parquet file."""

import csv
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from headwise.errors import InputError, require_extra
from headwise.output.rows import Row

Write = Callable[[list[Row]], None]
Columns = Mapping[str, type]

_ROW_GROUP = 20_000


def table_writer(path: Path, columns: Columns) -> AbstractContextManager[Write]:
    """A writer for the format that the name asks for. The file is made when it is entered."""
    formats = {".csv": _csv, ".jsonl": _json_lines, ".parquet": _parquet}
    suffix = path.suffix.lower()
    if suffix not in formats:
        raise InputError(f"{path}: expected a name that ends in .csv, .jsonl or .parquet")
    if suffix == ".parquet":
        require_extra("pyarrow", "parquet", "Parquet")
    return formats[suffix](path, columns)


def meta_path(result: Path) -> Path:
    """Where the version, models and settings behind a result are kept."""
    return result.with_name(f"{result.name}.meta.json")


@contextmanager
def _csv(path: Path, columns: Columns) -> Iterator[Write]:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        writer.writeheader()

        def write(rows: list[Row]) -> None:
            writer.writerows(rows)
            file.flush()

        yield write


@contextmanager
def _json_lines(path: Path, columns: Columns) -> Iterator[Write]:
    with path.open("w", encoding="utf-8") as file:

        def write(rows: list[Row]) -> None:
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
            file.flush()

        yield write


@contextmanager
def _parquet(path: Path, columns: Columns) -> Iterator[Write]:
    import pyarrow
    from pyarrow import parquet

    types = {str: pyarrow.string(), int: pyarrow.int64(), float: pyarrow.float64()}
    schema = pyarrow.schema({name: types[kind] for name, kind in columns.items()})
    waiting: list[Row] = []
    with path.open("wb") as file, parquet.ParquetWriter(file, schema) as writer:

        def flush() -> None:
            writer.write_table(pyarrow.Table.from_pylist(waiting, schema))
            waiting.clear()

        def write(rows: list[Row]) -> None:
            waiting.extend(rows)
            if len(waiting) >= _ROW_GROUP:
                flush()

        try:
            yield write
        finally:
            flush()
