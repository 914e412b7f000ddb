import numpy as np
import pytest

from headwise.finding.checker import Checker

NONE = np.zeros((0, 4))


@pytest.fixture(scope="module")
def doubtful(hall, truth):
    """The score of the hall's largest head when it is only faintly proposed."""
    checker, box = Checker(), truth[0][:1]

    def score(image=hall, others=NONE, likely=NONE):
        proposed = np.r_[0.01, np.full(len(others), 0.9)]
        return checker.scores(image, np.r_[box, others], proposed, likely)[0]

    return score


def test_a_head_that_fills_more_of_the_picture_scores_higher(doubtful, hall):
    assert doubtful(hall[:240, :280]) > doubtful(hall)


def test_neighbours_raise_a_score_but_a_crowd_no_more_than_a_few(doubtful, truth):
    alone, one, few, crowd = (doubtful(others=truth[0][[0] * n]) for n in (0, 1, 4, 20))
    assert alone < one < few == pytest.approx(crowd)


def test_a_followed_head_scores_as_one_with_a_neighbour(doubtful, truth):
    box = truth[0][:1]
    assert doubtful() < doubtful(likely=box) == pytest.approx(doubtful(others=box))
