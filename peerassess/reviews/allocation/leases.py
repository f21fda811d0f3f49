"""Handing out one review at a time, least-reviewed work first.

No load is too high to be chosen, so the last graders are never left with nothing but their own work.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from peerassess.assignments.marks import freeze_rubrics
from peerassess.assignments.models import Assignment
from peerassess.assignments.timeline import FAIR_NOTICE, class_timeline, is_ahead_of_class
from peerassess.courses.models import Membership
from peerassess.refusals import Refused
from peerassess.reviews.allocation.eligibility import candidates, may_review
from peerassess.reviews.allocation.holding_back import hold_last_reviews
from peerassess.reviews.allocation.loads import cancel, expire_leases
from peerassess.reviews.allocation.same_reviewers import preferred
from peerassess.reviews.barriers import begin_reviewing
from peerassess.reviews.models import Review
from peerassess.reviews.practice import must_practise
from peerassess.submissions.models import Submission, shuffle_key

State = Review.State
# Beyond the quota, so that work that arrives after everyone has finished can still find volunteers.
MAX_EXTRA_REVIEWS = 2


class NothingToReview(Refused):
    """The student has done their share, or has had all the work that they may review."""


def lease_review(member: Membership, assignment: Assignment, wanted: Review | None = None) -> Review:
    """The review to write now: one that the student already holds (`wanted` first), else a new one.

    One whose time ran out comes back with its draft, so letting a lease lapse is no way to browse.
    """
    begin_reviewing(member, assignment)
    if must_practise(member, assignment):
        raise Refused(_("Do the practice reviews first."))
    expire_leases(assignment)
    with transaction.atomic():
        grader = lock_grader(member)
        held = _held(grader, assignment)
        unfinished = [each for each in held if each.is_unfinished]
        if until := _waits_until(grader, assignment, held):
            cancel(
                Review.objects.select_for_update(no_key=True).filter(pk__in=[each.pk for each in unfinished])
            )
        else:
            for review in sorted(
                unfinished, key=lambda each: (each != wanted, each.opened_at is None, each.pk)
            ):
                if resumed := _resume(grader, assignment, review):
                    return resumed
            if work := _claim(_on_offer(grader, assignment, held)):
                return _lease(grader, assignment, work)
    if until:
        raise NothingToReview(_("Your last review is reserved for work that is due later. Come back then."))
    raise NothingToReview(_("There is nothing more for you to review at the moment."))


def more_on_offer(member: Membership, assignment: Assignment) -> bool:
    return _on_offer(member, assignment, _held(member, assignment)).exists()


def late_and_short(assignment: Assignment) -> Q:
    """The work for which students are asked to go beyond their quota."""
    timeline = class_timeline(assignment)
    closes_at, review_by = timeline.deadlines.closes_at, timeline.deadlines.review_by
    short = Q(final_at__gt=closes_at, load__lt=assignment.reviews_required)
    if (
        assignment.is_feedback_only
        and timeline.is_late
        and review_by
        and timeline.at >= review_by - FAIR_NOTICE
    ):
        # Those who were ahead of the class may have left nobody to review the last.
        short |= Q(Exists(assignment.submissions.filter(final_at__lt=closes_at)), load=0)
    return Q(assignment=assignment) & short


def lock_grader(member: Membership) -> Membership:
    """The student as they are now. One student's requests take turns here, and nobody else waits."""
    grader = Membership.objects.students().select_for_update(no_key=True).filter(pk=member.pk).first()
    if grader is None:
        raise Refused(_("Only students of the course write peer reviews."))
    return grader


def _held(grader: Membership, assignment: Assignment) -> list[Review]:
    reviews = Review.objects.peer().filter(grader=grader, assignment=assignment)
    return list(reviews.only("submission_id", "state", "opened_at", "expires_at", "excluded_at", "is_manual"))


def _count_done(held: Sequence[Review]) -> int:
    return sum(each.state == State.FINISHED and each.excluded_at is None for each in held)


def _waits_until(grader: Membership, assignment: Assignment, held: Sequence[Review]) -> datetime | None:
    """Their last review is kept for expected work, unless they have opened it or staff chose it."""
    is_begun = any(each.is_unfinished and (each.is_manual or not each.is_unopened) for each in held)
    if is_begun or _count_done(held) != assignment.reviews_required - 1:
        return None
    return hold_last_reviews(assignment, [grader]).get(grader.pk)


def _on_offer(grader: Membership, assignment: Assignment, held: Sequence[Review]) -> QuerySet[Submission]:
    done, quota = _count_done(held), assignment.reviews_required
    if done >= quota + MAX_EXTRA_REVIEWS:
        return Submission.objects.none()
    work = candidates(grader, assignment, [each.submission_id for each in held])
    if done >= quota:
        return work.filter(late_and_short(assignment))
    if is_ahead_of_class(assignment):
        # The few pieces that are there must not use up the reviews that later ones need.
        work = work.filter(load__lt=quota)
    elif done == quota - 1 and assignment.review_holds.filter(grader=grader).exists():
        awaited = work.filter(late_and_short(assignment))
        return awaited if awaited.exists() else work
    return preferred(grader, assignment, work, is_last=done == quota - 1)


def _claim(on_offer: QuerySet[Submission]) -> Submission | None:
    work = on_offer.order_by("load", "shuffle").only("assignment", "load", "frozen_at")
    # In a tiny class everything on offer may be locked for a moment, and then it is worth waiting.
    return (
        work.select_for_update(no_key=True, skip_locked=True).first()
        or work.select_for_update(no_key=True).first()
    )


def _lease(grader: Membership, assignment: Assignment, work: Submission) -> Review:
    now = timezone.now()
    # A fresh key each time, or the same pieces of work would keep going to the same graders.
    Submission.objects.filter(pk=work.pk).update(
        load=work.load + 1, shuffle=shuffle_key(), frozen_at=work.frozen_at or now
    )
    if work.load == 0:
        freeze_rubrics(assignment.questions.filter(frozen_at=None))
    return Review.objects.create(
        assignment=assignment,
        submission=work,
        grader=grader,
        opened_at=now,
        expires_at=now + timedelta(hours=assignment.lease_hours),
    )


def _resume(grader: Membership, assignment: Assignment, held: Review) -> Review | None:
    review = Review.objects.unfinished().select_for_update(no_key=True).filter(pk=held.pk).first()
    if review is None:
        return None
    # Locked before it is checked, so that no extension can reopen it in between.
    work = Submission.objects.select_for_update(no_key=True).get(pk=review.submission_id)
    if not may_review(grader, assignment, review.submission_id):
        cancel([review])
        return None
    now = timezone.now()
    work.load += review.state == State.EXPIRED
    work.frozen_at = work.frozen_at or now
    work.save(update_fields=["load", "frozen_at"])
    freeze_rubrics(assignment.questions.filter(frozen_at=None))
    if review.expires_at:
        review.expires_at = now + timedelta(hours=assignment.lease_hours)
    review.state, review.opened_at = State.LEASED, review.opened_at or now
    review.save(update_fields=["state", "opened_at", "expires_at"])
    return review
