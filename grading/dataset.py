"""One question's reviews, texts and staff scores, checked once and put in a canonical order."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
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
        count = self.received[reviewed]
        first = np.cumsum(count) - count
        medians = np.full(self.n_answers, np.nan)
        medians[reviewed] = (ordered[first + (count - 1) // 2] + ordered[first + count // 2]) / 2
        return medians

    def keeping(self, reviews: Mask) -> "Dataset":
        """The same class with some of its reviews. Every grader must keep at least one."""
        return replace(
            self, grader=self.grader[reviews], answer=self.answer[reviews], score=self.score[reviews]
        )


def build_dataset(
    reviews: Iterable[tuple[Any, Any, float]], texts: Mapping[Any, str | None], staff: Mapping[Any, float]
) -> Dataset:
    rows = list(reviews)
    grader_ids = sorted({row[0] for row in rows})
    answer_ids = sorted({row[1] for row in rows}.union(texts, staff))
    grader = _places([row[0] for row in rows], grader_ids)
    answer = _places([row[1] for row in rows], answer_ids)
    score = np.array([row[2] for row in rows], dtype=float)
    order = np.lexsort((answer, grader))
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


def _places(keys: list[Any], ordered: list[Any]) -> Indices:
    place = {key: index for index, key in enumerate(ordered)}
    return np.fromiter(map(place.__getitem__, keys), np.intp, len(keys))
