"""A grader's own reviews as their pages get them, with nothing that tells whose work it is."""

from dataclasses import dataclass
from datetime import datetime

from django.db import models
from django.db.models import F
from django.utils.translation import gettext_lazy as _

from peerassess.assignments.marks import Mark
from peerassess.assignments.models import Assignment, Question
from peerassess.assignments.timeline import Barrier, Timeline
from peerassess.courses.models import Membership
from peerassess.refusals import Refused
from peerassess.reviews.asked_comments import Topic, asked_comments_of, topics_of
from peerassess.reviews.comment_words import words_needed
from peerassess.reviews.models import Review
from peerassess.reviews.received_ratings import ReceivedRating, is_settled_by_rating, ratings_received
from peerassess.submissions.display import ShownAnswer, answers_for_author, answers_for_peer
from peerassess.submissions.drafts import work_status_of

State = Review.State


class ReviewStatus(models.TextChoices):
    UNOPENED = "unopened", _("Not started")
    UNDER_WAY = "under-way", _("Under way")
    FINISHED = "finished", _("Finished")
    EXCLUDED = "excluded", _("Excluded by staff")
    DECLINED = "declined", _("Reported to staff")
    CANCELLED = "cancelled", _("No longer needed")


@dataclass(frozen=True)
class OwnReview:
    public_id: str
    is_self_assessment: bool
    status: ReviewStatus
    expires_at: datetime | None
    finished_at: datetime | None
    has_lapsed: bool
    was_sent_back: bool
    has_unsaved_corrections: bool  # It is finished, and what was typed since is only a draft.
    rating: ReceivedRating | None = None

    @classmethod
    def of(cls, review: Review, rating: ReceivedRating | None = None) -> "OwnReview":
        return cls(
            public_id=review.public_id,
            is_self_assessment=review.kind == Review.Kind.SELF,
            status=_status_of(review),
            expires_at=review.expires_at,
            finished_at=review.finished_at,
            has_lapsed=review.has_lapsed,
            was_sent_back=review.is_unfinished and review.decline_resolved_at is not None,
            has_unsaved_corrections=_status_of(review) == ReviewStatus.FINISHED and bool(review.draft),
            rating=rating,
        )

    @property
    def is_readable(self) -> bool:
        return self.status in (ReviewStatus.UNDER_WAY, ReviewStatus.FINISHED, ReviewStatus.EXCLUDED)


@dataclass(frozen=True)
class AnswerToReview:
    question: Question
    answer: ShownAnswer
    mark: Mark | None
    asked_comments: dict[Topic, str]  # What is asked for or was written. Empty texts until it is finished.


@dataclass(frozen=True)
class ReviewView:
    review: OwnReview
    answers: tuple[AnswerToReview, ...]
    is_editable: bool
    words_needed: int


def own_reviews(
    member: Membership, assignment: Assignment, timeline: Timeline | None = None
) -> list[OwnReview]:
    """In the order in which they were opened, with those still to be opened last."""
    reviews = assignment.reviews.filter(grader=member).order_by(F("opened_at").asc(nulls_last=True), "pk")
    ratings = ratings_received(member, assignment, timeline)
    return [OwnReview.of(each, ratings.get(each.public_id)) for each in reviews]


def review_view_for(member: Membership, review: Review) -> ReviewView:
    """The work and the marks so far. Whoever gets this may also read the questions' reference answers."""
    timeline = work_status_of(member, review.assignment).timeline
    ratings = {} if review.is_unfinished else ratings_received(member, review.assignment, timeline)
    own, closed = OwnReview.of(review, ratings.get(review.public_id)), timeline.review_barrier
    refuse_unless_readable(review, closed)
    review.submission.assignment = review.assignment
    shown = (answers_for_author if own.is_self_assessment else answers_for_peer)(review.submission)
    marks = {} if review.is_unfinished else marks_of(review)
    questions = (each.question for each in review.answers)
    written = asked_comments_of(review)

    def to_review(question: Question) -> AnswerToReview:
        asked = dict.fromkeys(topics_of(question, review.assignment), "")
        asked |= {topic: text for topic, text in written.items() if topic.question_id == question.pk}
        return AnswerToReview(question, shown[question.pk], marks.get(question.pk), asked)

    is_editable = not (closed or own.status == ReviewStatus.EXCLUDED or is_settled_by_rating(review))
    return ReviewView(own, tuple(map(to_review, questions)), is_editable, words_needed(review))


def refuse_unless_readable(review: Review, closed: Barrier | None) -> None:
    """`closed` is its grader's barrier."""
    own = OwnReview.of(review)
    if closed == Barrier.OWN_WORK_OPEN:
        raise Refused(closed.label)
    if own.status == ReviewStatus.UNOPENED:
        raise Refused(_("Open this review from your list first."))
    if not own.is_readable:
        raise Refused(_("This work is no longer yours to review. That does not count against you."))


def marks_of(review: Review) -> dict[int, Mark]:
    """By question id."""
    rows = review.scores.values_list("answer__question", "value", "levels", "comment")
    return {question_id: Mark(value, tuple(levels), comment) for question_id, value, levels, comment in rows}


def _status_of(review: Review) -> ReviewStatus:
    if review.is_unfinished:
        return ReviewStatus.UNOPENED if review.is_unopened else ReviewStatus.UNDER_WAY
    return ReviewStatus.EXCLUDED if review.excluded_at else ReviewStatus(review.state)
