"""Joins the stages after a run: a saved result, a scene, and what is made of them."""

import os
from pathlib import Path
from typing import NamedTuple

from headwise.attention.looks import Columns, Looks
from headwise.attention.scene import Room, Scene
from headwise.attention.scene_files import read_scene
from headwise.attention.summary import summarise
from headwise.errors import InputError
from headwise.output.exports import as_table
from headwise.output.reading import read_results
from headwise.results import Results

type FilePath = str | os.PathLike[str]


class Found(NamedTuple):
    """Two tables, each a dict of NumPy columns that `pandas.DataFrame` takes as it is."""

    looks: Columns
    summary: Columns


def find_looks(
    results: FilePath, scene: FilePath | None = None, *, interval: float | None = None
) -> Found:
    """Who faced what in a saved result, as `headwise looks` gives it.

    Args:
        results: a table from `headwise run`.
        scene: a scene file; without one, the only target is the camera.
        interval: seconds in each interval of the summary.
    """
    described = read_scene(None if scene is None else Path(scene))
    looks = Looks(read_results(Path(results)), described)
    if not looks.tracks.lengths.any():
        raise InputError(f"{results}: holds no video, and a look takes time; photos go to sort")
    return Found(looks.table(), summarise(looks, interval))


def room_table(results: Results, scene: Scene) -> Columns:
    """The result columns; with room angles if the scene has a camera, and regions if it has any."""
    table, room = dict(as_table(results)), Room(scene, results)
    if scene.camera:
        for name, values in zip(("yaw", "pitch", "roll"), room.angles, strict=True):
            table[f"room_{name}"] = values.round(2) + 0.0
    if scene.regions:
        table["region"] = room.region_names()
    return table
