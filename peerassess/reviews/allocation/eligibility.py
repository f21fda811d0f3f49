"""Whose work a student may review. The same rules serve one student and a whole class."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from django.db.models import F, Q, QuerySet

from peerassess.assignments.models import Assignment, FixedTeam
from peerassess.courses.models import Membership
from peerassess.reviews.models import FormerTeam, Separation
from peerassess.submissions.models import Authorship, Submission

FEW = 200  # For more students than this, reading the whole class's rows is as quick as picking theirs.


def among(path: str, ids: Collection[int]) -> Q:
    """Narrows a query to these ids while they are few, so the caller must expect other rows too."""
    return Q(**{f"{path}__in": ids}) if len(ids) <= FEW else Q()


@dataclass(frozen=True)
class SectionRule:
    """What an assignment's rule for sections leaves to the students of one section."""

    section_id: int | None = None
    wants_same: bool | None = None  # None where any section will do.

    @classmethod
    def of(cls, assignment: Assignment, section_id: int | None) -> "SectionRule":
        if assignment.sections == Assignment.Sections.WITHIN:
            return cls(section_id, wants_same=True)
        if assignment.sections == Assignment.Sections.ACROSS and section_id:
            return cls(section_id, wants_same=False)
        return cls()

    def admits(self, section_id: int | None) -> bool:
        return self.wants_same in (None, section_id == self.section_id)

    def narrow(self, work: QuerySet[Submission]) -> QuerySet[Submission]:
        same = Q(section_id=self.section_id)
        return work if self.wants_same is None else work.filter(same if self.wants_same else ~same)


def barred_work(assignments: Collection[Assignment], members: Collection[Membership]) -> dict[int, set[int]]:
    """By member id, the ids of the submissions that not even staff can give them.

    Those are the ones that they had a hand in, those of anyone they must not meet and, where teams hand in,
    those of their present and past teams and of their present teammates.
    """
    avoided = {member.pk: {member.pk} for member in members}
    pairs = Separation.objects.filter(
        among("first", avoided) | among("second", avoided),
        course__in={each.course_id for each in assignments},
    )
    for first, second in pairs.values_list("first", "second"):
        avoided.get(first, set()).add(second)
        avoided.get(second, set()).add(first)
    authors = Authorship.objects.filter(assignment__in=assignments)
    written_by = _pairs(authors, "member", set().union(*avoided.values()), "submission")
    barred = {
        pk: {work for person in people for work in written_by[person]} for pk, people in avoided.items()
    }
    if in_teams := [each for each in assignments if each.in_teams]:
        _bar_teams(in_teams, members, barred)
    if shared := [each for each in assignments if each.in_teams or each.revises_id]:
        written_earlier = _pairs(
            Submission.objects.filter(assignment__in=shared), "former_authors", barred, "pk"
        )
        for pk, work in barred.items():
            work.update(written_earlier[pk])
    return barred


def may_review(member: Membership, assignment: Assignment, submission_id: int) -> bool:
    """The rule for sections aside, which only steers the automatic choice."""
    is_in_pool = assignment.submissions.in_pool().filter(pk=submission_id).exists()
    return is_in_pool and submission_id not in barred_work([assignment], [member])[member.pk]


def candidates(member: Membership, assignment: Assignment, seen: Iterable[int]) -> QuerySet[Submission]:
    """The work that this student could be given next."""
    closed = barred_work([assignment], [member])[member.pk].union(seen)
    in_reach = SectionRule.of(assignment, member.section_id).narrow(assignment.submissions.in_pool())
    return in_reach.exclude(pk__in=closed)


def _bar_teams(
    assignments: list[Assignment], members: Collection[Membership], barred: dict[int, set[int]]
) -> None:
    work = Submission.objects.filter(assignment__in=assignments)
    present = {member.team_id for member in members if member.team_id}
    left = FormerTeam.objects.filter(team__course__in={each.course_id for each in assignments})
    past_teams = _pairs(left, "member", barred, "team")
    teams = present.union(*past_teams.values())
    of_team = _pairs(work, "team", teams, "pk")
    for team_id, submission_id in _carried_from_teams(assignments, teams):
        of_team[team_id].add(submission_id)
    of_teammates = _pairs(work, "authors__team", present, "pk")
    for member in members:
        barred[member.pk].update(*(of_team[pk] for pk in past_teams[member.pk]))
        if member.team_id:
            barred[member.pk].update(of_team[member.team_id], of_teammates[member.team_id])


def _carried_from_teams(assignments: list[Assignment], teams: set[int]) -> Iterator[tuple[int, int]]:
    """Whoever is moved keeps their team's text and may use it again, so that team never reviews them."""
    for writer in ("member__submissions", "member__former_submissions"):
        rows = FixedTeam.objects.filter(
            among("member__former_teams__team", teams),
            assignment__in=assignments,
            **{f"{writer}__assignment": F("assignment")},
        )
        yield from rows.values_list("member__former_teams__team", writer)


def _pairs(
    rows: QuerySet[Authorship] | QuerySet[Submission] | QuerySet[FormerTeam],
    key: str,
    wanted: Collection[int],
    value: str,
) -> dict[int, set[int]]:
    found = defaultdict(set)
    for one, other in rows.filter(among(key, wanted)).values_list(key, value):
        found[one].add(other)
    return found
