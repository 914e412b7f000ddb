"""All of COCO's training photos, from a copy that squeezed them into squares."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np
from scipy.special import logit

from headwise.boxes import sizes
from headwise.crops import Pixels, resize
from headwise.finding.network import NetworkFinder
from recipes.packs import Example

# Wide, square and tall, and how much likelier each is beforehand, in logits.
_SHAPES, _PRIOR = np.array([(364, 256), (288, 288), (256, 364)]), (1, -1, 0)
# Only large heads are wanted, and they are found as well in a smaller picture.
_GLANCE, _SEARCH, _SMALLEST = 144, 0.75, 17


def restored(photos: Iterable[tuple[Pixels, bool]]) -> Iterator[Example]:
    """Photos with heads, each in the shape in which the finder is surest of them.

    On photos of known shape, that is within 15% for five in six. Each comes with whether it is
    held out.
    """
    finder = NetworkFinder()
    for photo, held_out in photos:
        if not len(finder.find(resize(photo, _GLANCE, _GLANCE), 0.35)[0]):
            continue
        shapes = (_SEARCH * _SHAPES).astype(int).tolist()
        finds = [finder.find(resize(photo, *shape), 0.3) for shape in shapes]
        best = np.argmax([(logit(0.999 * scores) + 1).sum() for _, scores in finds] + np.r_[_PRIOR])
        boxes, scores = finds[best]
        heads = boxes[(scores > 0.55) & (sizes(boxes) > _SEARCH * _SMALLEST)] / _SEARCH
        image = cv2.resize(photo, _SHAPES[best].tolist(), interpolation=cv2.INTER_CUBIC)
        yield np.asarray(image), {"heads": heads, "bare": np.ones(len(heads)), "held_out": held_out}
