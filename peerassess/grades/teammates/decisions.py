"""What instructors decide about factors. Students see none of it before the next release."""

from collections.abc import Iterable
from decimal import Decimal
from hashlib import sha256

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.assignments.marks import to_hundredths
from peerassess.assignments.models import Assignment
from peerassess.batches import upsert
from peerassess.courses import log
from peerassess.courses.models import Membership
from peerassess.grades.models import FactorDecision
from peerassess.grades.overrides import require_instructor, written
from peerassess.grades.teammates.teams import RatedTeam, rated_team_of, rated_teams
from peerassess.refusals import Conflict, Refused

MAX_FACTOR = Decimal(2)


def fingerprint_of(teams: Iterable[RatedTeam]) -> str:
    """Equal only while every factor and flag is the same."""
    shown = [
        (pk, str(team.factors[pk]), team.flags[pk], team.is_split) for team in teams for pk in team.counted
    ]
    return sha256(repr(shown).encode()).hexdigest()


@transaction.atomic
def approve_factors(
    instructor: Membership, assignment: Assignment, seen: str, student: Membership | None = None
) -> int:
    """Those of the class, or of one student's team, if they are still as `seen`. Returns how many teams."""
    require_instructor(instructor, assignment)
    _take_turn(assignment)
    teams = rated_teams([assignment], [student] if student else None)
    if fingerprint_of(teams) != seen:
        raise Conflict(
            _("Ratings or factors changed after you looked, so nothing was approved. Check again.")
        )
    waiting = [team for team in teams if team.awaits_approval]
    approved = [
        FactorDecision(submission=team.work, member_id=pk, value=value)
        for team in waiting
        for pk, value in team.factors.items()
        if pk not in team.changed
    ]
    upsert(FactorDecision, approved, ["submission", "member"], update=["value"])
    if waiting:
        action = gettext_noop("approved teammate factors")
        log.record(instructor, action, about=assignment, after={"teams": len(waiting)})
    return len(waiting)


@transaction.atomic
def change_factor(
    instructor: Membership, assignment: Assignment, student: Membership, value: Decimal, reason: str
) -> None:
    """It may lie beyond the cap, and moves no teammate's."""
    team = _team_to_decide_on(instructor, assignment, student)
    if not 0 <= value <= MAX_FACTOR:
        raise Refused(_("A factor must be between 0 and %(most)s.") % {"most": MAX_FACTOR})
    value, reason, before = to_hundredths(value), written(reason), team.factors[student.pk]
    decision = {"value": value, "is_changed": True, "reason": reason}
    team.work.factor_decisions.update_or_create(member=student, defaults=decision)
    action = gettext_noop("changed a teammate factor")
    log.record(
        instructor, action, about=assignment, subject_id=student.pk, before=before, after=value, reason=reason
    )


@transaction.atomic
def restore_factor(instructor: Membership, assignment: Assignment, student: Membership) -> None:
    """To the one that the ratings give."""
    team = _team_to_decide_on(instructor, assignment, student)
    if changed := team.changed.get(student.pk):
        changed.delete()
        action, after = gettext_noop("restored a teammate factor"), team.computed[student.pk]
        log.record(
            instructor, action, about=assignment, subject_id=student.pk, before=changed.value, after=after
        )


def _team_to_decide_on(instructor: Membership, assignment: Assignment, student: Membership) -> RatedTeam:
    require_instructor(instructor, assignment)
    _take_turn(assignment)
    team = rated_team_of(assignment, student)
    if team is None or student.pk not in team.counted:
        raise Refused(_("This student shares no rated work with a teammate, and so has no factor."))
    return team


def _take_turn(assignment: Assignment) -> None:
    """So that one instructor's approval never overwrites what another is changing."""
    Assignment.objects.select_for_update(no_key=True).only("pk").get(pk=assignment.pk)
