"""Authors rate the reviews of their work, and may reply. A rating counts only if no score could sway it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from peerassess.assignments.models import Assignment
from peerassess.assignments.timeline import last_timeline
from peerassess.courses.models import Membership
from peerassess.grades.models import ReleasedGrade
from peerassess.markup import checked_text
from peerassess.refusals import Refused
from peerassess.reviews.feedback import refuse_unless_received
from peerassess.reviews.models import Rating, Review
from peerassess.submissions.drafts import work_status_of
from peerassess.submissions.models import Authorship

MAX_REPLY_LENGTH = 500


@dataclass(frozen=True)
class RatingProgress:
    """Of a class whose authors can still rate."""

    closes_at: datetime
    reviews: int
    rated: int


def rate_review(author: Membership, review: Review, helpfulness: int) -> None:
    """Out of time it still tells the reviewer something, but moves no grade."""
    if helpfulness not in Rating.Helpfulness.values:
        raise Refused(_("Helpfulness is 1, 2 or 3."))
    refuse_unless_received(author, review)
    given = {"helpfulness": helpfulness}
    if review.public_id in where_ratings_count(author, review.assignment):
        given["counted_helpfulness"] = helpfulness
    review.ratings.update_or_create(author=author, defaults=given)


def reply_to_review(author: Membership, review: Review, reply: str) -> None:
    """It replaces their earlier reply. An empty one takes that back."""
    reply = checked_text(reply, MAX_REPLY_LENGTH).strip()
    refuse_unless_received(author, review)
    rating = review.ratings.filter(author=author)
    if not rating.exists():
        raise Refused(_("Rate the review first, and then reply to it."))
    if not rating.filter(Q(reply_removed_at=None) | Q(reply=reply)).update(reply=reply):
        raise Refused(_("Staff have removed your reply to this review, so you cannot write another."))


def where_ratings_count(author: Membership, assignment: Assignment) -> set[str]:
    """The public ids of the reviews of their work for which a rating would count now."""
    if not assignment.counts_helpfulness:
        return set()
    timeline = work_status_of(author, assignment).timeline
    work = _blind_authors().filter(assignment=assignment, member=author).values("submission")
    reviews = assignment.reviews.done().filter(submission__in=work).values_list("public_id", "finished_at")
    return {public_id for public_id, at in reviews if at and timeline.is_in_time_to_rate(at)}


def yet_to_rate(
    assignments: Collection[Assignment], members: Collection[Membership] | None = None
) -> set[tuple[int, int]]:
    """The ids of assignment and author, where a review with comments awaits that author's rating."""
    authors = _blind_authors().filter(assignment__in=assignments)
    if members is not None:
        authors = authors.filter(member__in=members)
    rated = Rating.objects.filter(review=OuterRef("pk"), author=OuterRef(OuterRef("member")))
    waiting = _with_words().filter(~Exists(rated), submission=OuterRef("submission"))
    return set(authors.filter(Exists(waiting)).values_list("assignment", "member"))


def rating_deadline(author: Membership, assignment: Assignment) -> datetime | None:
    """None unless their period for rating is open."""
    if not assignment.counts_helpfulness:
        return None
    timeline = work_status_of(author, assignment).timeline
    is_blind = _blind_authors().filter(assignment=assignment, member=author)
    return timeline.ratings_close_at if timeline.is_rating_period and is_blind.exists() else None


def rating_progress(assignment: Assignment) -> RatingProgress | None:
    """None once a release would cut nobody's time to rate short."""
    if not assignment.counts_helpfulness:
        return None
    timeline, reviews = last_timeline(assignment), _with_words().filter(assignment=assignment)
    if not (timeline.ratings_can_still_be_given and timeline.ratings_close_at):
        return None
    rated = Exists(Rating.objects.filter(review=OuterRef("pk"), counted_helpfulness__isnull=False))
    return RatingProgress(timeline.ratings_close_at, reviews.count(), reviews.filter(rated).count())


def _blind_authors() -> QuerySet[Authorship]:
    """Those who cannot have seen a score for their work. What one teammate sees, the others can."""
    released = ReleasedGrade.objects.current().filter(
        assignment=OuterRef("assignment"), member__authorships__submission=OuterRef("submission")
    )
    return Authorship.objects.filter(~Exists(released))


def _with_words() -> QuerySet[Review]:
    return Review.objects.done().filter(comment_words__gt=0, submission__withdrawn_at=None)
