import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from headwise import angles

RANDOM = Rotation.random(500, rng=0)


def apart(a, b):
    return np.degrees((Rotation.from_matrix(a).inv() * Rotation.from_matrix(b)).magnitude()).max()


def test_rotation_is_the_documented_euler_order():
    yaw, pitch, roll = np.random.default_rng(0).uniform(-180, 180, (3, 200))
    documented = Rotation.from_euler("YXZ", np.c_[yaw, -pitch, -roll], degrees=True)
    assert apart(angles.angles_to_rotation(yaw, pitch, roll), documented.as_matrix()) < 1e-6


def test_angles_of_a_rotation_give_it_back():
    matrices = RANDOM.as_matrix()
    assert apart(angles.angles_to_rotation(*angles.rotation_to_angles(matrices)), matrices) < 1e-6


def test_signs_in_the_picture():
    right, up = angles.facing_to_picture(angles.angles_to_facing([90, 0], [0, 90]))
    assert right == pytest.approx((1, 0))
    assert up == pytest.approx((0, -1))
    crown = angles.angles_to_rotation(0, 0, 90)[:, 1]
    assert angles.facing_to_picture(crown) == pytest.approx((1, 0))


def test_axes_need_not_be_tidy():
    matrices = RANDOM.as_matrix()
    facing, up = 3 * matrices[..., 2], 0.5 * matrices[..., 1] + 0.3 * matrices[..., 2]
    assert np.allclose(angles.axes_to_angles(facing, up), angles.rotation_to_angles(matrices))


def test_mirroring_negates_yaw_and_roll():
    mirrored = angles.mirror_rotation(angles.angles_to_rotation(40, 20, 10))
    assert angles.rotation_to_angles(mirrored) == pytest.approx((-40, 20, -10))


def test_a_full_turn_keeps_pitch_and_roll_steady():
    turns = Rotation.from_euler("y", np.arange(0, 360, 5)[:, None], degrees=True)
    _, pitch, roll = angles.rotation_to_angles(
        turns.as_matrix() @ angles.angles_to_rotation(0, -10, 0)
    )
    assert pitch == pytest.approx(-10)
    assert roll == pytest.approx(0, abs=1e-9)


def test_aflw_yaw_is_positive_to_the_left():
    assert angles.rotation_to_angles(angles.aflw_to_rotation([0, 30, 0])) == pytest.approx(
        (-30, 0, 0)
    )
    assert angles.rotation_to_aflw(angles.aflw_to_rotation([10, 20, 30])) == pytest.approx(
        (10, 20, 30)
    )


def test_direction_words_go_round():
    words = angles.yaw_to_direction(np.array([0, 45, 90, 135, 180, -135, -90, -45, 22, 23]))
    assert words.tolist() == [*angles.DIRECTIONS, "front", "front-right"]
    assert words[6] == "left"


def test_the_quick_roll_is_the_general_one():
    for roll in np.linspace(-180, 180, 17):
        turned = angles.angles_to_rotation(0, 0, roll) @ (0.3, -0.8, 0)
        assert np.allclose(angles.rolled(0.3, -0.8, roll), turned[:2])


def test_plain_numbers_give_the_angles_that_arrays_do():
    axes = np.random.default_rng(0).normal(size=(50, 6))
    one_by_one = [angles.numbers_to_angles(row) for row in axes.tolist()]
    assert np.allclose(np.transpose(one_by_one), angles.axes_to_angles(axes[:, :3], axes[:, 3:]))
