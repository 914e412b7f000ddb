"""One run, from the user's paths to the files written."""

import hashlib
import json
from collections.abc import Generator
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from headwise import __version__
from headwise.batch import Outcome, process
from headwise.boxes import BoxKind
from headwise.errors import InputError, UnreadableError
from headwise.estimator import Estimator
from headwise.heads import Frame
from headwise.media.box_files import BoxFile
from headwise.media.sources import is_video, list_sources
from headwise.methods import FinderName
from headwise.output import rows
from headwise.output.annotated import PhotoCopy, VideoCopy, plan_copies
from headwise.output.charts import YawTimeline, require_plots
from headwise.output.targets import check_targets
from headwise.output.terminal import TerminalTable
from headwise.output.writers import Write, meta_path, table_writer
from headwise.runtime import SHIPPED


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of `headwise run`."""

    paths: list[Path] = field(default_factory=list)
    output: Path | None = None
    annotate: Path | None = None
    boxes: Path | None = None
    box_kind: BoxKind | None = None
    crops: bool = False
    model: Path | None = None
    finder: FinderName = "network"
    plot: Path | None = None
    threads: int | None = None
    overwrite: bool = False


class Run:
    """Checks everything it can when made; `outcomes` then does the work."""

    def __init__(self, settings: Settings) -> None:
        if settings.boxes and settings.crops:
            raise InputError("--boxes and --crops both say where the heads are; give one of them")
        if settings.box_kind == "face" and not (settings.boxes or settings.crops):
            raise InputError("--box-kind face describes given boxes; add --boxes or --crops")
        if settings.finder != "network" and (settings.boxes or settings.crops):
            raise InputError("--finder has nothing to find when --boxes or --crops is given")
        self._settings = settings
        self._boxes = BoxFile(settings.boxes, settings.box_kind) if settings.boxes else None
        self._kind: BoxKind = self._boxes.kind if self._boxes else settings.box_kind or "head"
        self.sources = list_sources(settings.paths or (self._boxes.sources if self._boxes else []))
        if not self.sources:
            raise InputError("nothing to read: name a photo, a folder or a video")
        if self._boxes:
            self._boxes.check_matches(self.sources)
        videos = {source: is_video(source) for source in self.sources}
        self._copies: dict[Path, Path] = {}
        if settings.annotate:
            self._copies = plan_copies(videos, settings.annotate)
        targets = list(self._copies.values())
        if settings.plot:
            if list(videos.values()) != [True] or settings.plot.suffix.lower() != ".png":
                raise InputError("--plot takes one video, and a name that ends in .png")
            require_plots()
            targets += [settings.plot]
        self._table: AbstractContextManager[Write]
        if settings.output:
            self._table = table_writer(settings.output, rows.COLUMNS)
            targets += [settings.output]
        else:
            names = [rows.source_name(source) for source in self.sources]
            self._table = nullcontext(TerminalTable(names, any(videos.values())))
        inputs = [*self.sources, *filter(None, (settings.boxes, settings.model))]
        check_targets(targets, inputs, settings.overwrite)
        self._estimator = Estimator(
            threads=settings.threads, model=settings.model, finder=settings.finder
        )

    def outcomes(self) -> Generator[tuple[Path, Outcome], None, None]:
        """Each frame or error, once it has been written."""
        output, plot, timeline = self._settings.output, self._settings.plot, YawTimeline()
        for path in filter(None, (output, plot)):
            path.parent.mkdir(parents=True, exist_ok=True)
        work = process(self._estimator, self.sources, self._boxes, self._settings.crops, self._kind)
        with self._table as write, closing(work):
            if output:
                meta_path(output).write_text(json.dumps(self._meta(), indent=2) + "\n")
            for source, group in groupby(work, itemgetter(0)):
                with ExitStack() as stack:
                    copy = None
                    for _, outcome in group:
                        if isinstance(outcome, Frame):
                            write(rows.frame_rows(source, outcome))
                            if plot:
                                timeline.add(outcome)
                            if source in self._copies:
                                copy = copy or stack.enter_context(closing(self._open_copy(source)))
                                copy.add(outcome)
                        elif isinstance(outcome, UnreadableError):
                            write([rows.unreadable_row(source)])
                        yield source, outcome
        if plot:
            timeline.save(plot, self.sources[0].name)

    def _open_copy(self, source: Path) -> PhotoCopy | VideoCopy:
        path = self._copies[source]
        path.parent.mkdir(parents=True, exist_ok=True)
        return VideoCopy(path) if is_video(source) else PhotoCopy(path)

    def _meta(self) -> dict[str, object]:
        settings = self._settings
        models = {"pose": settings.model or SHIPPED / "pose.onnx"}
        if not (settings.boxes or settings.crops or settings.finder == "silhouette"):
            models["finder"] = SHIPPED / "finder.onnx"
        return {
            "format_version": rows.FORMAT_VERSION,
            "version": __version__,
            "models": {
                role: {"file": path.name, "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}
                for role, path in models.items()
            },
            "settings": {
                "boxes": settings.boxes and rows.source_name(settings.boxes),
                "box_kind": self._kind,
                "crops": settings.crops,
                "finder": settings.finder,
                "threads": self._estimator.threads,
            },
        }
