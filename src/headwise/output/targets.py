"""Checks, before any work is done, that writing will lose nothing."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from headwise.errors import InputError


def check_targets(targets: Iterable[Path], inputs: Iterable[Path], overwrite: bool) -> None:
    """Refuse to write over an input, twice to one place, or unasked over anything."""
    seen, existing = set(), {}
    for target in targets:
        if target in seen:
            raise InputError(f"{target}: two outputs would have this name")
        seen.add(target)
        if target.is_dir():
            raise InputError(f"{target}: is a folder; expected a file's name")
        if identity := _identity(target):
            existing[identity] = target
    for path in inputs if existing else ():
        if (identity := _identity(path)) and identity in existing:
            raise InputError(f"{existing[identity]}: is an input, and is never overwritten")
    if existing and not overwrite:
        raise InputError(f"{next(iter(existing.values()))}: exists; --overwrite replaces it")


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every name of one file: links, and other letter cases where those match."""
    with suppress(OSError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return None
