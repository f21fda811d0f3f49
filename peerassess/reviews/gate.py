"""When a student may see other people's answers: never while they could still put them to use."""

from django.db import models
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from peerassess.assignments.deadlines import Deadlines, Phase, deadlines_for, phase_of
from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.refusals import Refused
from peerassess.submissions.access import own_submission
from peerassess.submissions.models import Submission
from peerassess.submissions.timing import can_hand_in


class Barrier(models.TextChoices):
    OWN_WORK_OPEN = "own-work-open", _("You can review once you can no longer hand in or change your work.")
    NO_REVIEWS = "no-reviews", _("Staff grade this assignment, so there is nothing to review.")
    NOT_YET = "not-yet", _("Reviewing has not begun yet.")
    CLOSED = "closed", _("The deadline for reviews has passed.")


def barrier(member: Membership, assignment: Assignment) -> Barrier | None:
    """Why this student cannot write reviews now. Only `OWN_WORK_OPEN` also keeps them from reading."""
    return barrier_given(assignment, deadlines_for(assignment, member), _own_work(member, assignment))


def begin_reviewing(member: Membership, assignment: Assignment) -> None:
    """Refuse unless the student may review now. From here on, no extension reopens their own work."""
    own = _own_work(member, assignment)
    if reason := barrier_given(assignment, deadlines_for(assignment, member), own):
        raise Refused(reason.label)
    if unfrozen := [work.pk for work in own if work.frozen_at is None]:
        final = Submission.objects.in_pool().filter(pk__in=unfrozen)
        if final.update(frozen_at=Coalesce("frozen_at", timezone.now())) < len(unfrozen):
            raise Refused(Barrier.OWN_WORK_OPEN.label)  # An extension came in between.


def _own_work(member: Membership, assignment: Assignment) -> list[Submission]:
    """What they handed in and, if they have changed teams since, what their new team did."""
    written = own_submission(member, assignment)
    own = [written] if written and written.withdrawn_at is None else []
    if assignment.in_teams and member.team_id and member.team_id not in {each.team_id for each in own}:
        own += assignment.submissions.standing().filter(team_id=member.team_id)
    return own


def barrier_given(assignment: Assignment, deadlines: Deadlines, own: list[Submission]) -> Barrier | None:
    """For a student whose own standing work, and their present team's, is `own`."""
    if not assignment.is_peer_reviewed:
        return Barrier.NO_REVIEWS
    work: list[Submission | None] = [*own] or [None]
    if any(can_hand_in(assignment, deadlines, each) for each in work):
        return Barrier.OWN_WORK_OPEN
    phase = phase_of(assignment, deadlines)
    if phase in (Phase.DRAFT, Phase.SUBMITTING):
        return Barrier.NOT_YET
    return None if phase == Phase.REVIEWING else Barrier.CLOSED
