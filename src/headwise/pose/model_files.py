"""Saves and opens models. A paper's model is a NumPy `.npz` of plain arrays: no pickle."""

import json
import os
import zipfile
import zlib
from dataclasses import asdict, fields
from pathlib import Path

import numpy as np

from headwise.boxes import BOX_KINDS
from headwise.errors import UnreadableError, reading
from headwise.methods import Recipe
from headwise.pose import PoseModel
from headwise.pose.classifiers import classifier_type, pose_costs
from headwise.pose.features import PLANES
from headwise.pose.grid import PoseGrid
from headwise.pose.network import NetworkPose
from headwise.pose.papers import PaperModel

FORMAT_VERSION = 1
MOST_BYTES = 2**30
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    RuntimeError,
)


def save_model(model: PaperModel, path: str | os.PathLike[str]) -> None:
    """Write a model. A file that is there stays whole until the new one is."""
    header = {
        "format_version": FORMAT_VERSION,
        "recipe": asdict(model.recipe),
        "spread": model.spread,
    }
    arrays = {"header": np.array(json.dumps(header)), "poses": model.grid.poses}
    for kind, classifier in model.classifiers.items():
        arrays |= {f"{kind}.{f.name}": getattr(classifier, f.name) for f in fields(classifier)}
    draft = Path(f"{path}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def is_paper_model(path: Path) -> bool:
    """Whether a file starts as `save_model` starts one."""
    with reading(path), path.open("rb") as file:
        return file.read(2) == b"PK"


def load_model(path: str | os.PathLike[str], threads: int = 1) -> PoseModel:
    """Open a model from `headwise train`, or a pose network."""
    path = Path(path)
    return load_paper_model(path) if is_paper_model(path) else NetworkPose(threads, path)


def load_paper_model(path: Path) -> PaperModel:
    """Open a model from `headwise train`."""
    with reading(path), path.open("rb") as file:
        try:
            with np.load(file, allow_pickle=False) as arrays:
                return _read(path, arrays)
        except _DAMAGE as error:
            raise UnreadableError(f"{path}: damaged, or not a headwise model ({error})") from error


def _read(path: Path, arrays: np.lib.npyio.NpzFile) -> PaperModel:
    if arrays.zip and sum(entry.file_size for entry in arrays.zip.infolist()) > MOST_BYTES:
        raise UnreadableError(f"{path}: unpacks to more than the limit of 1 GiB")
    header = json.loads(arrays["header"].item())
    if header["format_version"] != FORMAT_VERSION:
        raise UnreadableError(
            f"{path}: has format version {header['format_version']}, and this headwise reads "
            f"version {FORMAT_VERSION}; upgrade headwise"
        )
    recipe, grid = Recipe(**header["recipe"]), PoseGrid(arrays["poses"])
    make = classifier_type(recipe)
    classifiers = {
        kind: make(*(arrays[f"{kind}.{field.name}"] for field in fields(make)))
        for kind in BOX_KINDS
    }
    blank = np.zeros((1, len(PLANES[recipe.method]), recipe.size, recipe.size), np.float32)
    for classifier in classifiers.values():
        images = getattr(classifier, fields(make)[0].name)
        if images.shape[1:] != blank.shape[1:]:
            raise ValueError("its arrays do not fit its settings")
        with np.errstate(all="ignore"):
            costs = pose_costs(recipe, classifier, blank)
        if costs.shape != (1, len(grid.poses)) or not np.isfinite(costs).all():
            raise ValueError("its arrays do not fit its poses")
    return PaperModel(recipe, grid, classifiers, float(header["spread"]))
