"""Whose work a student may review: as queries for one student, and in memory for a whole class."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, QuerySet, Value
from django.utils import timezone

from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.prepared import Prepared
from peerassess.reviews.models import FormerTeam, Separation
from peerassess.submissions.models import Authorship, Submission

Sections = Assignment.Sections


@Prepared
def _own_or_kept_apart(member: Value, assignment: Value) -> QuerySet[Authorship]:
    themself = Membership.objects.filter(pk=member).values("pk")
    people = themself.union(
        Separation.objects.filter(first=member).values("second"),
        Separation.objects.filter(second=member).values("first"),
        all=True,
    )
    return Authorship.objects.filter(assignment=assignment, member__in=people)


def barred_work(member: Membership, assignment: Assignment) -> set[int]:
    """The ids of the submissions that not even staff can give this student.

    Those are their own, those of anyone they must not meet and, where teams hand in, those of their
    present and past teams and of their present teammates.
    """
    barred = {each.submission_id for each in _own_or_kept_apart.all(member.pk, assignment.pk)}
    if assignment.in_teams:
        teams = list(member.former_teams.values_list("team_id", flat=True))
        if member.team_id:
            teams.append(member.team_id)
            teammates = assignment.authorships.filter(member__team=member.team_id)
            barred.update(teammates.values_list("submission_id", flat=True))
        barred.update(member.former_submissions.filter(assignment=assignment).values_list("pk", flat=True))
        barred.update(assignment.submissions.filter(team_id__in=teams).values_list("pk", flat=True))
    return barred


@Prepared
def _in_pool(pk: Value, assignment: Value, now: Value) -> QuerySet[Submission]:
    return Submission.objects.in_pool(now).filter(pk=pk, assignment=assignment).only("pk")


def may_review(member: Membership, assignment: Assignment, submission_id: int) -> bool:
    """Section rules aside, which only steer the automatic choice."""
    is_in_pool = bool(_in_pool.all(submission_id, assignment.pk, timezone.now()))
    return is_in_pool and submission_id not in barred_work(member, assignment)


def candidates(member: Membership, assignment: Assignment, seen: Iterable[int]) -> QuerySet[Submission]:
    """The work that this student could be given next."""
    work = assignment.submissions.in_pool().exclude(pk__in=barred_work(member, assignment).union(seen))
    if assignment.sections == Sections.WITHIN:
        return work.filter(Q(section_id=member.section_id))
    if assignment.sections == Sections.ACROSS and member.section_id:
        return work.exclude(section_id=member.section_id)
    return work


@dataclass
class Work:
    pk: int
    section_id: int | None
    team_id: int | None
    final_at: datetime
    load: int


class Pool:
    """The same rules for every student of an assignment, from a constant number of queries."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        rows = assignment.submissions.in_pool().values_list("pk", "section_id", "team_id", "final_at", "load")
        self.work = {row[0]: Work(*row) for row in rows.order_by("final_at")}
        self._of_member: dict[int, set[int]] = defaultdict(set)
        self._of_team: dict[int, set[int]] = defaultdict(set)
        self._in_reach: dict[int | None, list[Work]] = {}

        authors = list(assignment.authorships.values_list("member_id", "member__team_id", "submission_id"))
        written = {member_id: submission_id for member_id, _, submission_id in authors}
        pairs = list(Separation.objects.filter(course=assignment.course_id).values_list("first", "second"))
        for member_id, author_id in [*zip(written, written, strict=True), *pairs, *(p[::-1] for p in pairs)]:
            if author_id in written:
                self._of_member[member_id].add(written[author_id])
        if assignment.in_teams:
            self._bar_teams(authors)

    def barred(self, member: Membership) -> set[int]:
        return self._of_member[member.pk] | (self._of_team[member.team_id] if member.team_id else set())

    def reaches(self, grader_section: int | None, work_section: int | None) -> bool:
        if self.assignment.sections == Sections.WITHIN:
            return work_section == grader_section
        return (
            self.assignment.sections == Sections.ANY or not grader_section or work_section != grader_section
        )

    def in_reach(self, section_id: int | None) -> list[Work]:
        """What the section rule leaves to a section's students, in the order in which it joined the pool."""
        if self.assignment.sections == Sections.ANY:
            section_id = None
        if section_id not in self._in_reach:
            self._in_reach[section_id] = [
                each for each in self.work.values() if self.reaches(section_id, each.section_id)
            ]
        return self._in_reach[section_id]

    def _bar_teams(self, authors: Sequence[tuple[int, int | None, int]]) -> None:
        handed_in = {work.team_id: work.pk for work in self.work.values() if work.team_id}
        for team_id, submission_id in [*handed_in.items(), *(author[1:] for author in authors)]:
            if team_id:
                self._of_team[team_id].add(submission_id)
        earlier = Submission.former_authors.through.objects.filter(submission__assignment=self.assignment)
        for member_id, submission_id in earlier.values_list("membership_id", "submission_id"):
            self._of_member[member_id].add(submission_id)
        former = FormerTeam.objects.filter(team__course=self.assignment.course_id)
        for member_id, team_id in former.values_list("member_id", "team_id"):
            if team_id in handed_in:
                self._of_member[member_id].add(handed_in[team_id])
