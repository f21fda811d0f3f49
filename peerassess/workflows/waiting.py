"""Appeals, flags and reports: what waits for staff, and what a student waits for, across their courses."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Q

from peerassess import clock
from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.grades.models import Appeal, AutoRelease
from peerassess.grades.releasing.held_back import count_without_result
from peerassess.reviews.models import Flag, Review
from peerassess.submissions.models import Authorship

ANSWERS_SHOWN_FOR = timedelta(days=14)


@dataclass(frozen=True)
class Backlog:
    assignment: Assignment
    appeals: int
    flags: int
    reports: int
    held_back: int
    was_not_released: bool  # Its release date has passed, and a serious warning stood in the way.


@dataclass(frozen=True)
class ComplaintStatus:
    assignment: Assignment
    is_appeal: bool  # Or else a flag.
    is_answered: bool


def backlogs_of(staff: Sequence[Membership]) -> list[Backlog]:
    """Only instructors decide appeals and release grades, so only they are told of them."""
    current = [member for member in staff if not member.course.archived_at]
    courses = [member.course_id for member in current]
    instructed = [member.course_id for member in current if member.is_instructor]
    appealed = Appeal.objects.filter(
        assignment__course__in=instructed,
        outcome="",
        member__status=Membership.Status.ACTIVE,
    )
    flagged = Flag.objects.filter(review__assignment__course__in=courses, resolved_at=None)
    reported = Review.objects.open_reports().filter(assignment__course__in=courses)
    appeals = Counter(appealed.values_list("assignment", flat=True))
    flags = Counter(flagged.values_list("review__assignment", flat=True))
    reports = Counter(reported.values_list("assignment", flat=True))
    taught = Assignment.objects.filter(course__in=instructed)
    held = count_without_result(taught)
    stopped = set(taught.filter(auto_release__state=AutoRelease.State.STOPPED).values_list("pk", flat=True))
    waiting = Assignment.objects.filter(pk__in={*appeals, *flags, *reports, *held, *stopped})
    return [
        Backlog(
            each, appeals[each.pk], flags[each.pk], reports[each.pk], held.get(each.pk, 0), each.pk in stopped
        )
        for each in waiting.select_related("course")
    ]


def complaints_of(students: Sequence[Membership]) -> list[ComplaintStatus]:
    """Those answered lately, and then those that are open. A teammate's appeal about shared work counts."""
    lately = clock.now() - ANSWERS_SHOWN_FOR
    work = Authorship.objects.filter(member__in=students).values("submission")
    appeals = Appeal.objects.filter(Q(member__in=students) | Q(answer__submission__in=work))
    flags = Flag.objects.filter(raised_by__in=students)
    found = []
    for appeal in appeals.exclude(decided_at__lt=lately).select_related("assignment__course"):
        found.append(ComplaintStatus(appeal.assignment, is_appeal=True, is_answered=bool(appeal.outcome)))
    for flag in flags.exclude(resolved_at__lt=lately).select_related("review__assignment__course"):
        found.append(
            ComplaintStatus(flag.review.assignment, is_appeal=False, is_answered=bool(flag.resolved_at))
        )
    return sorted(dict.fromkeys(found), key=lambda each: not each.is_answered)
