"""How many reviews a student owes and has written.

The quota shrinks to the work that the student could have been given, so a tiny class, a section rule, a
separation or declined work costs nobody anything. It does not shrink for the student's own doing: an
excluded review is not done, and whoever hands in late or not at all still owes their reviews.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice, takewhile

from django.db.models import Exists, OuterRef
from django.utils import timezone

from peerassess.assignments.deadlines import Calendar, Deadlines, class_deadlines, deadlines_for
from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.reviews.eligibility import Enrolled, barred_work_in_all, candidates, in_reach
from peerassess.reviews.models import Review
from peerassess.reviews.pool import pools_of
from peerassess.submissions.models import Submission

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
    if fixed := _before_reviewing([assignment]):
        return fixed[assignment.pk]
    record = _records([assignment], grader=member)[assignment.pk, member.pk]
    possible = 0
    if latest := _latest_owed(deadlines_for(assignment, member)):
        owed = candidates(member, assignment, record.settled).filter(final_at__lte=latest)
        possible = owed[: assignment.reviews_required].count()
    return record.progress(assignment, possible)


def progress_by_assignment(enrolled: Enrolled, calendar: Calendar) -> dict[int, Progress]:
    """`progress_for` one person in many assignments, in a constant number of queries."""
    fixed = _before_reviewing(enrolled)
    begun = {assignment: member for assignment, member in enrolled.items() if assignment.pk not in fixed}
    records = _records(begun, grader__in=set(begun.values()))
    closed = barred_work_in_all(begun).union(*(record.settled for record in records.values()))
    owed = []
    for assignment, member in begun.items():
        if latest := _latest_owed(calendar.deadlines(assignment, member)):
            work = in_reach(member, assignment).exclude(pk__in=closed).filter(final_at__lte=latest)
            enough = Submission.objects.filter(pk__in=work[: assignment.reviews_required])
            owed.append(enough.values_list("assignment", flat=True))
    possible = Counter(owed[0].union(*owed[1:], all=True) if owed else ())
    return fixed | {
        assignment.pk: records[assignment.pk, member.pk].progress(assignment, possible[assignment.pk])
        for assignment, member in begun.items()
    }


def progress_by_member(
    assignment: Assignment, members: Iterable[Membership] | None = None
) -> dict[int, Progress]:
    """`progress_for` each of many, by default the whole roster."""
    members = list(assignment.course.members.students() if members is None else members)
    table = progress_table([assignment], members, Calendar.of([assignment]))
    return {member.pk: table[assignment.pk, member.pk] for member in members}


def progress_table(
    assignments: Sequence[Assignment], members: Collection[Membership], calendar: Calendar
) -> dict[tuple[int, int], Progress]:
    """By the ids of assignment and member, in a constant number of queries."""
    fixed = _before_reviewing(assignments)
    begun = [each for each in assignments if each.pk not in fixed]
    whose = {"grader__in": members} if len(members) <= FEW else {}
    pools, records = pools_of(begun), _records(begun, **whose)

    def of(assignment: Assignment, member: Membership) -> Progress:
        pool, record = pools[assignment.pk], records[assignment.pk, member.pk]
        latest = _latest_owed(calendar.deadlines(assignment, member))
        if latest is None:
            return record.progress(assignment, 0)
        closed = pool.barred(member) | record.settled
        in_time = takewhile(lambda work: work.final_at <= latest, pool.in_reach(member.section_id))
        owed = islice((work for work in in_time if work.pk not in closed), assignment.reviews_required)
        return record.progress(assignment, len(list(owed)))

    return {
        (assignment.pk, member.pk): fixed.get(assignment.pk) or of(assignment, member)
        for assignment in assignments
        for member in members
    }


def _before_reviewing(assignments: Collection[Assignment]) -> dict[int, Progress]:
    """By assignment id, where it is the same for everybody."""
    fixed = {each.pk: Progress(0, 0) for each in assignments if not each.is_peer_reviewed}
    now = timezone.now()
    if early := {each.pk for each in assignments if now <= class_deadlines(each).closes_at} - fixed.keys():
        reviews = Review.objects.filter(assignment=OuterRef("pk"))
        untouched = Assignment.objects.filter(~Exists(reviews), pk__in=early).values_list("pk", flat=True)
        fixed |= {each.pk: Progress(each.reviews_required, 0) for each in assignments if each.pk in untouched}
    return fixed


def _latest_owed(deadlines: Deadlines) -> datetime | None:
    """By when work must have joined the pool to be owed. None if an extension left no time to review."""
    if deadlines.review_by is None or deadlines.review_by <= deadlines.closes_at:
        return None
    return max(deadlines.closes_at, deadlines.review_by - FAIR_NOTICE)


def _records(assignments: Iterable[Assignment], **which: object) -> dict[tuple[int, int], _Record]:
    """By the ids of assignment and grader."""
    records: dict[tuple[int, int], _Record] = defaultdict(_Record)
    states = [Review.State.FINISHED, Review.State.DECLINED, Review.State.CANCELLED]
    settled = Review.objects.peer().filter(assignment__in=assignments, state__in=states, **which)
    for assignment_id, grader, work, state, excluded_at in settled.values_list(
        "assignment", "grader", "submission", "state", "excluded_at"
    ):
        records[assignment_id, grader].add(work, state, excluded_at)
    return records
