"""Writes CSV, JSON Lines and Parquet: a run's rows as they come, or a whole table."""

import csv
import io
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headwise.errors import InputError, reading, require_extra
from headwise.files import replacing
from headwise.output.rows import COLUMNS, Row
from headwise.output.text import as_cell

type Write = Callable[[list[Row]], None]
# Named arrays of one length. What is masked, NaN or None is unknown.
type Columns = Mapping[str, NDArray[Any]]

_CHUNK = 20_000


def check_format(path: Path) -> str:
    """The suffix of a table's name, if it is one that can be written and read."""
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".jsonl", ".parquet"):
        raise InputError(f"{path}: expected a name that ends in .csv, .jsonl or .parquet")
    if suffix == ".parquet":
        require_extra("pyarrow", "parquet", "Parquet")
    return suffix


def meta_path(result: Path) -> Path:
    """Where the version, models and settings behind a result are kept."""
    return result.with_name(f"{result.name}.meta.json")


def journal_path(result: Path) -> Path:
    """Where rows go as they come. Parquet is unreadable until finished, so it starts as CSV."""
    parquet = check_format(result) == ".parquet"
    return result.with_name(f"{result.name}.partial.csv") if parquet else result


@contextmanager
def result_writer(path: Path, append: bool) -> Iterator[Write]:
    """Writes each frame's rows at once, so that a run that stops leaves whole frames."""
    journal = journal_path(path)
    with journal.open("ab" if append else "wb", buffering=0) as file:

        def put(text: str) -> None:
            start, content = file.tell(), text.encode()
            try:
                while content:
                    content = content[file.write(content) :]
            except OSError as error:
                file.truncate(start)
                raise OSError(error.errno, error.strerror, str(journal)) from None

        encode = _json_lines if check_format(journal) == ".jsonl" else _csv_lines
        if encode is _csv_lines and not file.tell():
            put(",".join(COLUMNS) + "\n")
        try:
            yield lambda rows: put(encode(rows))
        finally:
            if journal != path:
                _finish_parquet(journal, path)


def _csv_lines(rows: list[Row]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(dict.values, rows))
    return text.getvalue()


def _json_lines(rows: list[Row]) -> str:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def _finish_parquet(journal: Path, path: Path) -> None:
    import pyarrow
    from pyarrow import csv as arrow_csv
    from pyarrow import parquet

    types = {str: pyarrow.string(), int: pyarrow.int64(), float: pyarrow.float64()}
    schema = pyarrow.schema({name: types[kind] for name, kind in COLUMNS.items()})
    with (
        replacing(path) as draft,
        journal.open("rb") as rows,
        parquet.ParquetWriter(draft, schema) as writer,
    ):
        for batch in arrow_csv.open_csv(
            rows,
            arrow_csv.ReadOptions(block_size=2**22),
            arrow_csv.ParseOptions(newlines_in_values=True),
            arrow_csv.ConvertOptions(
                column_types=schema, null_values=[""], strings_can_be_null=True
            ),
        ):
            writer.write_batch(batch)
    journal.unlink()


def reopen_parquet(path: Path) -> None:
    """Turn a finished Parquet result back into its journal, so that rows can be added."""
    from pyarrow import parquet

    with (
        reading(path, ValueError),
        parquet.ParquetFile(path) as file,
        replacing(journal_path(path)) as draft,
        result_writer(draft, append=False) as write,
    ):
        if file.schema_arrow.names != list(COLUMNS):
            raise ValueError("not as headwise wrote it, so cannot be resumed")
        for batch in file.iter_batches(_CHUNK):
            write(batch.to_pylist())


def write_table(path: Path, columns: Columns) -> None:
    """Write a whole table. A file that is there stays until the new one is complete."""
    suffix = check_format(path)
    with replacing(path) as draft:
        if suffix == ".parquet":
            import pyarrow
            from pyarrow import parquet

            arrays = {name: pyarrow.array(v, from_pandas=True) for name, v in columns.items()}
            parquet.write_table(pyarrow.table(arrays), draft)
        elif suffix == ".csv":
            write_csv(draft, columns)
        else:
            with draft.open("w", encoding="utf-8") as file:
                for cells in _chunks(columns):
                    rows = zip(*cells, strict=True)
                    file.write(_json_lines([dict(zip(columns, r, strict=True)) for r in rows]))


def write_csv(path: Path, columns: Columns, header: bool = True) -> None:
    """Write CSV in which text stays text in a spreadsheet."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerows([columns] * header)
        for cells in _chunks(columns):
            for i, values in enumerate(columns.values()):
                if values.dtype.kind in "OU":
                    safe = {text: text and as_cell(text) for text in set(cells[i])}
                    cells[i] = [safe[text] for text in cells[i]]
            writer.writerows(zip(*cells, strict=True))


def _chunks(columns: Columns) -> Iterator[list[list[Any]]]:
    """Some rows at a time, column by column, with None for what is unknown."""
    for start in range(0, len(next(iter(columns.values()))), _CHUNK):
        parts = (values[start : start + _CHUNK] for values in columns.values())
        yield [(np.ma.masked_invalid(p) if p.dtype.kind == "f" else p).tolist() for p in parts]
