"""Warnings about data, or a set-up, that cannot carry the grades drawn from it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from grading.dataset import Dataset
from grading.fits import QuestionFits
from grading.methods import GradingMethod
from grading.results import AnswerGrade, GradingNotice
from grading.staff_scale import StaffScale

# A grader grade rests on a handful of reviews: each should decide at most this share of the final grade.
MOST_WEIGHT_PER_REVIEW = 0.07


def thin_evidence_warning(reviews_per_grader: int, grader_weight: float) -> GradingNotice | None:
    """For an assignment's set-up. `grader_weight` is the grader grade's share of the final grade, 0 to 1."""
    if reviews_per_grader <= 0 or grader_weight <= MOST_WEIGHT_PER_REVIEW * reviews_per_grader:
        return None
    return GradingNotice(
        "thin-grader-evidence",
        f"{grader_weight:.0%} of the final grade would rest on {_counted(reviews_per_grader, 'review')} a "
        "student, which is too few to tell reviewers apart well. Ask for more reviews or lower that weight.",
    )


def answer_notices(data: Dataset, answers: Sequence[AnswerGrade[Any]]) -> Iterator[GradingNotice]:
    if not len(data.score):
        yield GradingNotice("no-reviews", "There are no peer reviews, so only staff scores give grades.")
    if count := sum(answer.grade is None for answer in answers):
        yield GradingNotice("ungraded", f"No grade for {_counted(count, 'answer')} that nobody reviewed.")
    if count := sum(answer.estimated for answer in answers):
        yield GradingNotice(
            "estimated",
            f"Estimated from text alone, for staff to confirm: {_counted(count, 'answer')} with no review.",
        )
    if count := int(np.sum((data.received == 1) & np.isnan(data.standing))):
        yield GradingNotice(
            "single-review", f"A single review decides the grade of {_counted(count, 'answer')}."
        )
    if count := sum(text is not None and not text.strip() for text in data.texts):
        yield GradingNotice("blank", f"Left blank: {_counted(count, 'answer')}.")


def fit_notices(fits: QuestionFits, method: GradingMethod, converged: bool) -> Iterator[GradingNotice]:
    data = fits.data
    if len(data.score) > 1 and not np.ptp(data.score):
        yield GradingNotice("all-equal", "All peer scores are the same, so they cannot rank the answers.")
    elif not len(fits.preferences):
        yield GradingNotice(
            "no-preferences",
            "No reviewer scored one answer above another, so strict reviewers cannot be told from weak "
            "answers.",
        )
    if (groups := _separate_groups(data)) > 1:
        yield GradingNotice(
            "separate-groups",
            f"The class falls into {groups} groups that share no reviewer, so grades compare less well "
            "across groups than within them. Staff scores in each group help.",
        )
    if fits.use_text and not method.suits(fits):
        yield GradingNotice("no-text", "No answer has any text, so the grades rest on the scores alone.")
    if fits.grid_search and fits.search[1] is None:
        yield GradingNotice("no-grid-search", "There are too few preferences to search for parameters.")
    if not converged:
        yield GradingNotice("not-converged", "The fit stopped before it had fully settled.")


def scale_notices(scale: StaffScale) -> Iterator[GradingNotice]:
    if count := scale.scores - int(np.sum(scale.trust > 0.5)):
        yield GradingNotice(
            "stray-staff-score",
            f"Left out of the scale, as too far from all other evidence: {_counted(count, 'staff score')}. "
            "Each still decides its own answer's grade.",
        )


def _separate_groups(data: Dataset) -> int:
    nodes = data.n_graders + data.n_answers
    links = sparse.coo_array(
        (data.score + 1, (data.grader, data.n_graders + data.answer)), shape=(nodes, nodes)
    )
    return int(connected_components(links, directed=False)[0] - np.sum(data.received == 0))


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
