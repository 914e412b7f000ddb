"""Sorts a result's photos by pose. It reads the photos, and writes only in its own folder."""

import math
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
from PIL import Image

from headwise.angles import DIRECTIONS, Mask, wrap
from headwise.attention.histogram import PITCHES, YAWS, pose_histogram
from headwise.boxes import sizes
from headwise.crops import Pixels, crop_heads
from headwise.errors import InputError, UnreadableError
from headwise.files import replacing
from headwise.media.photos import read_photo
from headwise.output.exports import as_table
from headwise.output.reading import find_source, read_results, source_places
from headwise.output.sheets import THUMBNAIL, contact_sheet, count_sheet
from headwise.output.targets import check_targets
from headwise.output.writers import write_table
from headwise.results import Results

HEADS_A_SHEET = 60
_WORDS = "|".join(DIRECTIONS)
_OURS = re.compile(
    rf"histogram\.(csv|png)|heads\.csv|photos(-({_WORDS}))?\.txt|sheet-({_WORDS})-\d+\.jpg"
)


@dataclass(frozen=True)
class Filter:
    """Which heads to keep."""

    directions: tuple[str, ...] = ()
    yaw: tuple[float, float] | None = None
    pitch: tuple[float, float] | None = None
    max_spread: float | None = None
    min_size: float | None = None

    def __post_init__(self) -> None:
        for word in set(self.directions) - set(DIRECTIONS):
            raise InputError(f"--direction is {word!r}; expected one of {', '.join(DIRECTIONS)}")
        for name, span in (("yaw", self.yaw), ("pitch", self.pitch)):
            if span and not span[0] <= span[1]:
                raise InputError(f"--{name} takes the lower angle first; behind is --yaw 150 210")

    def keeps(self, heads: Results) -> Mask:
        """Whether each head passes."""
        kept = np.isin(heads["direction"], self.directions or DIRECTIONS)
        for name, span in (("yaw", self.yaw), ("pitch", self.pitch)):
            if span:
                kept &= abs(wrap(heads[name] - np.mean(span))) <= np.ptp(span) / 2
        if self.max_spread is not None:
            kept &= heads["spread"] <= self.max_spread
        if self.min_size is not None:
            kept &= sizes(heads.boxes) >= self.min_size
        return kept


class Sorting:
    """Checks everything when made; `write` then does the work."""

    def __init__(self, path: Path, folder: Path, wanted: Filter, overwrite: bool) -> None:
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder}: is a file; expected a folder's name")
        results = read_results(path)
        self.all = results.rows(results.is_head & np.isnan(results["track"]))
        if not len(self.all):
            raise InputError(f"{path}: has no heads in photos; video goes to looks or report")
        self.kept = self.all.rows(wanted.keeps(self.all))
        self._path, self._folder = path, folder
        self._earlier = [file for file in folder.glob("*") if _OURS.fullmatch(file.name)]
        photos = (place for name in results.names for place in source_places(name, path))
        check_targets(self._earlier, [path, *photos] if self._earlier else [], overwrite)

    def write(self, most_sheets: int) -> Iterator[str]:
        """Write every file, and give the fault of each photo that a sheet had to do without."""
        for file in self._earlier:
            file.unlink()
        counts = pose_histogram(self.all)
        pitch, yaw = np.meshgrid(PITCHES, YAWS, indexing="ij")
        cells = {"yaw": yaw.ravel(), "pitch": pitch.ravel(), "heads": counts.ravel()}
        write_table(self._folder / "histogram.csv", cells)
        self._save("histogram.png", count_sheet(counts, YAWS, PITCHES))
        write_table(self._folder / "heads.csv", as_table(self.kept))
        self._list("photos.txt", self.kept)
        faults: dict[str, None] = {}
        for word in DIRECTIONS:
            heads = self.kept.rows(self.kept["direction"] == word)
            if len(heads):
                self._list(f"photos-{word}.txt", heads)
                self._sheets(word, heads, most_sheets, faults)
        yield from faults

    def _list(self, name: str, heads: Results) -> None:
        with replacing(self._folder / name) as draft:
            draft.write_text("".join(f"{s}\n" for s in dict.fromkeys(heads["source"])), "utf-8")

    def _sheets(self, word: str, heads: Results, most: int, faults: dict[str, None]) -> None:
        order = np.argsort(wrap(heads["yaw"] - 45 * DIRECTIONS.index(word)), kind="stable")
        shown = min(len(order), most * HEADS_A_SHEET)
        order = order[np.linspace(0, len(order) - 1, shown).round().astype(int)]
        for page, start in enumerate(range(0, shown, HEADS_A_SHEET), 1):
            some = heads.rows(order[start : start + HEADS_A_SHEET])
            captions = [
                (Path(name).name, f"yaw {yaw:.0f}" + f", pitch {pitch:.0f}" * math.isfinite(pitch))
                for name, yaw, pitch in zip(some["source"], some["yaw"], some["pitch"], strict=True)
            ]
            title = f"{word}: {start + 1} to {start + len(some)} of {shown} heads"
            title += f", an even sample of {len(heads)}" * (shown < len(heads))
            sheet = contact_sheet(title, self._thumbnails(some, faults), captions)
            self._save(f"sheet-{word}-{page:02}.jpg", sheet)

    def _thumbnails(self, heads: Results, faults: dict[str, None]) -> Pixels:
        crops, boxes = np.full((len(heads), THUMBNAIL, THUMBNAIL, 3), 200, np.uint8), heads.boxes

        def cut(rows: list[int]) -> None:
            try:
                image = read_photo(find_source(heads["source"][rows[0]], self._path))
                crops[rows] = crop_heads(image, boxes[rows], side=THUMBNAIL, context=1.5)
            except UnreadableError as error:
                faults[str(error)] = None

        by_photo = groupby(heads.source.argsort().tolist(), heads.source.__getitem__)
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(cut, [list(rows) for _, rows in by_photo]))
        return crops

    def _save(self, name: str, picture: Pixels) -> None:
        with replacing(self._folder / name) as draft:
            Image.fromarray(picture).save(draft, quality=88)
