"""Reads saved results, a million rows in a few seconds."""

import io
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np

from headwise.errors import InputError, UnreadableError, check_size, reading
from headwise.output.rows import COLUMNS
from headwise.output.writers import check_format
from headwise.results import Results
from headwise.tables import MOST_BYTES, OpenTable, Row, could_be_thousands, open_table

# Some rows, by column: numbers as floats, and text as it stands.
type _Chunk = dict[str, Any]
_ROWS = 4000
_TEXT = [name for name, kind in COLUMNS.items() if kind is str]
_NUMBERS = [name for name in COLUMNS if name not in _TEXT]
_WITH_A_BOX = ("frame", "time", "y1", "x2", "y2", "image_width", "image_height")


def read_results(path: Path) -> Results:
    """A table from `headwise run` or `headwise export`, saved again by a spreadsheet or not."""
    read = {".csv": _csv, ".jsonl": _json_lines, ".parquet": _parquet}[check_format(path)]
    codes = {name: defaultdict(count().__next__) for name in _TEXT}  # type: ignore[var-annotated]
    parts: dict[str, list[Any]] = {name: [np.zeros(0, np.intp)] for name in COLUMNS}
    for chunk in read(path):
        for name, values in chunk.items():
            if name in codes:
                values = np.fromiter(map(codes[name].__getitem__, values), np.intp)
            parts[name].append(values)
    columns = {name: np.concatenate(parts.pop(name)) for name in COLUMNS}
    source = columns["source"]
    if not len(source):
        raise InputError(f"{path}: has no rows")
    for name, known in codes.items():
        columns[name] = np.array([str(text or "").strip() for text in known], object)[columns[name]]
    results = Results(columns, [str(name or "").strip() for name in codes["source"]], source)
    _check(path, results)
    return results


def source_places(name: str, result: Path) -> list[Path]:
    """Where a source may be. Names are as given to the run: from this folder, or the result's."""
    return [Path(name), result.parent / name]


def find_source(name: str, result: Path) -> Path:
    """The first of those places that exists; failing that, the name as it stands."""
    return next((place for place in source_places(name, result) if place.exists()), Path(name))


def _check(path: Path, results: Results) -> None:
    sides = np.c_[results.boxes[:, 2:] - results.boxes[:, :2], results.picture]
    faults = {f"{name} is infinite": np.isinf(results[name]) for name in _NUMBERS}
    faults |= {f"a head has no {n}": results.is_head & np.isnan(results[n]) for n in _WITH_A_BOX}
    faults["a box or picture has no area"] = results.is_head & (sides <= 0).any(axis=1)
    for fault, rows in faults.items():
        if rows.any():
            raise InputError(f"{path}, row {rows.argmax() + 1} under the header: {fault}")


def _csv(path: Path) -> Iterator[_Chunk]:
    with open_table(path, list(COLUMNS)) as table:
        commas, above = False, table.above
        while lines := list(islice(table.file, _ROWS)):
            # A quoted name may run over a line's end.
            if "".join(lines).count('"') % 2:
                lines += _through_quote(table.file)
            try:
                chunk = _plain(table, lines, commas)
            except ValueError:
                chunk, commas = _untidy(list(table.rows(lines, above)), commas)
            yield chunk
            above += len(lines)


def _through_quote(lines: Iterator[str]) -> Iterator[str]:
    for line in islice(lines, _ROWS):
        yield line
        if line.count('"') % 2:
            return


def _plain(table: OpenTable, lines: list[str], commas: bool) -> _Chunk:
    """The quick way, for rows that are all whole."""

    def parse(some: Iterable[str], names: list[str], kind: type) -> _Chunk:
        places = [table.names.index(name) for name in names]
        options: dict[str, Any] = {"usecols": places, "quotechar": '"', "ndmin": 2}
        return dict(zip(names, np.loadtxt(some, kind, None, mark, **options).T, strict=True))

    mark, text = table.separator, "".join(lines)
    # A stray separator would shift the cells after it.
    if '"' not in text and text.count(mark) != len(lines) * (len(table.names) - 1):
        raise ValueError
    if commas and mark != ",":
        text = text.replace(",", ".")
    # Twice, since one pass fills only every other cell of an empty run.
    text = text.replace(2 * mark, f"{mark}nan{mark}").replace(2 * mark, f"{mark}nan{mark}")
    chunk = parse(lines, _TEXT, object) | parse(io.StringIO(text), _NUMBERS, float)
    if (chunk["source"] == "").any():
        raise ValueError
    return chunk


def _untidy(rows: list[Row], commas: bool) -> tuple[_Chunk, bool]:
    """The same, cell by cell; and whether the table has shown that its commas mark decimals."""
    numbers = (row.text(name) for row in rows for name in _NUMBERS)
    commas = commas or any("," in text and not could_be_thousands(text) for text in numbers)
    chunk: _Chunk = {name: [row.text(name) for row in rows] for name in _TEXT}
    for name in _NUMBERS:
        # R writes NA for what is unknown.
        values = [np.nan if r.text(name) in ("", "NA") else r.number(name, commas) for r in rows]
        chunk[name] = np.array(values)
    return chunk if rows else {}, commas


def _json_lines(path: Path) -> Iterator[_Chunk]:
    def chunk(lines: list[bytes]) -> _Chunk:
        rows = json.loads(b"[%b]" % b",".join(line for line in lines if line.strip()))
        columns = {name: [row[name] for row in rows] for name in COLUMNS}
        return {
            n: [*map(_text, v)] if n in _TEXT else np.array(v, float) for n, v in columns.items()
        }

    with reading(path), path.open("rb") as file:
        check_size(path, MOST_BYTES)
        file.seek(3 * (file.read(3) == "\ufeff".encode()))
        for first in count(1, _ROWS):
            if not (lines := list(islice(file, _ROWS))):
                return
            try:
                yield chunk(lines)
            except _BAD_JSON:
                for number, line in enumerate(lines, first):
                    try:
                        chunk([line])
                    except _BAD_JSON as error:
                        fault = f"has no {error}" if isinstance(error, KeyError) else "not a row"
                        raise InputError(f"{path}, line {number}: {fault}") from None
                raise


_BAD_JSON = (ValueError, LookupError, TypeError, RecursionError)


def _text(value: object) -> str:
    return "" if value is None else str(value)


def _parquet(path: Path) -> Iterator[_Chunk]:
    import pyarrow
    from pyarrow import parquet

    with reading(path), path.open("rb") as stored:
        check_size(path, MOST_BYTES)
        try:
            file = parquet.ParquetFile(stored)
            if missing := [name for name in COLUMNS if name not in file.schema_arrow.names]:
                raise InputError(f"{path}: has no column {missing[0]}")
            for batch in file.iter_batches(columns=list(COLUMNS)):
                numbers = {n: batch[n].cast(pyarrow.float64()) for n in _NUMBERS}
                yield {n: v.to_numpy(zero_copy_only=False) for n, v in numbers.items()} | {
                    name: batch[name].to_numpy(zero_copy_only=False) for name in _TEXT
                }
        except pyarrow.ArrowException as error:
            raise UnreadableError(f"{path}: damaged, or not Parquet ({error})") from error
