"""An author's work with everybody's comments in place, for components/work_with_feedback.html."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from django.utils.translation import gettext as _

from peerassess.assignments.marks import Mark
from peerassess.assignments.models import Assignment, Level, Question
from peerassess.courses.models import Membership
from peerassess.grades.reading import Readable, readable_by
from peerassess.grades.releasing.pinned import PinnedStaffFeedback
from peerassess.grades.releasing.pinning import staff_comments_on, staff_feedback_on
from peerassess.grades.releasing.results import ReleasedResult, result_for
from peerassess.reviews.feedback import CommentReader, PeerFeedback, PeerMark, ReceivedComment, feedback_for
from peerassess.reviews.margins import (
    STAFF,
    Margin,
    MarginComment,
    colour_of,
    in_reading_order,
    reviewer_label,
)
from peerassess.submissions.access import own_submission
from peerassess.submissions.display import ShownAnswer, answers_for_author
from peerassess.submissions.models import Submission
from peerassess.submissions.names import Names


@dataclass(frozen=True)
class Remark:
    """What a reviewer chose and wrote for one criterion, or wrote for one prompt."""

    heading: str
    text: str
    level: Level | None = None


@dataclass(frozen=True)
class ReviewerOnAnswer:
    """What one review says of one answer as a whole."""

    review: PeerFeedback
    value: Decimal | None
    remarks: list[Remark]
    comment: str
    on_passages: int
    is_last: bool  # The review speaks of no later question.

    @property
    def colour(self) -> int:
        return colour_of(self.review.number)


@dataclass(frozen=True)
class AnswerWithFeedback:
    question: Question
    answer: ShownAnswer
    reviews: Sequence[PeerFeedback]
    staff_feedback: Sequence[PinnedStaffFeedback] = ()
    staff_comments: Sequence[ReceivedComment] = ()
    self_assessment: Mark | None = None

    @property
    def margin(self) -> Margin:
        said = [(STAFF, _("Staff"), self.staff_comments)]
        said += [
            (review.number, reviewer_label(review.number), mark.comments) for review, mark in self._marks
        ]
        return Margin(
            in_reading_order(
                MarginComment(each.text, each.passage, writer, number)
                for number, writer, comments in said
                for each in comments
                if each.passage
            )
        )

    @property
    def reviewers(self) -> list[ReviewerOnAnswer]:
        return [
            ReviewerOnAnswer(
                review,
                mark.value,
                _remarks(self.question, mark),
                mark.comment,
                sum(each.passage is not None for each in mark.comments),
                mark is review.marks[-1],
            )
            for review, mark in self._marks
        ]

    @property
    def _marks(self) -> list[tuple[PeerFeedback, PeerMark]]:
        """A review has none for a question that was added after it."""
        return [
            (each, mark)
            for each in self.reviews
            for mark in each.marks
            if mark.question_id == self.question.pk
        ]


@dataclass(frozen=True)
class WorkWithFeedback:
    answers: list[AnswerWithFeedback]
    reviews: list[PeerFeedback]

    @property
    def has_staff_feedback(self) -> bool:
        return any(each.staff_feedback or each.staff_comments for each in self.answers)

    @property
    def writers(self) -> list[tuple[int, int, str]]:
        """The number, colour and label of each whom the reader can choose to read alone."""
        peers = [(each.number, colour_of(each.number), reviewer_label(each.number)) for each in self.reviews]
        return [(STAFF, STAFF, _("Staff")), *peers] if self.has_staff_feedback else peers


def work_with_feedback(author: Membership, assignment: Assignment) -> WorkWithFeedback | None:
    """As much as they may read now. None if that is nothing, or if they handed nothing in."""
    readable = readable_by(author, assignment)
    if readable == Readable.NOTHING:
        return None
    if readable == Readable.RESULT and (result := result_for(assignment, author)):
        return released_work(assignment, result)
    return current_work(author, assignment, with_scores=readable == Readable.FEEDBACK)


def released_work(assignment: Assignment, result: ReleasedResult) -> WorkWithFeedback | None:
    submission = assignment.submissions.filter(pk=result.grade.submission_id or 0).first()
    if submission is None:
        return None
    shown = answers_for_author(submission)
    answers = [
        AnswerWithFeedback(
            each.question,
            shown.get(each.question.pk, ShownAnswer("")),
            result.reviews,
            each.staff_feedback,
            each.staff_comments,
            each.self_assessment,
        )
        for each in result.answers
    ]
    return WorkWithFeedback(answers, result.reviews)


def current_work(
    author: Membership, assignment: Assignment, *, with_scores: bool, hiding: Names | None = None
) -> WorkWithFeedback | None:
    """With the feedback as it stands, whether or not they may read it yet.

    Without scores it has only the reviewers' words: no value, no level and nothing from staff.
    `hiding` are the names that the comments' passages do not have.
    """
    if (submission := own_submission(author, assignment)) is None:
        return None
    reviews = feedback_for(author, assignment, hiding)
    if not with_scores:
        reviews = list(map(_without_scores, reviews))
    shown = answers_for_author(submission)
    answers = [
        AnswerWithFeedback(question, shown[question.pk], reviews)
        for question in assignment.questions.prefetch_related("criteria__levels", "comment_prompts")
        if question.pk in shown
    ]
    return WorkWithFeedback(_with_staff(submission, answers, hiding) if with_scores else answers, reviews)


def _with_staff(
    submission: Submission, answers: list[AnswerWithFeedback], hiding: Names | None
) -> list[AnswerWithFeedback]:
    feedback, comments = staff_feedback_on([submission.pk]), staff_comments_on([submission.pk])
    ids, reader = dict(submission.answers.values_list("question", "pk")), CommentReader(submission.pk, hiding)
    return [
        replace(
            each,
            staff_feedback=feedback[ids[each.question.pk]],
            staff_comments=reader.read(each.question.pk, comments[ids[each.question.pk]]),
        )
        for each in answers
    ]


def _without_scores(review: PeerFeedback) -> PeerFeedback:
    return replace(review, marks=tuple(replace(mark, value=None, levels=()) for mark in review.marks))


def _remarks(question: Question, mark: PeerMark) -> list[Remark]:
    on_criteria = {each.criterion_id: each.text for each in mark.comments}
    on_prompts = {each.prompt_id: each.text for each in mark.comments}
    remarks = [
        Remark(
            criterion.title,
            on_criteria.get(criterion.pk, ""),
            next((level for level in criterion.levels.all() if level.pk in mark.levels), None),
        )
        for criterion in question.criteria.all()
    ]
    remarks += [Remark(each.text, on_prompts.get(each.pk, "")) for each in question.comment_prompts.all()]
    return [each for each in remarks if each.text or each.level]
