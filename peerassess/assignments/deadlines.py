"""Phases and deadlines follow from dates alone, so nothing waits for a job to have fired."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from peerassess.assignments.models import Assignment, Extension, FixedTeam
from peerassess.courses.models import Course, Membership


class Phase(models.TextChoices):
    DRAFT = "draft", _("Draft")
    SUBMITTING = "submitting", _("Handing in")
    REVIEWING = "reviewing", _("Reviewing")
    GRADING = "grading", _("Grading")
    RELEASED = "released", _("Released")
    FINISHED = "finished", _("Finished")  # A round without grades has neither of the two before.


@dataclass(frozen=True)
class Deadlines:
    """The dates that hold for one student, or for the class."""

    submit_by: datetime
    # The deadline and its grace period: work can change until then, and enters the pool then.
    closes_at: datetime
    # The last moment for a first hand-in: `closes_at`, unless late work is accepted.
    cut_off: datetime
    review_by: datetime | None
    waives_penalty: bool = False


def class_deadlines(assignment: Assignment) -> Deadlines:
    return _extended(assignment, [])


def latest_deadlines(assignment: Assignment) -> Deadlines:
    """With every extension that a student on the roster holds."""
    held = Q(member=None) | Q(member__in=Membership.objects.students())
    return _extended(assignment, list(assignment.extensions.filter(held)))


def deadlines_for(assignment: Assignment, member: Membership) -> Deadlines:
    return Calendar.of([assignment], only=[member]).deadlines(assignment, member)


class Calendar:
    """The deadlines of many students or assignments, from three queries at most."""

    def __init__(self, extensions: Iterable[Extension], fixed_teams: Iterable[FixedTeam]) -> None:
        self._fixed = {(each.assignment_id, each.member_id): each.team_id for each in fixed_teams}
        self._of_class: dict[int, Deadlines] = {}
        self._of_member: dict[tuple[int, int], list[Extension]] = defaultdict(list)
        self._of_team: dict[tuple[int, int | None], list[Extension]] = defaultdict(list)
        self._of_teammates: dict[tuple[int, int | None], list[Extension]] = defaultdict(list)
        for extension in extensions:
            pk, holder = extension.assignment_id, extension.member
            if holder is None:
                self._of_team[pk, extension.team_id].append(extension)
            else:
                self._of_member[pk, holder.pk].append(extension)
                if team_id := self._team_id(pk, holder):
                    self._of_teammates[pk, team_id].append(extension)

    @classmethod
    def of(
        cls,
        assignments: Iterable[Assignment],
        *,
        only: Collection[Membership] | None = None,
        supposing: Iterable[FixedTeam] = (),
    ) -> Self:
        """It reads less if it is `only` for some students. Unsaved teams that it is `supposing` prevail."""
        assignments = list(assignments)
        in_teams = {each.pk for each in assignments if each.in_teams}
        rows = Extension.objects.filter(assignment__in=assignments)
        if only is None:
            rows = rows.select_related("member")
        else:  # Every request of a student asks, and most find nothing, which is cheaper without the join.
            of_teammates = Q(assignment__in=in_teams) if in_teams else Q()
            rows = rows.filter(Q(member__in=only) | Q(member=None) | of_teammates).prefetch_related("member")
        shared = [each for each in rows if each.team_id or each.assignment_id in in_teams]
        if not shared:
            return cls(rows, supposing)
        fixed = FixedTeam.objects.filter(assignment__in={each.assignment_id for each in shared})
        if only is not None:
            fixed = fixed.filter(member__in=[*only, *(each.member for each in shared if each.member)])
        return cls(rows, [*fixed, *supposing])

    def deadlines(self, assignment: Assignment, member: Membership) -> Deadlines:
        own, team = (assignment.pk, member.pk), (assignment.pk, self._team_id(assignment.pk, member))
        # A team hands in once, so one member's extension is the whole team's.
        shared = self._of_teammates[team] if assignment.in_teams else []
        if extensions := self._of_member[own] + self._of_team[team] + shared:
            return _extended(assignment, extensions)
        if assignment.pk not in self._of_class:
            self._of_class[assignment.pk] = class_deadlines(assignment)
        return self._of_class[assignment.pk]

    def _team_id(self, assignment_id: int, member: Membership) -> int | None:
        return self._fixed.get((assignment_id, member.pk), member.team_id)


def deadlines_by_member(assignment: Assignment, members: Iterable[Membership]) -> dict[int, Deadlines]:
    calendar = Calendar.of([assignment])
    return {member.pk: calendar.deadlines(assignment, member) for member in members}


def days_later(moment: datetime, days: int, course: Course) -> datetime:
    """The same time on the course's clock, also across a clock change."""
    return (moment.astimezone(course.zone) + timedelta(days=days)).astimezone(UTC)


def _extended(assignment: Assignment, extensions: list[Extension]) -> Deadlines:
    submit_by = max([assignment.submit_by, *(each.submit_by for each in extensions if each.submit_by)])
    closes_at = submit_by + timedelta(minutes=assignment.grace_minutes)
    review_by = assignment.review_by if assignment.is_peer_reviewed else None
    if review_by:
        review_by = max([review_by, *(each.review_by for each in extensions if each.review_by)])
    return Deadlines(
        submit_by=submit_by,
        closes_at=closes_at,
        cut_off=max(closes_at, assignment.late_until or closes_at),
        review_by=review_by,
        waives_penalty=any(each.waives_penalty for each in extensions),
    )
