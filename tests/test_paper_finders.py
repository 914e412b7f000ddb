import cv2
import numpy as np
import pytest
from conftest import cartoon
from PIL import Image

from headwise import Estimator, Frame
from headwise.boxes import centres, overlaps
from headwise.finding.ellipse import EllipseFinder
from headwise.finding.silhouette import heads_of

WALL = np.random.default_rng(0).integers(170, 200, (160, 320, 3), np.uint8)


def draw_person(image, x, top, colour, raised_arm=False):
    cv2.ellipse(image, (x, top + 7), (6, 7), 0, 0, 360, colour, -1)
    cv2.rectangle(image, (x - 3, top + 12), (x + 3, top + 18), colour, -1)
    cv2.rectangle(image, (x - 12, top + 18), (x + 12, top + 95), colour, -1)
    if raised_arm:
        cv2.line(image, (x + 11, top + 22), (x + 22, top - 8), colour, 2)
    return [x - 6, top, x + 7, top + 15]


def test_each_head_of_a_merged_silhouette_is_found_but_not_a_raised_arm():
    shape = np.zeros((120, 100), np.uint8)
    truth = np.array([draw_person(shape, 25, 15, 1), draw_person(shape, 48, 20, 1, True)], float)
    found = np.array(list(heads_of(shape)))
    assert len(found) == 2
    assert overlaps(truth, found).diagonal().min() > 0.6


def test_the_silhouette_finder_follows_a_walker_and_forgets_between_videos():
    frames, truth = [], []
    for index in range(40):
        image = WALL.copy()
        if index >= 20:
            truth.append(draw_person(image, 9 * index - 140, 30, (60, 20, 20)))
        frames.append(Frame(index, index / 10, image))
    estimator = Estimator(finder="silhouette")
    for _ in range(2):
        heads = [frame.heads for frame in estimator.follow(frames)]
        assert [len(h) for h in heads] == [0] * 20 + [1] * 20
        assert overlaps(np.vstack([h.boxes for h in heads]), np.array(truth)).diagonal().min() > 0.5


class Seed:
    def __init__(self):
        self.calls = 0

    def find(self, image, least_score):
        self.calls += 1
        boxes = np.array([[22.0, 28, 78, 92]])[: self.calls == 1]
        return boxes, np.ones(len(boxes))


def test_the_ellipse_follows_a_turning_head_and_lets_go_when_it_has_left():
    seed = Seed()
    finder = EllipseFinder(seed)
    for step in range(25):
        image, (x, y) = WALL.copy(), (10 + 8 * step, 20 + 2 * step)
        head = cartoon(4 * step - 45)
        inside = cv2.ellipse(np.zeros((80, 80)), (40, 40), (28, 32), 0, 0, 360, 1, -1) > 0
        image[y : y + 80, x : x + 80][inside] = head[inside]
        (box,), _ = finder.find(image, 0)
        assert centres(box) == pytest.approx((x + 40, y + 40), abs=8)
    assert seed.calls == 1
    assert [len(finder.find(WALL, 0)[0]) for _ in range(12)][-1] == 0


@pytest.mark.parametrize("finder", ["silhouette", "ellipse"])
def test_a_finder_that_needs_video_says_so(command, finder):
    Image.fromarray(WALL).save("wall.png")
    status, _, err = command("run", "wall.png", "--finder", finder)
    assert status == 1
    assert err == f"headwise: wall.png: the {finder} finder needs video, and this is a photo\n"
