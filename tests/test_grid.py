import numpy as np
import pytest

from headwise.pose.grid import PoseGrid


def grid_of(yaws):
    return PoseGrid(np.c_[yaws, np.full(len(yaws), np.nan)])


def window(grid, costs, windowed=True):
    yaw, _, low, high = grid.answer(np.array([costs], float), windowed)
    return low[0], yaw[0], high[0]


def test_the_window_is_the_best_even_and_best_odd_pose_when_they_are_neighbours():
    yaws = np.arange(-90, 91, 15)
    costs = np.random.default_rng(0).random((2000, 13))
    _, _, low, high = grid_of(yaws).answer(costs, True)
    even, odd = yaws[::2][costs[:, ::2].argmin(1)], yaws[1::2][costs[:, 1::2].argmin(1)]
    neighbours = abs(even - odd) == 15
    assert 100 < neighbours.sum() < 1900
    assert np.array_equal(np.c_[low, high][neighbours], np.sort(np.c_[even, odd])[neighbours])
    assert (high - low == 15).all()
    best = yaws[costs.argmin(1)]
    assert ((best == low) | (best == high)).all()


def test_a_window_is_one_step_of_an_uneven_grid():
    grid = grid_of([-60, -10, 0, 45])
    assert window(grid, [1, 0, 2, 3]) == (-60, -35, -10)
    assert window(grid, [1, 5, 5, 0]) == (0, 22.5, 45)
    assert window(grid, [5, 0, 5, 5], windowed=False) == (-35, -10, -5)
    assert window(grid, [5, 5, 5, 0], windowed=False) == (22.5, 45, 67.5)


def test_a_full_circle_has_a_window_across_the_back():
    assert window(grid_of([-180, -90, 0, 90]), [0, 5, 9, 1]) == (90, 135, 180)
    assert window(grid_of([-135, -45, 45, 135]), [1, 5, 9, 0]) == (-225, -180, -135)


def test_a_grid_of_backs_ends_at_the_front():
    assert window(grid_of([-180, -135, 135]), [5, 0, 1]) == (-180, -157.5, -135)


def test_two_poses_make_one_window():
    assert window(grid_of([-45, 45]), [0, 1]) == (-45, 0, 45)
    assert window(grid_of([-90, 90]), [1, 0]) == (-90, 0, 90)
    assert window(grid_of([-90, 90]), [1, 0], windowed=False) == (0, 90, 180)


def test_tilt_is_read_within_the_window():
    grid = PoseGrid(np.array([(0, -30), (0, 30), (15, -30), (15, 30), (30, -30), (30, 30)], float))
    yaw, pitch, *_ = grid.answer(np.array([[5, 0, 3, 9, 1, 9]], float), True)
    assert (yaw[0], pitch[0]) == pytest.approx((7.5, 30))
