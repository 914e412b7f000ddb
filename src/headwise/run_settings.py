"""The options of `headwise run`, and the record of them that is kept beside a result."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from headwise import __version__
from headwise.boxes import BoxKind
from headwise.errors import InputError
from headwise.finding import network as finder
from headwise.methods import Device, FinderName
from headwise.output.rows import FORMAT_VERSION, source_name
from headwise.pose import network as pose
from headwise.runtime import SHIPPED


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Each is described in the command's help."""

    sources: list[str]
    output: Path | None
    annotate: Path | None
    boxes: Path | None
    box_kind: BoxKind | None
    crops: bool
    model: Path | None
    finder: FinderName
    smooth: bool
    plot: Path | None
    opentrack: str | None
    reconnect: float
    threads: int | None
    jobs: int
    scheduler: str | None
    device: Device
    overwrite: bool
    resume: bool

    def __post_init__(self) -> None:
        given, spread = self.boxes or self.crops, self.jobs > 1 or self.scheduler
        for wrong, fault in (
            (self.boxes and self.crops, "--boxes and --crops both say where the heads are"),
            (self.resume and self.overwrite, "--resume keeps what --overwrite replaces"),
            (self.jobs > 1 and self.scheduler, "--jobs and --scheduler both choose the workers"),
            (self.opentrack and spread, "--opentrack needs frames that workers do not send back"),
            (self.plot and self.scheduler, "--plot needs frames that workers do not send back"),
        ):
            if wrong:
                raise InputError(f"{fault}; give one of them")
        if self.box_kind == "face" and not given:
            raise InputError("--box-kind face describes given boxes; add --boxes or --crops")
        if self.finder != "network" and given:
            raise InputError("--finder has nothing to find when --boxes or --crops is given")
        if self.resume and not self.output:
            raise InputError("--resume goes on with a result; name it with -o")


def describe(settings: Settings, kind: BoxKind, threads: int) -> dict[str, Any]:
    """What `FILE.meta.json` holds."""
    folder = settings.model or SHIPPED
    files = [folder / name for name in pose.FILES] if folder.is_dir() else [folder]
    models = dict(zip(("pose", "close_pose"), files, strict=False))
    if not (settings.boxes or settings.crops or settings.finder == "silhouette"):
        models |= zip(("finder", "checker"), (SHIPPED / name for name in finder.FILES), strict=True)
    return {
        "format_version": FORMAT_VERSION,
        "version": __version__,
        "models": {
            role: {"file": path.name, "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}
            for role, path in models.items()
        },
        "settings": {
            "boxes": settings.boxes and source_name(settings.boxes),
            "box_kind": kind,
            "crops": settings.crops,
            "finder": settings.finder,
            "smooth": settings.smooth,
            "threads": threads,
        },
    }


def check_same_run(path: Path, meta: dict[str, Any]) -> None:
    """Refuse to add to a result that, by its record at `path`, was made another way."""
    if not path.exists():
        return
    try:
        before = json.loads(path.read_bytes())
        before = {"models": before["models"], **before["settings"]}
    except ValueError, LookupError, TypeError:
        raise InputError(f"{path}: damaged; remove it to resume without it") from None
    for name, value in {**meta["settings"], "models": meta["models"]}.items():
        if name != "threads" and before.get(name) != value:
            raise InputError(
                f"{path}: the result was made with other settings ({name}); "
                "give the same ones, or start again with --overwrite"
            )
