import cv2
import numpy as np
import pytest

from headwise.angles import angle_between, angles_to_facing
from headwise.boxes import sizes
from headwise.pose.network import NetworkPose


@pytest.fixture(scope="module")
def change(hall, truth):
    """Degrees by which the second look moves the hall's largest face, shown at a size."""
    networks = NetworkPose(), NetworkPose(second_look=True)
    box = truth[0][np.argmax(sizes(truth[0]) * (angles_to_facing(*truth[1].T[:2])[:, 2] > 0.5))]

    def at(size):
        scale = size / sizes(box)
        image = cv2.resize(hall, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        once, twice = (network.read(image, box[None] * scale)[0] for network in networks)
        return angle_between(np.array(once[:3]), np.array(twice[:3]))

    return at


def test_only_large_heads_get_a_second_look(change):
    assert change(20) == 0
    assert 0.05 < change(40) < 5


def test_the_second_look_comes_in_without_a_jump(change):
    assert 0 < change(24.05) < 0.05
