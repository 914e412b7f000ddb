"""Has the pose networks label real heads in their scenes, for their next runs to learn from.

python -m recipes.relabel WORK FOLDER

They read small, turned and masked heads that the face teachers could not. Unlike FairFace's, these
heads have their own hair and shoulders, which is most of what shows at eight pixels.
"""

import json
from pathlib import Path

import cv2
import numpy as np
import typer

from headwise.angles import Floats, angle_between, angles_to_rotation, axes_to_angles
from headwise.pose.network import NetworkPose
from recipes.packs import Pack, write_json
from recipes.peers import nearest_rotation
from recipes.teacher import FACED, FACELESS

LOOKS = 6
# Degrees: the widest spread that is believed, and the most by which two teachers may differ.
SURE, AGREED = 24, 35
# Turned heads are scarce and never as sure, so a wider spread will do if every look is this near.
FAIRLY_SURE, STEADY = 50, 22


def shaken(pack: Pack, index: int) -> Floats:
    """Several boxes for one head, so that a reading that hangs on its box shows itself."""
    return np.random.default_rng(index).normal(pack.labels[index]["head"], 1.5, (LOOKS, 4))


def main(work: Path, folder: Path) -> None:
    """Write WORK/relabelled.json from the networks in FOLDER."""
    cv2.setNumThreads(1)
    network, pack = NetworkPose(path=folder), Pack(work / "real-heads")
    taught = {t["index"]: t["rotation"] for t in json.loads((work / "taught.json").read_text())}

    labels = []
    for index, label in enumerate(pack.labels):
        looks = np.array(network.read(pack[index][0], shaken(pack, index)))
        output = looks.mean(axis=0)
        rotation = angles_to_rotation(*axes_to_angles(output[:3], output[3:6]))
        ahead, score, spread = rotation[2, 2], label["face_score"], np.exp(output[6])
        turned = ahead < 0.6 and angle_between(looks[:, :3], output[:3]).max() < STEADY
        if (earlier := label.get("rotation", taught.get(index))) is not None:
            earlier = np.array(earlier)
            # The face teachers are at their best on large heads.
            share = np.interp(label["size"], (30, 70), (0.35, 0.8)) if "rotation" in label else 0.25
            if angle_between(earlier[:, 2], rotation[:, 2]) > AGREED:
                if spread < SURE or earlier[2, 2] > 0:
                    continue
                # Real backs are scarce, and DINOv2 knows them better.
                share = 1
            rotation = nearest_rotation(rotation + share * (earlier - rotation))
        elif (
            spread > (FAIRLY_SURE if turned else SURE)
            or (score > FACED and ahead < -0.2)
            or (score < FACELESS and ahead > 0.7)
        ):
            continue
        labels.append({"index": index, "rotation": rotation, "trust": 1 if spread < SURE else 0.7})
    write_json(work / "relabelled.json", labels)
    print(f"labelled {len(labels)} of {len(pack)} real heads")


if __name__ == "__main__":
    typer.run(main)
