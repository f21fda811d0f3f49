"""Teams with their ratings and factors, in the same few queries for one team or a thousand."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from functools import cached_property

from django.db.models import QuerySet

from peerassess import clock
from peerassess.assignments.deadlines import class_deadlines
from peerassess.assignments.models import Assignment, Excusal
from peerassess.assignments.timeline import Timeline
from peerassess.courses.models import Membership, Role
from peerassess.grades.models import FactorDecision, ReleasedGrade, TeammateRating
from peerassess.grades.teammates.factors import TeammateFlag, flags_by_member, is_split, webpa_factors
from peerassess.submissions.models import Authorship, Submission


@dataclass
class RatedTeam:
    """Those on the roster who share one hand-in. People are named by their ids."""

    assignment: Assignment
    work: Submission
    authors: list[int] = field(default_factory=list)
    dropped: list[int] = field(default_factory=list)  # Authors who have left the course.
    # They rate and are rated like the others, who need not learn of it, but none of that counts.
    excused: set[int] = field(default_factory=set)
    ratings: dict[int, dict[int, int]] = field(default_factory=dict)  # Also by and of those who have left.
    decisions: dict[int, FactorDecision] = field(default_factory=dict)
    released: dict[int, Decimal | None] = field(default_factory=dict)  # The factors beside released grades.

    @cached_property
    def members(self) -> list[int]:
        """With those who dropped the course after their grade was released, so that it moves no factor."""
        return self.authors + [pk for pk in self.dropped if pk in self.released]

    @cached_property
    def compared(self) -> list[int]:
        """Those whose ratings count. One alone has nobody to be compared with."""
        compared = [pk for pk in self.members if pk not in self.excused]
        return compared if len(compared) > 1 else []

    @cached_property
    def counted(self) -> list[int]:
        """Those who get a factor."""
        return [pk for pk in self.authors if pk in self.compared or pk in self.changed]

    @cached_property
    def computed(self) -> dict[int, Decimal]:
        factors = webpa_factors(self.compared or self.counted, self.ratings, self.assignment.teammate_cap)
        return {pk: factors[pk] for pk in self.counted}

    @cached_property
    def changed(self) -> dict[int, FactorDecision]:
        """An instructor's factor stands even when no teammate is left."""
        graded = set(self.authors) - self.excused
        return {pk: each for pk, each in self.decisions.items() if each.is_changed and pk in graded}

    @cached_property
    def factors(self) -> dict[int, Decimal]:
        return self.computed | {pk: each.value for pk, each in self.changed.items()}

    @cached_property
    def flags(self) -> dict[int, list[TeammateFlag]]:
        flags = flags_by_member(self.compared, self.ratings)
        return {pk: flags.get(pk, []) for pk in self.counted}

    @property
    def is_split(self) -> bool:
        return is_split(self.compared, self.ratings)

    @property
    def is_flagged(self) -> bool:
        return self.is_split or any(self.flags.values())

    @property
    def awaits_approval(self) -> bool:
        """No instructor has decided on these factors or released them. Unflagged ones of 1 need neither."""
        decided = {pk: each.value for pk, each in self.decisions.items()}
        new = [
            each for pk, each in self.factors.items() if each not in (decided.get(pk), self.released.get(pk))
        ]
        return bool(new) and (any(each != 1 for each in new) or self.is_flagged)

    @cached_property
    def closes_at(self) -> datetime:
        timeline = Timeline(self.assignment, class_deadlines(self.assignment), clock.now(), [self.work])
        return timeline.teammate_ratings_close_at

    @property
    def is_open(self) -> bool:
        """Once one of them has seen a grade for this work, ratings could be a reply to it."""
        return not self.released and clock.now() <= self.closes_at

    @property
    def yet_to_rate(self) -> list[int]:
        """Also those who rated before someone joined the team."""
        return [pk for pk in self.counted if not self.ratings.get(pk, {}).keys() >= set(self.compared)]


def rated_teams(
    assignments: Iterable[Assignment], members: QuerySet[Membership] | Collection[Membership] | None = None
) -> list[RatedTeam]:
    """Where teammates rate each other. With `members`, only the teams that they are in.

    A team of one is among them only if there are ratings or factors from when it was larger.
    """
    asking = {each.pk: each for each in assignments if each.has_teammate_ratings}
    if not asking:
        return []
    work = Submission.objects.filter(assignment__in=asking)
    if members is not None:
        own = Authorship.objects.filter(assignment__in=asking, member__in=members)
        work = work.filter(pk__in=own.values("submission"))
    teams = {
        each.pk: RatedTeam(asking[each.assignment_id], each)
        for each in work.select_related("team").order_by("team__name", "pk")
    }
    authorships = Authorship.objects.filter(submission__in=work, member__role=Role.STUDENT)
    _read_authors(teams, authorships)
    _read_ratings(teams, work)
    _read_excusals_and_releases(teams, authorships)
    return [
        team
        for team in teams.values()
        if team.authors and (len(team.members) > 1 or team.ratings or team.changed)
    ]


def rated_team_of(assignment: Assignment, student: Membership) -> RatedTeam | None:
    return next((team for team in rated_teams([assignment], [student]) if student.pk in team.authors), None)


def _read_authors(teams: dict[int, RatedTeam], authorships: QuerySet[Authorship]) -> None:
    """Here and below, work that was handed in since `teams` was read is passed over."""
    by_name = authorships.order_by("member__name", "member")
    for work_id, pk, status in by_name.values_list("submission", "member", "member__status"):
        if work_id in teams and status == Membership.Status.ACTIVE:
            teams[work_id].authors.append(pk)
        elif work_id in teams and status == Membership.Status.DROPPED:
            teams[work_id].dropped.append(pk)


def _read_ratings(teams: dict[int, RatedTeam], work: QuerySet[Submission]) -> None:
    rows = TeammateRating.objects.filter(assessment__submission__in=work)
    for work_id, rater, member, value in rows.values_list(
        "assessment__submission", "assessment__rater", "member", "value"
    ):
        if team := teams.get(work_id):
            team.ratings.setdefault(rater, {})[member] = value
    for decision in FactorDecision.objects.filter(submission__in=work):
        if team := teams.get(decision.submission_id):
            team.decisions[decision.member_id] = decision


def _read_excusals_and_releases(teams: dict[int, RatedTeam], authorships: QuerySet[Authorship]) -> None:
    team_of = {
        (team.assignment.pk, pk): team for team in teams.values() for pk in team.authors + team.dropped
    }
    theirs = {"assignment__in": {pk for pk, _member in team_of}, "member__in": authorships.values("member")}
    for cell in Excusal.objects.filter(**theirs).values_list("assignment", "member"):
        if team := team_of.get(cell):
            team.excused.add(cell[1])
    graded = ReleasedGrade.objects.current().filter(**theirs).exclude(author=None)
    for assignment_id, pk, grade in graded.values_list("assignment", "member", "result__grade"):
        if (team := team_of.get((assignment_id, pk))) and team.work.pk == grade["submission_id"]:
            factor = grade.get("teammate_factor")
            team.released[pk] = factor and Decimal(factor)
