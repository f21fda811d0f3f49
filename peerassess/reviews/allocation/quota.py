"""How many reviews a student owes and has written.

The quota shrinks to the work that the student could have been given, and to nothing where they had no time,
so a tiny class, a section rule, a separation or declined work costs nobody anything. It does not shrink for
the student's own doing: an excluded review is not done, and whoever hands in nothing still owes reviews.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from itertools import islice, takewhile
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef

from peerassess import clock
from peerassess.assignments.deadlines import Calendar, Deadlines, deadlines_for
from peerassess.assignments.models import Assignment
from peerassess.assignments.timeline import Timeline, class_timeline, is_ahead_of_class
from peerassess.courses.models import Membership
from peerassess.reviews.allocation.eligibility import SectionRule, among, barred_work
from peerassess.reviews.models import Review, ReviewHold
from peerassess.submissions.models import Authorship, Submission

Cell = tuple[int, int]  # The ids of an assignment and a member.


@dataclass(frozen=True)
class ReviewProgress:
    required: int
    done: int  # May exceed `required`.
    waits_until: datetime | None = None  # What is left to write is for work that is final only then.

    @property
    def left(self) -> int:
        return max(self.required - self.done, 0)

    @property
    def share(self) -> float | None:
        """Of the required reviews, from 0 to 1; None where none was required."""
        return min(self.done / self.required, 1) if self.required else None


class _ReviewableWork(NamedTuple):
    pk: int
    section_id: int | None
    final_at: datetime
    frozen_at: datetime | None


@dataclass
class _QuotaFacts:
    """One student in one assignment, as far as that bears on the quota."""

    done: int = 0
    written: int = 0  # With those that staff excluded.
    closed: set[int] = field(default_factory=set)  # The work that they have had, or may not have.
    own: list[_ReviewableWork] = field(default_factory=list)
    held_until: datetime | None = None


def progress_for(assignment: Assignment, member: Membership) -> ReviewProgress:
    return progress_table([assignment], [member], deadlines_for)[assignment.pk, member.pk]


def progress_by_member(
    assignment: Assignment, members: Iterable[Membership] | None = None
) -> dict[int, ReviewProgress]:
    """By member id, for the whole roster unless told otherwise."""
    members = list(assignment.course.members.students() if members is None else members)
    table = progress_table([assignment], members, Calendar.of([assignment]).deadlines)
    return {member.pk: table[assignment.pk, member.pk] for member in members}


def progress_table(
    assignments: Collection[Assignment],
    members: Collection[Membership],
    deadlines_of: Callable[[Assignment, Membership], Deadlines],
) -> dict[Cell, ReviewProgress]:
    """For each member in each assignment of their course, in a constant number of queries."""
    fixed, now = _before_reviewing(assignments), clock.now()
    begun = [each for each in assignments if each.pk not in fixed]
    pairs = [(each, one) for each in assignments for one in members if one.course_id == each.course_id]
    records = _records(begun, members)
    pieces = _pieces([pair for pair in pairs if pair[0].pk not in fixed], records)
    to_come = _still_writing([each for each in begun if is_ahead_of_class(each)])

    @cache
    def in_reach(assignment_id: int, rule: SectionRule) -> list[_ReviewableWork]:
        return [each for each in pieces[assignment_id] if rule.admits(each.section_id)]

    def of(assignment: Assignment, member: Membership) -> ReviewProgress:
        record = records[assignment.pk, member.pk]
        if record.done >= assignment.reviews_required:
            return ReviewProgress(assignment.reviews_required, record.done)
        timeline = Timeline(assignment, deadlines_of(assignment, member), now, record.own)
        work = in_reach(assignment.pk, SectionRule.of(assignment, member.section_id))
        if assignment.pk in to_come:
            return _early_progress(timeline, record, work, to_come[assignment.pk])
        return _progress(timeline, record, work)

    return {(each.pk, member.pk): fixed.get(each.pk) or of(each, member) for each, member in pairs}


def _progress(timeline: Timeline, record: _QuotaFacts, in_reach: list[_ReviewableWork]) -> ReviewProgress:
    """`in_reach` is in the order in which it is final."""
    quota, owed = timeline.assignment.reviews_required, []
    if latest := timeline.last_work_owed_at:
        in_time = takewhile(lambda work: work.final_at <= latest, in_reach)
        owed = list(islice((work for work in in_time if work.pk not in record.closed), quota))
        if record.held_until and record.held_until > latest and record.done < quota:
            quota -= 1  # Reviewing was cut short while they waited.
    required = min(quota, record.written + len(owed))
    if record.done >= required or not owed:
        return ReviewProgress(required, record.done)
    ready_at = owed[0].final_at
    if record.held_until and record.done == timeline.assignment.reviews_required - 1:
        ready_at = max(ready_at, record.held_until)
    return ReviewProgress(required, record.done, ready_at if ready_at > timeline.at else None)


def _early_progress(
    timeline: Timeline, record: _QuotaFacts, in_reach: list[_ReviewableWork], to_come: int
) -> ReviewProgress:
    """Before the class's deadline, work may come at any moment from those who have handed in nothing yet."""
    quota = timeline.assignment.reviews_required
    required = min(quota, _progress(timeline, record, in_reach).required + to_come)
    is_held = record.held_until and record.held_until > timeline.at and record.done == quota - 1 < required
    return ReviewProgress(required, record.done, record.held_until if is_held else None)


def _still_writing(assignments: list[Assignment]) -> dict[int, int]:
    """By assignment id, how many students have handed in nothing."""
    if not assignments:
        return {}
    students = Membership.objects.students()
    rosters = students.filter(course__assignments__in=assignments).values_list("course__assignments")
    authors = Authorship.objects.filter(assignment__in=assignments, member__in=students)
    handed_in = dict(authors.values_list("assignment").annotate(Count("pk")))
    return {pk: size - handed_in.get(pk, 0) for pk, size in rosters.annotate(Count("pk")).order_by()}


def _before_reviewing(assignments: Collection[Assignment]) -> dict[int, ReviewProgress]:
    """By assignment id, where it is the same for everybody."""
    fixed = {each.pk: ReviewProgress(0, 0) for each in assignments if not each.is_peer_reviewed}
    if early := {each.pk for each in assignments if not class_timeline(each).is_late} - fixed.keys():
        reviews = Review.objects.filter(assignment=OuterRef("pk"))
        untouched = Assignment.objects.filter(~Exists(reviews), pk__in=early).values_list("pk", flat=True)
        fixed |= {
            each.pk: ReviewProgress(each.reviews_required, 0) for each in assignments if each.pk in untouched
        }
    return fixed


def _records(assignments: list[Assignment], members: Collection[Membership]) -> dict[Cell, _QuotaFacts]:
    records: dict[Cell, _QuotaFacts] = defaultdict(_QuotaFacts)
    barred = barred_work(assignments, members)
    for assignment in assignments:
        for pk, work in barred.items():
            records[assignment.pk, pk].closed |= work
    states = [Review.State.FINISHED, Review.State.DECLINED, Review.State.CANCELLED]
    settled = Review.objects.peer().filter(
        among("grader", barred), assignment__in=assignments, state__in=states
    )
    for assignment_id, grader, submission_id, state, excluded_at in settled.values_list(
        "assignment", "grader", "submission", "state", "excluded_at"
    ):
        record = records[assignment_id, grader]
        record.closed.add(submission_id)
        record.written += state == Review.State.FINISHED
        record.done += state == Review.State.FINISHED and excluded_at is None
    authors = Authorship.objects.filter(among("member", barred), assignment__in=assignments)
    for row in authors.values_list(
        "assignment", "member", *(f"submission__{name}" for name in _ReviewableWork._fields)
    ):
        records[row[0], row[1]].own.append(_ReviewableWork(*row[2:]))
    for hold in ReviewHold.objects.filter(among("grader", barred), assignment__in=assignments):
        records[hold.assignment_id, hold.grader_id].held_until = hold.until
    return records


def _pieces(
    pairs: list[tuple[Assignment, Membership]], records: dict[Cell, _QuotaFacts]
) -> dict[int, list[_ReviewableWork]]:
    """By assignment id, what was handed in, in the order in which it is final."""
    assignments = {assignment for assignment, _ in pairs}
    work = Submission.objects.not_withdrawn().order_by("final_at")
    rows = work.filter(assignment__in=assignments).values_list("assignment", *_ReviewableWork._fields)
    if pairs and len(pairs) == len(assignments):
        # One student's page reads only as much as could fill their quota, however large the class.
        firsts = []
        for assignment, member in pairs:
            enough = assignment.reviews_required + len(records[assignment.pk, member.pk].closed)
            in_reach = SectionRule.of(assignment, member.section_id).narrow(
                work.filter(assignment=assignment)
            )
            first = Submission.objects.filter(pk__in=in_reach[:enough])
            firsts.append(first.values_list("assignment", *_ReviewableWork._fields))
        rows = firsts[0].union(*firsts[1:], all=True).order_by("final_at")
    pieces = defaultdict(list)
    for assignment_id, *fields in rows:
        pieces[assignment_id].append(_ReviewableWork(*fields))
    return pieces
