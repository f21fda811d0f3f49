"""All that a release shows one student, in a form that can be pinned and compared."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any

import msgspec

from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.grades.computed import Members, grades_of
from peerassess.grades.grade import Grade
from peerassess.grades.models import ReleasedGrade
from peerassess.reviews.models import StaffScore
from peerassess.submissions.models import Authorship


@dataclass(frozen=True)
class StaffFeedback:
    answer_id: int
    comment: str
    levels: tuple[int, ...]


@dataclass(frozen=True)
class Sheet:
    grade: Grade
    feedback: tuple[StaffFeedback, ...] = ()
    review_ids: tuple[str, ...] = ()  # Public ids. A review that is excluded later is hidden at once.

    @cached_property
    def digest(self) -> str:
        return sha256(msgspec.json.encode(self, order="deterministic")).hexdigest()

    def as_json(self) -> Any:
        return msgspec.to_builtins(self, str_keys=True)


def sheets_of(assignment: Assignment, members: Members | None = None) -> dict[int, Sheet]:
    """By member id, as a release would pin them now."""
    grades = grades_of(assignment, members)
    work = Authorship.objects.filter(assignment=assignment)
    if members is not None:
        work = work.filter(member__in=members)
    submissions = work.values("submission_id")

    review_ids: dict[int | None, list[str]] = defaultdict(list)
    reviews = assignment.reviews.done().filter(submission__in=submissions).order_by("pk")
    for submission_id, review_id in reviews.values_list("submission_id", "public_id"):
        review_ids[submission_id].append(review_id)

    scores: dict[int, list[StaffScore]] = defaultdict(list)
    for score in StaffScore.objects.filter(answer__submission__in=submissions).order_by("scored_at", "pk"):
        scores[score.answer_id].append(score)

    return {
        member_id: Sheet(
            grade,
            tuple(each for pk in _answer_ids(grade) for each in _feedback(scores[pk])),
            tuple(review_ids[grade.submission_id]),
        )
        for member_id, grade in grades.items()
    }


def released_grade(assignment: Assignment, student: Membership) -> ReleasedGrade | None:
    return assignment.released_grades.current().filter(member=student).first()


def pinned_sheet(released: ReleasedGrade) -> Sheet:
    return msgspec.convert(released.sheet, Sheet)


def _answer_ids(grade: Grade) -> list[int]:
    return sorted(answer.answer_id for answer in grade.answers if answer.answer_id)


def _feedback(scores: list[StaffScore]) -> list[StaffFeedback]:
    """What came with the score that stands: a comment on one that was overruled would contradict it."""
    decisive = [score for score in scores if score.is_decisive]
    return [
        StaffFeedback(score.answer_id, score.comment, tuple(score.levels))
        for score in decisive[-1:] or scores
        if score.comment or score.levels
    ]
