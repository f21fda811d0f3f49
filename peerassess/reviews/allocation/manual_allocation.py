"""Staff decide who reviews whom, and who never does."""

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.courses import log
from peerassess.courses.models import Membership, Role
from peerassess.refusals import Conflict, Refused
from peerassess.reviews.allocation.eligibility import barred_work
from peerassess.reviews.allocation.leases import lock_grader
from peerassess.reviews.allocation.loads import cancel, free_leases, shift_loads
from peerassess.reviews.barriers import refuse_unless_time_is_left
from peerassess.reviews.models import Review, Separation
from peerassess.reviews.moderation import log_review
from peerassess.submissions.models import Submission


@transaction.atomic
def allocate_review(staff: Membership, grader: Membership, submission: Submission) -> Review:
    """Give this work to this student, across any section rule. It never expires, and comes before others."""
    assignment, grader = submission.assignment, lock_grader(grader)
    if grader.course_id != assignment.course_id:
        raise Refused(_("That student writes no reviews in this assignment."))
    refuse_unless_time_is_left(grader, assignment)
    if not assignment.submissions.in_pool().filter(pk=submission.pk).exists():
        raise Refused(_("That work can still change, or its authors have left the course."))
    if submission.pk in barred_work([assignment], [grader])[grader.pk]:
        raise Refused(
            _(
                "Students cannot review their own work, their team's, or that of someone from whom they are "
                "kept apart."
            )
        )
    review, is_new = Review.objects.get_or_create(
        grader=grader, submission=submission, defaults={"assignment": assignment, "is_manual": True}
    )
    if not is_new:
        raise Conflict(_("That student has already been given this work."))
    shift_loads({submission.pk: 1})
    log_review(staff, gettext_noop("allocated a review"), review)
    return review


@transaction.atomic
def cancel_review(staff: Membership, review: Review) -> None:
    """Take an unfinished review away. Its grader is given other work instead."""
    unfinished = list(Review.objects.peer().unfinished().select_for_update(no_key=True).filter(pk=review.pk))
    if not unfinished:
        raise Conflict(_("This review is no longer under way."))
    cancel(unfinished)
    log_review(staff, gettext_noop("took back a review"), review)


@transaction.atomic
def separate(staff: Membership, one: Membership, other: Membership) -> Separation:
    """Keep two students from each other's work. Reviews that they have already finished stay."""
    if one == other or any(
        each.course_id != staff.course_id or each.role != Role.STUDENT for each in (one, other)
    ):
        raise Refused(_("Choose two different students of this course."))
    pair = Membership.objects.filter(pk__in=[one.pk, other.pk]).select_for_update(no_key=True)
    first, second = pair.order_by("pk")
    separation, is_new = Separation.objects.get_or_create(course=staff.course, first=first, second=second)
    if not is_new:
        raise Conflict(_("These two are already kept apart."))
    free_leases(first)
    log.record_each(staff, gettext_noop("kept two students apart"), [first.pk, second.pk])
    return separation


@transaction.atomic
def end_separation(staff: Membership, separation: Separation) -> None:
    separation.delete()
    pair = [separation.first_id, separation.second_id]
    log.record_each(staff, gettext_noop("let two students review each other again"), pair)
