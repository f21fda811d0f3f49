import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grading.staff_scale import between_staff_grades, fit_staff_scale, on_peers_scale

NONE = np.nan


def test_interpolation_between_staff_grades_by_hand():
    grades = between_staff_grades(np.array([1.0, 2, 3, 4, 5]), np.array([NONE, 4, NONE, 8, NONE]))
    assert grades.tolist() == [3, 4, 6, 8, 9]


def test_staff_grades_that_contradict_the_order_are_pooled():
    grades = between_staff_grades(np.array([1.0, 2, 3, 4, 5]), np.array([2, 6, NONE, 4, 9]))
    assert grades.tolist() == [2, 3.5, 5, 7, 9]


@given(st.lists(st.tuples(st.floats(0, 10), st.floats(0, 10) | st.just(NONE)), min_size=1))
def test_interpolation_keeps_the_order_and_the_scale(rows):
    scores, staff = np.array(sorted(rows, key=lambda row: row[0])).T
    grades = between_staff_grades(scores, staff)
    assert np.all(np.diff(grades) >= -1e-9)
    assert 0 <= grades.min() <= grades.max() <= 10 + 1e-9


def test_without_staff_scores_take_the_peers_distribution():
    scores = np.array([0.3, -2, 40])
    assert on_peers_scale(scores, scores, np.array([9.0, 5, 6])).tolist() == [6, 5, 9]


def test_many_staff_scores_give_their_shift_and_stretch():
    quality = np.linspace(2, 8, 200)
    scale = fit_staff_scale(quality, np.full(200, 0.01), 4 + 1.2 * (quality - 5), centre=5)
    assert (scale.shift, scale.slope) == pytest.approx((-1, 1.2), abs=0.01)


def test_one_staff_score_moves_the_scale_part_of_the_way():
    scale = fit_staff_scale(np.array([5.0]), np.array([0.5]), np.array([3.0]), centre=5)
    assert -1.5 < scale.shift < -0.3


def test_staff_scores_never_reverse_the_order():
    quality = np.linspace(0, 10, 50)
    assert fit_staff_scale(quality, np.ones(50), 10 - quality, centre=5).slope > 0
