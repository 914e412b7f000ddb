"""Works out how far an unfinished run got, from its rows alone."""

import csv
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from headwise.errors import InputError, reading
from headwise.output.rows import COLUMNS
from headwise.output.writers import check_format

_STATUS = list(COLUMNS).index("status")


@dataclass
class Checkpoint:
    """What a result holds. The last frame in it may be incomplete, so it does not count."""

    done: set[str] = field(default_factory=set)
    unreadable: list[str] = field(default_factory=list)
    current: str | None = None
    """The source that was being read."""
    frames: int = 0
    """How many of its frames are kept."""
    size: int = 0
    """The bytes to keep."""


def read_checkpoint(journal: Path) -> Checkpoint:
    """Scan a run's CSV or JSON Lines."""
    point, last, start = Checkpoint(), None, 0
    with reading(journal), journal.open("rb") as file:
        try:
            for source, frame, status in _rows(file, check_format(journal)):
                if (source, frame) != last:
                    if source == point.current:
                        point.frames += 1
                    else:
                        point.done.update([point.current] if point.current else [])
                        point.current, point.frames = source, 0
                    last, point.size = (source, frame), start
                if status == "unreadable":
                    point.unreadable.append(source)
                start = file.tell()
        except ValueError, LookupError, TypeError, csv.Error:
            raise InputError(f"{journal}: not as headwise wrote it, so cannot be resumed") from None
    point.unreadable = [source for source in point.unreadable if source in point.done]
    return point


def _rows(file: BinaryIO, suffix: str) -> Iterator[tuple[str, object, str]]:
    lines = (line.decode() for line in file if line.endswith(b"\n"))
    if suffix == ".jsonl":
        yield from ((r["source"], r["frame"], r["status"]) for r in map(json.loads, lines))
        return
    reader = csv.reader(lines)
    if next(reader, list(COLUMNS)) != list(COLUMNS):
        raise ValueError
    yield from ((cells[0], cells[1], cells[_STATUS]) for cells in reader)
