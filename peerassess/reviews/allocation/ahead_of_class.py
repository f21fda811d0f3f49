"""Reviewing before the class's deadline, in a round without grades."""

from collections import defaultdict
from datetime import datetime

from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from peerassess.assignments.models import Assignment
from peerassess.courses.access import refuse_if_archived
from peerassess.courses.models import Membership
from peerassess.refusals import Conflict, Refused
from peerassess.reviews.allocation.eligibility import SectionRule, barred_work
from peerassess.reviews.allocation.holding_back import drop_needless_holds
from peerassess.reviews.allocation.leases import more_on_offer
from peerassess.reviews.models import Comment
from peerassess.submissions import drafts


@transaction.atomic
def make_final(member: Membership, assignment: Assignment, receipt: str | None = None) -> None:
    """Give up changing what was handed in, so that it can be reviewed and its authors can review.

    With the `receipt` that they were looking at, a teammate's later hand-in is not made final unseen.
    """
    refuse_if_archived(assignment.course)
    if not assignment.is_feedback_only:
        raise Refused(_("In an assignment with grades, work becomes final at the deadline."))
    draft = drafts.locked_draft(member, assignment)
    work_status = drafts.work_status_of(member, assignment)
    if not (own := work_status.own):
        raise Refused(_("Hand in your work first."))
    if not work_status.timeline.can_make_final:
        return
    if drafts.unsent_drafts().filter(pk=draft.pk).exists():
        raise Conflict(_("You have changes that are not handed in. Hand them in first."))
    if receipt and receipt != own.versions.values_list("public_id", flat=True).last():
        raise Conflict(_("A newer version was handed in since you opened this page. Read it first."))
    now = timezone.now()
    assignment.submissions.filter(pk=own.pk, frozen_at=None).update(final_at=now, frozen_at=now)
    drop_needless_holds(assignment)


def reopen_early_work(assignment: Assignment) -> None:
    """For a round that is to have grades after all: nobody made their work final for those."""
    commented = Comment.objects.filter(answer__question__assignment=assignment).values("answer__submission")
    early = assignment.submissions.filter(frozen_at=F("final_at"), is_imported=False)
    early.exclude(pk__in=commented).update(frozen_at=None, reviewing_since=None)


def has_work_to_review(member: Membership, assignment: Assignment) -> bool:
    held = assignment.reviews.peer().unfinished().filter(grader=member)
    return held.exists() or more_on_offer(member, assignment)


def newly_supplied(assignment: Assignment, final_at: dict[Membership, datetime]) -> list[Membership]:
    """Of these students, with when their own work was final, those who had run out and have work again."""
    if not final_at:
        return []
    short = assignment.submissions.in_pool().filter(load__lt=assignment.reviews_required)
    on_offer = list(short.order_by("final_at").values_list("pk", "section", "final_at"))
    closed = defaultdict(set, barred_work([assignment], final_at))
    idle_since = {student.pk: at for student, at in final_at.items()}
    reviews = assignment.reviews.peer().values_list("grader", "submission", "first_finished_at")
    for grader, submission_id, finished_at in reviews:
        closed[grader].add(submission_id)
        if finished_at and grader in idle_since:
            idle_since[grader] = max(idle_since[grader], finished_at)
    is_writing = set(assignment.reviews.peer().unfinished().values_list("grader", flat=True))

    def has_news(student: Membership) -> bool:
        rule = SectionRule.of(assignment, student.section_id)
        theirs = (at for pk, section, at in on_offer if pk not in closed[student.pk] and rule.admits(section))
        return (oldest := next(theirs, None)) is not None and oldest > idle_since[student.pk]

    supplied = [each for each in final_at if each.pk not in is_writing and has_news(each)]
    # Those who wait for the revisions that they know may not want what has come.
    return [each for each in supplied if not assignment.same_reviewers or more_on_offer(each, assignment)]
