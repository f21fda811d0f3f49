"""One question's reviews, texts and staff scores, checked once and put in a canonical order."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grading.options import MAX_SCORE

Floats = NDArray[np.floating]
Indices = NDArray[np.integer]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Dataset:
    """Ids are replaced by their places in sorted order, and reviews are sorted by grader, then answer."""

    answer_ids: list[Any]
    grader_ids: list[Any]
    # One entry a review.
    grader: Indices
    answer: Indices
    score: Floats
    # One entry an answer; None and NaN stand for unknown.
    texts: list[str | None]
    staff: Floats

    @property
    def n_answers(self) -> int:
        return len(self.answer_ids)

    @property
    def n_graders(self) -> int:
        return len(self.grader_ids)

    @cached_property
    def received(self) -> Indices:
        return np.bincount(self.answer, minlength=self.n_answers)

    @cached_property
    def given(self) -> Indices:
        return np.bincount(self.grader, minlength=self.n_graders)

    @cached_property
    def first_review(self) -> Indices:
        """Where each grader's reviews begin."""
        return np.cumsum(self.given) - self.given

    def by_answer(self, values: Floats) -> Floats:
        return np.bincount(self.answer, values, self.n_answers).astype(float, copy=False)

    def by_grader(self, values: Floats) -> Floats:
        return np.bincount(self.grader, values, self.n_graders).astype(float, copy=False)

    @cached_property
    def means(self) -> Floats:
        return self.by_answer(self.score) / np.where(self.received, self.received, np.nan)

    @cached_property
    def spreads(self) -> Floats:
        squares = self.by_answer((self.score - self.means[self.answer]) ** 2)
        return np.sqrt(squares / np.where(self.received, self.received, np.nan))

    @cached_property
    def medians(self) -> Floats:
        ordered = self.score[np.lexsort((self.score, self.answer))]
        reviewed = self.received > 0
        scores = self.received[reviewed]
        first = np.cumsum(scores) - scores
        medians = np.full(self.n_answers, np.nan)
        medians[reviewed] = (ordered[first + (scores - 1) // 2] + ordered[first + scores // 2]) / 2
        return medians

    def shuffled_by_grader(self, random: np.random.Generator) -> Indices:
        """The reviews' places, with each grader's together and in a random order."""
        return np.argsort(self.grader + random.random(len(self.score)) / 2, kind="stable")

    def keeping(self, reviews: Mask) -> "Dataset":
        """The same class with some of its reviews. Every grader must keep at least one."""
        return replace(
            self, grader=self.grader[reviews], answer=self.answer[reviews], score=self.score[reviews]
        )


def build_dataset(
    reviews: Iterable[tuple[Any, Any, float]], texts: Mapping[Any, str | None], staff: Mapping[Any, float]
) -> Dataset:
    rows = list(reviews)
    grader_ids, grader = _numbered(map(itemgetter(0), rows))
    answer_ids, answer = _numbered(map(itemgetter(1), rows), chain(texts, staff))
    score = np.fromiter(map(itemgetter(2), rows), float, len(rows))
    order = np.argsort(grader * len(answer_ids) + answer)
    grader, answer, score = grader[order], answer[order], score[order]

    if (wrong := np.flatnonzero(~((score >= 0) & (score <= MAX_SCORE)))).size:
        who, what, value = rows[order[wrong[0]]]
        raise ValueError(f"Grader {who!r} gave answer {what!r} the score {value}, which is not from 0 to 10.")
    if (twice := np.flatnonzero((np.diff(grader) == 0) & (np.diff(answer) == 0))).size:
        who, what, _ = rows[order[twice[0]]]
        raise ValueError(f"Grader {who!r} scored answer {what!r} more than once.")
    for what, value in staff.items():
        if not 0 <= value <= MAX_SCORE:
            raise ValueError(f"Answer {what!r} has the staff score {value}, which is not from 0 to 10.")

    staff_scores = np.array([staff.get(key, np.nan) for key in answer_ids], dtype=float)
    return Dataset(
        answer_ids, grader_ids, grader, answer, score, [texts.get(key) for key in answer_ids], staff_scores
    )


def _numbered(keys: Iterable[Any], others: Iterable[Any] = ()) -> tuple[list[Any], Indices]:
    """The distinct `keys` and `others` in order, and each key's place among them."""
    arrival: dict[Any, int] = defaultdict(count().__next__)
    numbers = np.fromiter(map(arrival.__getitem__, keys), np.intp)
    ordered = sorted({*arrival, *others})
    place = np.argsort(np.fromiter(map(arrival.__getitem__, ordered), np.intp))
    return ordered, place[numbers]
