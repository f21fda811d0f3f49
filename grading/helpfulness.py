"""How helpful each reviewer is, from authors' ratings, allowing for generous and harsh raters.

A rating is taken to be the sum of four things:

    what is usual in the class + the reviewer's merit + the rater's generosity + noise

The first three are fitted together by ridge regression, which gives the best linear unbiased predictions of
a model with crossed random effects. So each stays near its starting value until several ratings agree.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np

Person = TypeVar("Person", bound=Hashable)

#: What a usual review earns before anyone has rated one.
USUAL_AT_FIRST = 8.0
# The ridge penalties. Each is the number of imagined, usual reviews that an estimate starts with.
CLASS_PRIOR = 5.0
REVIEWER_PRIOR = 1.0
RATER_PRIOR = 1.0
TOLERANCE = 1e-6
MAX_SWEEPS = 1000


@dataclass(frozen=True)
class RatedReview(Generic[Person]):
    reviewer: Person
    ratings: Mapping[Person, float] = field(default_factory=dict)  # By rater, from 0 to 10.
    has_words: bool = True


@dataclass(frozen=True)
class HelpfulnessEstimate(Generic[Person]):
    usual: float
    by_reviewer: dict[Person, float]  # From 0 to 10.


def estimate_helpfulness(reviews: Sequence[RatedReview[Person]]) -> HelpfulnessEstimate[Person]:
    """An unrated review counts as a usual one, and one without a word as 0, however it was rated.

    Several ratings of one review, as by the members of a team, share the weight of one.
    """
    reviewers: dict[Person, int] = {}
    raters: dict[Person, int] = {}
    writer = np.array([reviewers.setdefault(each.reviewer, len(reviewers)) for each in reviews], dtype=int)
    written = np.bincount(writer)
    worded = np.bincount(writer, [each.has_words for each in reviews])
    rows = [
        (reviewers[each.reviewer], raters.setdefault(rater, len(raters)), value, 1 / len(each.ratings))
        for each in reviews
        if each.has_words
        for rater, value in each.ratings.items()
    ]
    usual, merit = USUAL_AT_FIRST, np.zeros(len(reviewers))
    if rows:
        reviewer, rater, value, weight = map(np.array, zip(*rows, strict=True))
        # Counting the unrated reviews here makes each of them pull its reviewer towards the usual.
        reviewer_weight = worded + REVIEWER_PRIOR
        rater_weight = np.bincount(rater, weight) + RATER_PRIOR
        generosity = np.zeros(len(raters))
        # Each step solves for one kind of term with the others held, so the penalized error only falls.
        for _ in range(MAX_SWEEPS):
            before = usual + merit
            left = weight @ (value - merit[reviewer] - generosity[rater])
            usual = float((left + CLASS_PRIOR * USUAL_AT_FIRST) / (weight.sum() + CLASS_PRIOR))
            generosity = np.bincount(rater, weight * (value - usual - merit[reviewer])) / rater_weight
            surplus = weight * (value - usual - generosity[rater])
            merit = np.bincount(reviewer, surplus, len(reviewers)) / reviewer_weight
            if np.abs(usual + merit - before).max() < TOLERANCE:
                break
    grades = np.clip(usual + merit, 0, 10) * worded / written
    return HelpfulnessEstimate(usual, dict(zip(reviewers, grades.tolist(), strict=True)))
