"""A released result as its student reads it. Nothing here tells who a peer is."""

from collections.abc import Container
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal

import msgspec
from msgspec import UNSET, structs

from peerassess.assignments.marks import Mark
from peerassess.assignments.models import Assignment, Question
from peerassess.courses.models import Membership
from peerassess.grades.appeals import appeal_deadline, appealable, appeals_of
from peerassess.grades.given_scores import GivenScore, given_scores
from peerassess.grades.models import Appeal
from peerassess.grades.releasing.pinned import PinnedAnswer, PinnedGrade, PinnedReview, PinnedStaffFeedback
from peerassess.grades.releasing.pinning import pinned_result, released_grade
from peerassess.reviews.feedback import CommentReader, PeerFeedback, PeerMark, ReceivedComment, feedback_for
from peerassess.reviews.models import Review, Score
from peerassess.runs.models import AccuracyReason
from peerassess.submissions.authors import names_of


@dataclass(frozen=True)
class AnswerOutcome:
    question: Question
    grade: PinnedAnswer
    staff_feedback: list[PinnedStaffFeedback]
    self_assessment: Mark | None
    staff_comments: tuple[ReceivedComment, ...]


@dataclass(frozen=True)
class AppealStatus:
    question: Question | None
    reason: str  # Empty for a teammate's.
    raised_at: datetime
    outcome: Appeal.Outcome | None
    reply: str


@dataclass(frozen=True)
class ReleasedResult:
    author: Decimal | None
    grader: Decimal | None
    final: Decimal | None
    points: Decimal | None
    grade: PinnedGrade
    answers: list[AnswerOutcome]
    reviews: list[PeerFeedback]
    accuracy_reason: AccuracyReason | None
    given_scores: list[GivenScore]
    appeals: list[AppealStatus]
    appeal_by: datetime | None
    appealable: list[int | None]


def result_for(assignment: Assignment, student: Membership) -> ReleasedResult | None:
    """None until this student's grade is released."""
    released = released_grade(assignment, student)
    if released is None:
        return None
    result = pinned_result(released)
    if assignment.is_feedback_only:  # Only credit is released. Comments are earned by reviewing.
        result = msgspec.structs.replace(result, reviews=(), staff_comments=())
    questions = assignment.questions.prefetch_related("criteria__levels", "comment_prompts").in_bulk()
    reader = CommentReader(result.grade.submission_id)
    own = Score.objects.filter(
        review__assignment=assignment,
        review__grader=student,
        review__kind=Review.Kind.SELF,
        review__state=Review.State.FINISHED,
    )
    own_marks = {score.answer_id: Mark(score.value, tuple(score.levels), score.comment) for score in own}
    return ReleasedResult(
        author=released.author,
        grader=released.grader,
        final=released.final,
        points=released.points,
        grade=_without_unused_factor(result.grade),
        answers=[
            AnswerOutcome(
                questions[answer.question_id],
                answer,
                [each for each in result.feedback if each.answer_id == answer.answer_id],
                own_marks.get(answer.answer_id) if answer.answer_id else None,
                reader.read(
                    answer.question_id,
                    (each for each in result.staff_comments if each.answer_id == answer.answer_id),
                ),
            )
            for answer in result.grade.answers
            if answer.question_id in questions
        ],
        reviews=_as_released(assignment, student, result.reviews, reader, questions),
        accuracy_reason=AccuracyReason(result.accuracy_reason) if result.accuracy_reason else None,
        given_scores=given_scores(assignment, student),
        appeals=[
            AppealStatus(
                questions[appeal.answer.question_id] if appeal.answer else None,
                appeal.reason if appeal.member_id == student.pk else "",
                appeal.raised_at,
                Appeal.Outcome(appeal.outcome) if appeal.outcome else None,
                appeal.reply,
            )
            for appeal in appeals_of(assignment, student).select_related("answer")
        ],
        appeal_by=appeal_deadline(assignment, released),
        appealable=appealable(assignment, released),
    )


def _without_unused_factor(grade: PinnedGrade) -> PinnedGrade:
    """A team without a grade may still be rating, and nobody may rate in reply to their factor."""
    return structs.replace(grade, teammate_factor=None) if grade.team_grade is None else grade


def _as_released(
    assignment: Assignment,
    student: Membership,
    pinned: tuple[PinnedReview, ...],
    reader: CommentReader,
    question_ids: Container[int],
) -> list[PeerFeedback]:
    """A correction waits for the next release, but a review that staff exclude is hidden at once."""
    marks = {review.public_id: review.marks for review in pinned}
    reviews = assignment.reviews.filter(public_id__in=marks).select_related("grader__user")
    names = {review.public_id: names_of([review.grader]).keeping(review.kept_words) for review in reviews}

    def shown(review: PeerFeedback) -> PeerFeedback:
        given, writer = marks[review.public_id], names[review.public_id]
        if given is UNSET:
            return review
        masked = (
            PeerMark(
                each.question_id,
                each.value,
                each.levels,
                writer.mask(each.comment),
                reader.read(each.question_id, each.comments, writer),
            )
            for each in given
            if each.question_id in question_ids
        )
        return replace(review, marks=tuple(masked))

    # A gap in the numbers would tell of a review that is not released.
    released = (each for each in feedback_for(student, assignment) if each.public_id in marks)
    return [replace(shown(each), number=number) for number, each in enumerate(released, 1)]
