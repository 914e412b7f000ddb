"""python -m benchmarks DATA"""

from functools import partial
from pathlib import Path
from typing import Literal

import cv2
import typer

from benchmarks import finding, papers, pose, speed
from headwise import Estimator
from headwise.finding.network import NetworkFinder


def main(
    data: Path,
    only: Literal["pose", "finding", "speed", "papers", "choices"] | None = None,
    peers: bool = True,
    model: Path | None = None,
    finder: Path | None = None,
) -> None:
    """Print every table, from the test sets and peers in DATA; MODEL and FINDER are ONNX files."""
    cv2.setNumThreads(1)
    chosen = NetworkFinder(path=finder) if finder else None
    estimator = Estimator(threads=1, model=model, finder=chosen or "network")
    parts = {
        "pose": (partial(pose.on_aflw2000, peers=peers), pose.on_portraits),
        "finding": (
            finding.on_portraits,
            finding.on_empty_scenes,
            finding.on_scut_head,
            finding.on_pets,
            finding.on_girl,
            finding.on_clips,
        ),
        "speed": (speed.beside_peers,),
        "papers": (papers.speeds, papers.training_times),
        "choices": (papers.choices,),
    }
    for name in [only] if only else parts:
        for measure in parts[name]:
            for table in measure(estimator, data):
                print(table, flush=True)


if __name__ == "__main__":
    typer.run(main)
