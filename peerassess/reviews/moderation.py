"""What staff do about a bad review, a flag or declined work. All of it is logged."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.courses import log
from peerassess.courses.models import Membership
from peerassess.markup import checked_text
from peerassess.refusals import Conflict
from peerassess.reviews.allocation.loads import shift_loads
from peerassess.reviews.barriers import refuse_unless_time_is_left, with_time_left
from peerassess.reviews.models import Flag, Rating, Review

MAX_REASON_LENGTH = 2000


def checked_reason(reason: str) -> str:
    return checked_text(reason, MAX_REASON_LENGTH).strip()


@transaction.atomic
def exclude_review(staff: Membership, review: Review, reason: str = "") -> None:
    """Hide a review from its author and from every later run. It no longer counts for its grader either."""
    reason, now = checked_reason(reason), timezone.now()
    if not Review.objects.done().filter(pk=review.pk).update(excluded_at=now):
        raise Conflict(_("Only a finished peer review that still counts can be excluded."))
    review.excluded_at = now
    review.flags.filter(resolved_at=None).update(resolved_at=now)
    shift_loads({review.submission_id: -1})
    log_review(staff, gettext_noop("excluded a review"), review, reason)


@transaction.atomic
def restore_review(staff: Membership, review: Review) -> None:
    if not Review.objects.filter(pk=review.pk, excluded_at__isnull=False).update(excluded_at=None):
        raise Conflict(_("This review is not excluded."))
    review.excluded_at = None
    shift_loads({review.submission_id: 1})
    log_review(staff, gettext_noop("restored a review"), review)


@transaction.atomic
def resolve_flag(staff: Membership, flag: Flag) -> None:
    """Close a flag and keep the review. Excluding a review closes its flags by itself."""
    if Flag.objects.filter(pk=flag.pk, resolved_at=None).update(resolved_at=timezone.now()):
        log_review(staff, gettext_noop("kept a flagged review"), flag.review)


@transaction.atomic
def remove_reply(staff: Membership, rating: Rating) -> None:
    """Hide an author's reply from the reviewer. Staff can still read it, and the rating stands."""
    shown = Rating.objects.filter(pk=rating.pk, reply_removed_at=None).exclude(reply="")
    if shown.update(reply_removed_at=timezone.now()):
        _log_reply(staff, gettext_noop("removed a reply to a review"), rating)


@transaction.atomic
def restore_reply(staff: Membership, rating: Rating) -> None:
    if Rating.objects.filter(pk=rating.pk, reply_removed_at__isnull=False).update(reply_removed_at=None):
        _log_reply(staff, gettext_noop("restored a reply to a review"), rating)


def can_send_back(review: Review) -> bool:
    """Whether its grader, who reported the work, could still review it."""
    is_open = review.state == Review.State.DECLINED and not review.decline_resolved_at
    return is_open and bool(with_time_left(review.assignment, [review.grader]))


@transaction.atomic
def resolve_decline(staff: Membership, review: Review, *, accept: bool = True) -> None:
    """Close a report of blank or off-topic work. If it is not accepted, its grader owes the review again."""
    report = Review.objects.open_reports().filter(pk=review.pk)
    if accept:
        if report.update(decline_resolved_at=timezone.now()):
            log_review(staff, gettext_noop("accepted a report of blank or off-topic work"), review)
        return
    refuse_unless_time_is_left(review.grader, review.assignment)
    if report.update(decline_resolved_at=timezone.now(), state=Review.State.LEASED, expires_at=None):
        log_review(staff, gettext_noop("sent reported work back to its reviewer"), review)


def log_review(staff: Membership, action: str, review: Review, reason: str = "") -> None:
    log.record(
        staff,
        action,
        about=review.assignment,
        subject_id=review.grader_id,
        after={"review": review.public_id},
        reason=reason,
    )


def _log_reply(staff: Membership, action: str, rating: Rating) -> None:
    review = rating.review
    log.record(
        staff,
        action,
        about=review.assignment,
        subject_id=rating.author_id,
        after={"review": review.public_id},
    )
