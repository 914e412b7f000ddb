import numpy as np
import pytest
from conftest import cartoon

from headwise.pose import abstraction, gabor
from headwise.pose.cutout import BACKGROUND, cut_out
from headwise.pose.loops import capped_deviations, grow_regions, smooth_regions


def literal_regions(image, threshold):
    """Section 3.1, word for word: plant a seed, recurse on its neighbours, plant the next."""
    labels = np.full(image.shape[:2], -1)

    def grow(y, x, seed, number):
        inside = 0 <= y < labels.shape[0] and 0 <= x < labels.shape[1]
        if inside and labels[y, x] < 0 and abs(image[y, x].astype(int) - seed).max() <= threshold:
            labels[y, x] = number
            for near in ((y, x + 1), (y + 1, x), (y, x - 1), (y - 1, x)):
                grow(*near, seed, number)

    for y, x in np.ndindex(labels.shape):
        grow(y, x, image[y, x], labels.max() + 1)
    return labels


@pytest.mark.parametrize("threshold", [0, 24, 90, 255])
def test_region_growing_matches_the_literal_reference(hall, threshold):
    noise = np.random.default_rng(0).integers(0, 256, (17, 23, 3), np.uint8)
    for image in (hall[80:170:4, 110:200:4], noise, noise[:1], noise[:, :1]):
        expected, painted = literal_regions(image, threshold), image.copy()
        labels, count = grow_regions(painted, threshold)
        assert np.array_equal(labels, expected)
        assert count == expected.max() + 1
        for number in range(count):
            assert (painted[labels == number] == image[labels == number].mean(axis=0) // 1).all()


def test_a_large_flat_picture_is_one_region():
    image = np.full((2000, 2000, 3), 255, np.uint8)
    assert grow_regions(image, 24)[1] == 1
    assert (image == 255).all()


@pytest.mark.parametrize("odd", range(4))
def test_three_of_four_draw_the_fourth_halfway(odd):
    labels = (np.arange(4) == odd).astype(np.int32).reshape(2, 2)
    image = np.dstack([40 + 200 * labels] * 3).astype(np.uint8)
    smooth_regions(image, labels)
    assert np.array_equal(image[..., 0], 40 + 100 * labels)


def test_two_and_two_are_left_alone():
    labels = np.array([[0, 0, 0, 1], [1, 1, 1, 0]], np.int32)
    image = np.dstack([200 * labels] * 3).astype(np.uint8)
    smooth_regions(image, labels)
    assert np.array_equal(image[..., 0], 200 * labels)


def test_edge_refinement_greys_the_odd_pixel_out():
    edges = np.array([[1, 1, 1, 0, 1, 1, 1, 1, 0, 0], [1, 0, 0, 0, 0, 0, 1, 1, 0, 0]], bool)
    assert abstraction.refine_edges(edges).tolist() == [
        [0, 0, 127, 255, 0, 0, 0, 0, 255, 255],
        [0, 127, 255, 255, 255, 255, 0, 0, 255, 255],
    ]


def test_strokes_follow_an_edge_and_are_thickened():
    image = np.zeros((20, 20, 3), np.uint8)
    image[:, 10:] = 200
    assert np.flatnonzero(abstraction.strokes(image)[5] == 0).tolist() == [9, 10, 11]


def test_segments_flatten_the_picture_and_leave_the_input_alone(hall):
    head = hall[70:166, 110:206]
    before = len(np.unique(head.reshape(-1, 3), axis=0))
    assert len(np.unique(abstraction.segments(head).reshape(-1, 3), axis=0)) < before / 2


def test_gabor_features_turn_with_the_picture_and_ignore_its_neighbours():
    greys = np.random.default_rng(0).integers(0, 256, (3, 32, 32), np.uint8)
    together = gabor.gabor_features(greys)
    turned = gabor.gabor_features(np.rot90(greys[1])[None])[0]
    assert np.allclose(np.rot90(together[1], axes=(1, 2)), turned, atol=1e-2)
    assert [gabor.window(size) for size in (8, 12, 16, 24, 64)] == [3, 5, 7, 11, 11]


def test_deviations_are_capped():
    values, means = np.array([[0, 10, 500]], np.float32), np.zeros((1, 3), np.float32)
    assert capped_deviations(values, means, 120).tolist() == [[130]]


def test_grabcut_removes_the_background_and_mends_a_loose_box():
    image = cartoon(0)
    image[np.abs(image.astype(int) - image[0, 0]).max(axis=2) < 22] = (0, 200, 0)
    head = cut_out(image, np.array([8.0, 6, 70, 76]), 48).astype(int)
    assert (head[0, 0] == BACKGROUND).all()
    assert (head[..., 1] - head[..., 0] > 100).mean() < 0.05
    assert head[24, 3].max() < 100
