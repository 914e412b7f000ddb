"""Saves and opens models. A trained model is a NumPy `.npz` of plain arrays: no pickle."""

import json
import os
import zipfile
import zlib
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np

from headwise.boxes import BOX_KINDS
from headwise.errors import InputError, UnreadableError, reading
from headwise.files import replacing
from headwise.methods import Device, Recipe
from headwise.pose import PoseModel
from headwise.pose.adapted import TERMS, AdaptedPose
from headwise.pose.classifiers import classifier_type, pose_costs
from headwise.pose.features import PLANES
from headwise.pose.grid import PoseGrid
from headwise.pose.network import NetworkPose
from headwise.pose.papers import PaperModel
from headwise.runtime import MOST_MODEL_BYTES, Runtime

# The format version of each kind of model.
PAPERS, ADAPTED, ADAPTED_TWO_LOOKS = 1, 2, 3
_NETWORKS = ("wide", "close")
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    RuntimeError,
)


def save_model(model: PaperModel | AdaptedPose, path: str | os.PathLike[str]) -> None:
    """Write a model. A file that is there stays whole until the new one is."""
    if isinstance(model, AdaptedPose):
        version = ADAPTED_TWO_LOOKS if model.second_look else ADAPTED
        header: dict[str, object] = {"format_version": version}
        networks = (np.frombuffer(content, np.uint8) for content in model.contents)
        arrays: dict[str, Any] = dict(zip(_NETWORKS, networks, strict=True))
        arrays |= {"weights": model.weights, "widening": model.widening}
    else:
        header = {"format_version": PAPERS, "recipe": asdict(model.recipe), "spread": model.spread}
        arrays = {"poses": model.grid.poses}
        for kind, classifier in model.classifiers.items():
            arrays |= {f"{kind}.{f.name}": getattr(classifier, f.name) for f in fields(classifier)}
    with replacing(Path(path)) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, header=np.array(json.dumps(header)), **arrays)


def is_trained_model(path: Path) -> bool:
    """Whether a file starts as `save_model` starts one."""
    if path.is_dir():
        return False
    with reading(path), path.open("rb") as file:
        return file.read(2) == b"PK"


def load_model(path: str | os.PathLike[str], threads: int = 1, device: Device = "cpu") -> PoseModel:
    """Open a model from `headwise train`, or retrained pose networks."""
    path, runtime = Path(path), Runtime(threads, device)
    if not is_trained_model(path):
        return NetworkPose(runtime, path)
    with reading(path), path.open("rb") as file:
        try:
            with np.load(file, allow_pickle=False) as arrays:
                return _read(path, arrays, runtime)
        except InputError:
            raise
        except _DAMAGE as error:
            raise UnreadableError(f"{path}: damaged, or not a headwise model ({error})") from error


def _read(path: Path, arrays: np.lib.npyio.NpzFile, runtime: Runtime) -> PoseModel:
    if arrays.zip and sum(entry.file_size for entry in arrays.zip.infolist()) > MOST_MODEL_BYTES:
        raise UnreadableError(f"{path}: unpacks to more than the limit of 1 GiB")
    header = json.loads(arrays["header"].item())
    if header["format_version"] == PAPERS:
        try:
            return _paper_model(header, arrays)
        except InputError as error:
            raise ValueError(error) from None
    if header["format_version"] not in (ADAPTED, ADAPTED_TWO_LOOKS):
        raise UnreadableError(
            f"{path}: has format version {header['format_version']}, and this headwise reads "
            f"versions up to {ADAPTED_TWO_LOOKS}; upgrade headwise"
        )
    weights, widening = arrays["weights"].reshape(3, TERMS), arrays["widening"].reshape(2)
    if not np.isfinite(weights.sum() + widening.sum()):
        raise ValueError("its weights are not numbers")
    contents = [arrays[name].tobytes() for name in _NETWORKS]
    second_look = header["format_version"] == ADAPTED_TWO_LOOKS
    return AdaptedPose(runtime, path, contents, weights, widening, second_look)


def _paper_model(header: dict[str, Any], arrays: np.lib.npyio.NpzFile) -> PaperModel:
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
