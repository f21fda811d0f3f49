"""What authors said of a reviewer's reviews, with nothing that tells who they are."""

from dataclasses import dataclass
from statistics import median_low

from peerassess.assignments.models import Assignment
from peerassess.assignments.timeline import Timeline
from peerassess.courses.models import Membership
from peerassess.reviews.models import Rating, Review
from peerassess.submissions.display import writers_of
from peerassess.submissions.drafts import work_status_of


@dataclass(frozen=True)
class ReceivedRating:
    helpfulness: Rating.Helpfulness  # Of a team's ratings, the middle one.
    is_counted: bool
    replies: tuple[str, ...]


def ratings_received(
    reviewer: Membership, assignment: Assignment, timeline: Timeline | None = None
) -> dict[str, ReceivedRating]:
    """By the review's public id. Empty until it is time to show them, by the reviewer's `timeline`."""
    if not _is_time_to_show(timeline or work_status_of(reviewer, assignment).timeline):
        return {}
    rated = assignment.reviews.done().filter(grader=reviewer, ratings__isnull=False).distinct()
    reviews = rated.select_related("submission").prefetch_related("ratings")
    return {each.public_id: _received(each) for each in reviews}


def is_settled_by_rating(review: Review) -> bool:
    """An extension may follow the showing of ratings, and must not let a reviewer answer one with a score."""
    counted = review.ratings.filter(counted_helpfulness__isnull=False)
    return bool(review.finished_at) and review.assignment.counts_helpfulness and counted.exists()


def _is_time_to_show(timeline: Timeline) -> bool:
    """Where scores make grades, nobody reads a rating while they could answer it with a lower score."""
    if timeline.assignment.is_feedback_only:
        return True
    return not (timeline.reviews_can_still_be_written or timeline.ratings_can_still_be_given)


def _received(review: Review) -> ReceivedRating:
    ratings = review.ratings.all()
    counted = [each.counted_helpfulness for each in ratings if each.counted_helpfulness]
    replies = [each.reply for each in ratings if each.reply and not each.reply_removed_at]
    return ReceivedRating(
        Rating.Helpfulness(median_low(counted or [each.helpfulness for each in ratings])),
        is_counted=bool(counted) and review.assignment.counts_helpfulness,
        replies=tuple(map(writers_of(review.submission).mask, replies)) if replies else (),
    )
