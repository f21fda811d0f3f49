"""The rules of `eligibility` in memory, for a whole class."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.reviews.models import FormerTeam, Separation
from peerassess.submissions.models import Authorship, Submission

Sections = Assignment.Sections


@dataclass
class Work:
    pk: int
    section_id: int | None
    team_id: int | None
    final_at: datetime
    load: int


class Pool:
    """The work that can be reviewed in one assignment, in the order in which it joined."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.work: dict[int, Work] = {}
        self.barred_to_member: dict[int, set[int]] = defaultdict(set)
        self.barred_to_team: dict[int | None, set[int]] = defaultdict(set)
        self._in_reach: dict[int | None, list[Work]] = {}

    def barred(self, member: Membership) -> set[int]:
        return self.barred_to_member[member.pk] | self.barred_to_team[member.team_id]

    def reaches(self, grader_section: int | None, work_section: int | None) -> bool:
        if self.assignment.sections == Sections.WITHIN:
            return work_section == grader_section
        return (
            self.assignment.sections == Sections.ANY or not grader_section or work_section != grader_section
        )

    def in_reach(self, section_id: int | None) -> list[Work]:
        """What the section rule leaves to a section's students."""
        if self.assignment.sections == Sections.ANY:
            section_id = None
        if section_id not in self._in_reach:
            self._in_reach[section_id] = [
                each for each in self.work.values() if self.reaches(section_id, each.section_id)
            ]
        return self._in_reach[section_id]


def pools_of(assignments: Sequence[Assignment]) -> dict[int, Pool]:
    """By assignment id, from a constant number of queries."""
    pools = {each.pk: Pool(each) for each in assignments}
    work = Submission.objects.in_pool().filter(assignment__in=pools).order_by("final_at")
    for row in work.values_list("assignment", "pk", "section", "team", "final_at", "load"):
        pools[row[0]].work[row[1]] = Work(*row[1:])
    _bar_authors(pools, {each.course_id for each in assignments})
    _bar_teams({pk: pool for pk, pool in pools.items() if pool.assignment.in_teams})
    return pools


def _bar_authors(pools: dict[int, Pool], course_ids: set[int]) -> None:
    """From their own work, and with them their teammates and whoever must not meet them."""
    kept_from: dict[int, list[int]] = defaultdict(list)
    for first, second in Separation.objects.filter(course__in=course_ids).values_list("first", "second"):
        kept_from[first].append(second)
        kept_from[second].append(first)
    authors = Authorship.objects.filter(assignment__in=pools)
    for assignment_id, author, team, work in authors.values_list(
        "assignment", "member", "member__team", "submission"
    ):
        pool = pools[assignment_id]
        for member_id in (author, *kept_from.get(author, ())):
            pool.barred_to_member[member_id].add(work)
        if team and pool.assignment.in_teams:
            pool.barred_to_team[team].add(work)


def _bar_teams(pools: dict[int, Pool]) -> None:
    """From a team's work, whoever is or was in it."""
    earlier = Submission.former_authors.through.objects.filter(submission__assignment__in=pools)
    for assignment_id, member_id, pk in earlier.values_list(
        "submission__assignment", "membership", "submission"
    ):
        pools[assignment_id].barred_to_member[member_id].add(pk)
    leavers: dict[int, list[int]] = defaultdict(list)
    former = FormerTeam.objects.filter(
        team__course__in={pool.assignment.course_id for pool in pools.values()}
    )
    for member_id, team_id in former.values_list("member", "team"):
        leavers[team_id].append(member_id)
    for pool in pools.values():
        for work in pool.work.values():
            if work.team_id:
                pool.barred_to_team[work.team_id].add(work.pk)
                for member_id in leavers[work.team_id]:
                    pool.barred_to_member[member_id].add(work.pk)
