"""The estimate of helpfulness, on classes whose truth is known."""

import numpy as np
import pytest

from benchmarks.helpfulness import MadeUpClass, plain_means
from grading import helpfulness
from grading.helpfulness import USUAL_AT_FIRST, RatedReview, estimate_helpfulness

SEEDS = range(20)


def grades(reviews):
    return estimate_helpfulness(reviews).by_reviewer


def ring(rating, size=12):
    """Each reviews the next four, and `rating(author, reviewer)` says how they are rated."""
    return [
        RatedReview(reviewer, {} if (given := rating(author, reviewer)) is None else {author: given})
        for reviewer in range(size)
        for author in ((reviewer + step) % size for step in (1, 2, 3, 4))
    ]


def test_without_ratings_words_earn_the_usual_and_silence_nothing():
    reviews = [RatedReview("ada"), RatedReview("ben", has_words=False)]
    reviews += [RatedReview("cy"), RatedReview("cy", {"ada": 10}, has_words=False)]
    assert grades(reviews) == {"ada": USUAL_AT_FIRST, "ben": 0, "cy": USUAL_AT_FIRST / 2}
    assert grades([]) == {}


def test_an_unrated_reviewer_gets_what_is_usual_in_their_class():
    estimate = estimate_helpfulness(ring(lambda author, reviewer: None if reviewer == 0 else 4))
    assert estimate.by_reviewer[0] == pytest.approx(estimate.usual)
    assert estimate.usual < 6


def test_the_same_rating_is_worth_more_from_a_harsh_rater():
    reviews = [RatedReview(f"other {n}", {"harsh": 4}) for n in range(3)]
    reviews += [RatedReview(f"other {n}", {"generous": 10}) for n in range(3)]
    found = grades([*reviews, RatedReview("ada", {"harsh": 7}), RatedReview("ben", {"generous": 7})])
    assert found["ada"] > found["ben"] + 1


def test_a_team_that_agrees_weighs_no_more_than_a_single_author():
    found = grades([RatedReview("ada", {"a": 4}), RatedReview("ben", dict.fromkeys("bcdef", 4))])
    assert found["ben"] < USUAL_AT_FIRST
    assert found["ben"] == pytest.approx(found["ada"], abs=0.8)


def test_it_is_the_ridge_solution():
    reviews = ring(lambda author, reviewer: (4, 7, 7, 10, 7)[(author * 3 + reviewer**2) % 5])
    design = np.zeros((len(reviews), 25))
    for row, review in zip(design, reviews, strict=True):
        row[[0, 1 + review.reviewer, 13 + next(iter(review.ratings))]] = 1
    values = np.array([next(iter(each.ratings.values())) for each in reviews]) - USUAL_AT_FIRST
    priors = [helpfulness.CLASS_PRIOR, *[helpfulness.REVIEWER_PRIOR] * 12, *[helpfulness.RATER_PRIOR] * 12]
    terms = np.linalg.solve(design.T @ design + np.diag(priors), design.T @ values)
    assert list(grades(reviews).values()) == pytest.approx(USUAL_AT_FIRST + terms[0] + terms[1:13], abs=1e-3)


def test_it_is_nearer_the_truth_than_the_plain_mean_in_most_classes():
    wins = [each.error(grades) < each.error(plain_means) for each in map(MadeUpClass, SEEDS)]
    assert np.mean(wins) >= 0.75


def test_a_rater_who_gives_everyone_the_worst_does_little():
    classes = [MadeUpClass(seed) for seed in SEEDS]
    ours, plain = (
        np.mean([each.harm_of_spite(method) for each in classes]) for method in (grades, plain_means)
    )
    assert 0 < ours < min(0.5, plain / 2)


def test_nobody_gains_by_rating_their_own_reviewers_down():
    gains = [MadeUpClass(seed).gain_of_spite(grades) for seed in SEEDS]
    assert -0.1 < np.mean(gains) <= 0


def test_strict_reviewers_lose_only_where_authors_see_scores_first():
    blind = np.mean([MadeUpClass(seed).loss_of_strictness(grades) for seed in SEEDS])
    seeing = np.mean([MadeUpClass(seed, sees_scores=True).loss_of_strictness(grades) for seed in SEEDS])
    assert abs(blind) < 0.1 < 0.5 < seeing
