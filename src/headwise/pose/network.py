"""The shipped pose network."""

from pathlib import Path

import cv2
import numpy as np

from headwise.angles import Floats, axes_to_angles, mirror_vectors
from headwise.boxes import BoxKind, as_heads
from headwise.crops import Pixels, crop_heads
from headwise.errors import UnreadableError
from headwise.pose import Poses
from headwise.runtime import SHIPPED, open_network

CROP_SIDE = 64
CROP_CONTEXT = 1.5
# Larger batches are no faster, and memory should not grow with the crowd.
BATCH = 32

_MIRROR = np.r_[mirror_vectors(np.ones((2, 3))).ravel(), 1, 1]


class NetworkPose:
    """Reads pose from a square round each head.

    For each crop the network gives a vector out of the nose, one out of the crown, and the
    logarithms of `spread` and of half the yaw interval.
    """

    def __init__(self, threads: int = 1, path: Path = SHIPPED / "pose.onnx") -> None:
        self._network = open_network(path, threads)
        ends = [
            (end.name, end.shape[1:])
            for end in self._network.get_inputs() + self._network.get_outputs()
        ]
        if ends != [("pixels", [CROP_SIDE, CROP_SIDE, 3]), ("pose", [8])]:
            raise UnreadableError(f"{path}: not one of headwise's pose networks")

    def estimate(self, image: Pixels, boxes: Floats, kind: BoxKind) -> Poses:
        """The pose of the head in each box."""
        boxes = as_heads(boxes, kind)
        outputs = np.empty((len(boxes), 8))
        for start in range(0, len(boxes), BATCH):
            batch = slice(start, start + BATCH)
            crops = crop_heads(image, boxes[batch], side=CROP_SIDE, context=CROP_CONTEXT)
            outputs[batch] = self.read(crops)
        yaw, pitch, roll = axes_to_angles(outputs[:, :3], outputs[:, 3:6])
        spread, reach = np.minimum(np.exp(outputs[:, 6:]), 180).T
        return Poses(yaw, pitch, roll, spread, yaw - reach, yaw + reach)

    def read(self, crops: Pixels) -> Floats:
        """The network's outputs (n, 8), averaged over each crop and its mirror image.

        That doubles the cost, but lowers the error and makes left and right alike.
        """
        mirrored = cv2.flip(crops.reshape(-1, CROP_SIDE, 3), 1).reshape(crops.shape)
        both = self._network.run(["pose"], {"pixels": np.concatenate([crops, mirrored])})[0]
        return (both[: len(crops)] + both[len(crops) :] * _MIRROR) / 2
