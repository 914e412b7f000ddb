"""Labels real heads in their scenes, for the pose networks' next runs to learn from.

python -m recipes.relabel WORK [--networks FOLDER]

The tutor, or failing that the pose networks, read small, turned and masked heads that the face
teachers could not. Unlike FairFace's, these heads have their own hair and shoulders, which is most
of what shows at eight pixels.
"""

import json
from pathlib import Path

import cv2
import numpy as np
import typer

from headwise.angles import Floats, angle_between, angles_to_rotation, axes_to_angles
from headwise.pose.network import NetworkPose
from recipes.packs import Label, Pack, write_json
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


def judged(label: Label, looks: Floats, taught: Floats | None = None) -> Label | None:
    """A rotation from a head's readings and its teachers, unless they are unsure or disagree."""
    output = looks.mean(axis=0)
    rotation = angles_to_rotation(*axes_to_angles(output[:3], output[3:6]))
    ahead, score, spread = rotation[2, 2], label["face_score"], np.exp(output[6])
    turned = ahead < 0.6 and angle_between(looks[:, :3], output[:3]).max() < STEADY
    if (earlier := label.get("rotation", taught)) is not None:
        earlier = np.array(earlier)
        # The face teachers are at their best on large heads.
        share = np.interp(label["size"], (30, 70), (0.3, 0.65)) if "rotation" in label else 0.25
        if angle_between(earlier[:, 2], rotation[:, 2]) > AGREED:
            if spread < SURE or earlier[2, 2] > 0:
                return None
            # Real backs are scarce, and DINOv2 knows them better.
            share = 1
        rotation = nearest_rotation(rotation + share * (earlier - rotation))
    elif (
        spread > (FAIRLY_SURE if turned else SURE)
        or (score > FACED and ahead < -0.2)
        or (score < FACELESS and ahead > 0.7)
    ):
        return None
    return {"rotation": rotation, "trust": 1 if spread < SURE else 0.7}


def main(work: Path, networks: Path | None = None) -> None:
    """Write WORK/relabelled.json from the tutor's readings, or from a folder of pose `networks`."""
    cv2.setNumThreads(1)
    pack, taught = Pack(work / "real-heads"), {}
    if networks:
        read = NetworkPose(path=networks).read
        readings = np.array([read(pack[i][0], shaken(pack, i)) for i in range(len(pack))])
        taught = {t["index"]: t["rotation"] for t in json.loads((work / "taught.json").read_text())}
    else:
        readings = np.load(work / "tutored.npy")
    labels = [
        verdict | {"index": index}
        for index, (label, looks) in enumerate(zip(pack.labels, readings, strict=True))
        if (verdict := judged(label, looks, taught.get(index)))
    ]
    write_json(work / "relabelled.json", labels)
    print(f"labelled {len(labels)} of {len(pack)} real heads")


if __name__ == "__main__":
    typer.run(main)
