from dataclasses import astuple
from math import log

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from clustering import NeedMoreScores, measure


def measured(groups, scores):
    return measure(dict(enumerate(groups)), dict(enumerate(scores)))


def test_a_case_worked_by_hand():
    # Of 15 pairs, 6 share a group, 7 a score and 4 both; so 6 share neither.
    observed = measured("aaabbb", [0, 0, 5, 5, 5, 5]).observed
    of_scores = log(3) - 2 / 3 * log(2)
    assert observed.purity == pytest.approx(5 / 6)
    assert observed.rand == pytest.approx((4 + 6) / 15)
    assert observed.adjusted_rand == pytest.approx((4 - 6 * 7 / 15) / (6.5 - 6 * 7 / 15))
    assert observed.nmi == pytest.approx((of_scores / 2) / ((log(2) + of_scores) / 2))


def test_groups_that_are_the_scores_agree_fully():
    assert astuple(measured("aabbc", [3, 3, 0, 0, 9]).observed) == pytest.approx((1, 1, 1, 1))


def test_groups_that_cut_across_the_scores_agree_least():
    assert astuple(measured("aabb", [0, 10, 0, 10]).observed) == pytest.approx((1 / 2, 0, 1 / 3, -1 / 2))


def test_chance_is_the_mean_of_shuffles():
    # One shuffle in three keeps equal scores together, and the others cut across them.
    chance = measured("aabb", [0, 0, 10, 10]).chance
    assert astuple(chance) == pytest.approx((2 / 3, 1 / 3, 5 / 9, 0), abs=0.07)


def test_one_group_is_no_better_than_chance():
    result = measured("aaaa", [10, 10, 10, 0])
    assert result.observed.purity == result.chance.purity == 0.75


def test_only_answers_with_a_group_and_a_score_count():
    assert measure({1: "a", 2: "a", 3: "b"}, {2: 5, 3: 5, 4: 0}).answers == 2
    with pytest.raises(NeedMoreScores, match="two answers"):
        measure({1: "a", 2: "a"}, {2: 5, 3: 5})


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=2, max_size=12))
@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_the_measures_are_those_of_scikit_learn(rows):
    groups, scores = zip(*rows, strict=True)
    theirs = (metrics.normalized_mutual_info_score, metrics.rand_score, metrics.adjusted_rand_score)
    assert astuple(measured(groups, scores).observed)[1:] == pytest.approx(
        [function(scores, groups) for function in theirs], abs=1e-9
    )
