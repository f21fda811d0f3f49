"""How many reviews a student owes and has written.

The quota shrinks to the work that the student could have been given, so a tiny class, a section rule, a
separation or declined work costs nobody anything. It does not shrink for the student's own doing: an
excluded review is not done, and whoever hands in late or not at all still owes their reviews.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice, takewhile

from django.utils import timezone

from peerassess.assignments.deadlines import Deadlines, class_deadlines, deadlines_by_member, deadlines_for
from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.reviews.eligibility import Pool, candidates
from peerassess.reviews.models import Review

# Work that joins the pool later than this before the deadline can be reviewed, but nobody owes it a review.
FAIR_NOTICE = timedelta(days=1)
FEW = 200  # For more students than this, reading the whole class's reviews is as quick.


@dataclass(frozen=True)
class Progress:
    required: int
    done: int  # May exceed `required`.

    @property
    def left(self) -> int:
        return max(self.required - self.done, 0)

    @property
    def share(self) -> float | None:
        """Of the required reviews, from 0 to 1; None where none was required."""
        return min(self.done / self.required, 1) if self.required else None


class _Record:
    """One grader's reviews, as far as they bear on the quota."""

    def __init__(self) -> None:
        self.done = 0
        self.written = 0
        self.settled: set[int] = set()

    def add(self, submission_id: int, state: str, excluded_at: datetime | None) -> None:
        self.settled.add(submission_id)
        self.written += state == Review.State.FINISHED
        self.done += state == Review.State.FINISHED and excluded_at is None

    def progress(self, assignment: Assignment, still_possible: int) -> Progress:
        return Progress(min(assignment.reviews_required, self.written + still_possible), self.done)


def progress_for(assignment: Assignment, member: Membership) -> Progress:
    if fixed := _before_reviewing(assignment):
        return fixed
    record = _records(assignment, grader=member)[member.pk]
    possible = 0
    if latest := _latest_owed(deadlines_for(assignment, member)):
        owed = candidates(member, assignment, record.settled).filter(final_at__lte=latest)
        possible = owed[: assignment.reviews_required].count()
    return record.progress(assignment, possible)


def progress_by_member(
    assignment: Assignment, members: Iterable[Membership] | None = None
) -> dict[int, Progress]:
    """`progress_for` each of many, by default the whole roster, in a constant number of queries."""
    members = list(assignment.course.members.students() if members is None else members)
    if fixed := _before_reviewing(assignment):
        return {member.pk: fixed for member in members}
    whose = {"grader__in": members} if len(members) <= FEW else {}
    pool, records = Pool(assignment), _records(assignment, **whose)
    deadlines = deadlines_by_member(assignment, members)

    def of(member: Membership) -> Progress:
        record, latest = records[member.pk], _latest_owed(deadlines[member.pk])
        if latest is None:
            return record.progress(assignment, 0)
        closed = pool.barred(member) | record.settled
        in_time = takewhile(lambda work: work.final_at <= latest, pool.in_reach(member.section_id))
        owed = islice((work for work in in_time if work.pk not in closed), assignment.reviews_required)
        return record.progress(assignment, len(list(owed)))

    return {member.pk: of(member) for member in members}


def _before_reviewing(assignment: Assignment) -> Progress | None:
    if not assignment.is_peer_reviewed:
        return Progress(0, 0)
    if timezone.now() <= class_deadlines(assignment).closes_at and not assignment.reviews.exists():
        return Progress(assignment.reviews_required, 0)
    return None


def _latest_owed(deadlines: Deadlines) -> datetime | None:
    """By when work must have joined the pool to be owed. None if an extension left no time to review."""
    if deadlines.review_by is None or deadlines.review_by <= deadlines.closes_at:
        return None
    return max(deadlines.closes_at, deadlines.review_by - FAIR_NOTICE)


def _records(assignment: Assignment, **which: object) -> dict[int, _Record]:
    records: dict[int, _Record] = defaultdict(_Record)
    states = [Review.State.FINISHED, Review.State.DECLINED, Review.State.CANCELLED]
    settled = assignment.reviews.peer().filter(state__in=states, **which)
    for grader, work, state, excluded_at in settled.values_list(
        "grader", "submission", "state", "excluded_at"
    ):
        records[grader].add(work, state, excluded_at)
    return records
