"""The shipped pose networks: one for every head, and a finer one for all but the smallest."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from headwise.angles import Floats, numbers_to_angles
from headwise.boxes import BoxKind, as_heads
from headwise.crops import Pixels
from headwise.errors import UnreadableError
from headwise.pose import Poses
from headwise.pose.views import Answer, Views, close_views, unturned, wide_views
from headwise.runtime import ONE_THREAD, SHIPPED, Runtime

FILES = ("pose-wide.onnx", "pose-close.onnx")
# The close network's share of the answer, by head size. It rises gradually, so that the answer
# does not jump as someone comes nearer.
_CLOSE_SHARE = np.array([9.0, 10, 12, 16, 24]), np.array([0, 0.4, 0.6, 0.8, 0.9])
# A second look is nearer, and its weight rises likewise.
_SECOND_WEIGHT, _SECOND_CONTEXT = (np.array([24.0, 30]), np.array([0.0, 1])), 1.01
# The bounds are learnt against model-made labels, whose teachers differ by 5.5 degrees on average.
# That error, and its part in yaw, is added to each in quadrature.
_LABEL_ERRORS = (5.5, 5.5 / math.sqrt(2))
# Larger batches are no faster, and memory should not grow with the crowd.
BATCH = 32
FEATURES = 2 * 256


class NetworkPose:
    """Reads pose from a square round each head, and again from closer where there is more to see.

    For each crop a network gives a vector out of the nose, one out of the crown, and the
    logarithms of `spread` and of half the yaw interval.

    Args:
        runtime: where the networks run.
        path: a folder that holds both networks, or the wide one's file to use it alone.
        contents: the networks themselves, if they came out of the file at `path`.
        second_look: whether the largest heads are read twice by the close network, as model files
            of version 3 ask.
    """

    def __init__(
        self,
        runtime: Runtime = ONE_THREAD,
        path: Path = SHIPPED,
        contents: Sequence[bytes] = (),
        second_look: bool = False,
    ) -> None:
        self.second_look = second_look
        files = [path / name for name in FILES] if path.is_dir() else [path]
        opened = [runtime.open(path, content) for content in contents]
        self._wide, *self._close = opened or map(runtime.open, files)
        pixels, pose = self._wide.get_inputs()[0], self._wide.get_outputs()[0]
        if (pixels.name, pose.name, pose.shape[1:]) != ("pixels", "pose", [8]):
            raise UnreadableError(f"{path}: not one of headwise's pose networks")
        self._side = pixels.shape[1]

    def estimate(self, image: Pixels, boxes: Floats, kind: BoxKind) -> Poses:
        """The pose of the head in each box."""
        boxes, rows = as_heads(boxes, kind), []
        for start in range(0, len(boxes), BATCH):
            for answer in self.read(image, boxes[start : start + BATCH]):
                yaw, pitch, roll = numbers_to_angles(answer[:6])
                spread, reach = min(math.exp(answer[6]), 180), min(math.exp(answer[7]), 180)
                rows.append((yaw, pitch, roll, spread, yaw - reach, yaw + reach))
        return Poses(*np.array(rows).reshape(-1, 6).T)

    def read(self, image: Pixels, boxes: Floats, features: Floats | None = None) -> list[Answer]:
        """The networks' joint outputs for head boxes, in the picture's axes.

        `features` (2, n, FEATURES) is filled with their last layers: as they are, and negated for
        a head that was seen mirrored.
        """
        names, half = ["pose"] + ["features"] * (features is not None), FEATURES // 2
        views = wide_views(image, boxes, self._side)
        outputs, *layer = self._wide.run(names, {"pixels": views.crops})
        answers = unturned(outputs, views)
        if features is not None:
            features[:, :, :half] = _signed(layer[0], views)
        seen = [_useful_size(*head) for head in zip(boxes.tolist(), answers, strict=True)]
        shares = np.interp(seen, *_CLOSE_SHARE).tolist()
        large = [i for i, share in enumerate(shares) if share]
        if self._close and large:
            views = close_views(image, boxes.take(large, 0), [answers[i] for i in large])
            outputs, *layer = self._close[0].run(names, {"pixels": views.crops})
            fine = dict(zip(large, unturned(outputs, views), strict=True))
            if features is not None:
                features[:, large, half:] = np.c_[shares][large] * _signed(layer[0], views)
            if self.second_look:
                fine |= self._second_looks(image, boxes, seen, fine)
            for i in large:
                answers[i] = _blend(answers[i], fine[i], shares[i])
        for answer in answers:
            for i, error in enumerate(_LABEL_ERRORS, 6):
                answer[i] = math.log(math.hypot(math.exp(answer[i]), error))
        return answers

    def _second_looks(
        self, image: Pixels, boxes: Floats, seen: list[float], first: dict[int, Answer]
    ) -> dict[int, Answer]:
        """The close network's answers for the largest heads, each joined with a second one."""
        largest = [i for i in first if seen[i] > _SECOND_WEIGHT[0][0]]
        if not largest:
            return {}
        views = close_views(image, boxes[largest], [first[i] for i in largest], _SECOND_CONTEXT)
        (outputs,) = self._close[0].run(["pose"], {"pixels": views.crops})
        joined, weights = {}, np.interp(seen, *_SECOND_WEIGHT).tolist()
        for i, second in zip(largest, unturned(outputs, views), strict=True):
            # Each look counts by the inverse square of its spread.
            odds = weights[i] * math.exp(2 * (first[i][6] - second[6]))
            joined[i] = _blend(first[i], second, odds / (1 + odds))
        return joined


def _blend(first: Answer, second: Answer, share: float) -> Answer:
    return [a + share * (b - a) for a, b in zip(first, second, strict=True)]


def _useful_size(box: list[float], rough: Answer) -> float:
    # The close network knows faces best; the back of a small head is told by its shoulders.
    return max(box[2] - box[0], box[3] - box[1]) * min(max(1 + rough[2], 0.5), 1)


def _signed(layer: Floats, views: Views) -> Floats:
    return np.array([layer, layer * np.c_[views.signs]])
