"""Reviewers who idled in several of the latest assignments."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from django.db import models
from django.db.models import Count, Exists, OuterRef, Q
from django.utils.translation import gettext_lazy as _

from peerassess import clock
from peerassess.assignments.deadlines import Calendar
from peerassess.assignments.models import Assignment, Excusal
from peerassess.assignments.timeline import Timeline, class_timeline
from peerassess.courses.models import Course, Membership
from peerassess.insight.newcomers import joined_after
from peerassess.reviews.allocation.quota import Cell, progress_table
from peerassess.reviews.models import Comment, Review, Score
from peerassess.runs.models import AccuracyReason, GraderResult, Run, RunKind

LATEST_ASSIGNMENTS = 4
LEAST_TIMES = 2


class IdleReason(models.TextChoices):
    """The first that holds is given."""

    NO_REVIEWS = "no-reviews", _("Wrote no reviews")
    FEW_REVIEWS = "few-reviews", _("Left reviews unwritten")
    CARELESS = "careless", _("Scores did not follow the work")
    NO_COMMENTS = "no-comments", _("Wrote no comments")


@dataclass(frozen=True)
class Idling:
    assignment: Assignment
    reason: IdleReason | None  # None: they did not idle in this one.


@dataclass(frozen=True)
class IdleReviewer:
    student: Membership
    assignments: list[Idling]

    @property
    def times(self) -> int:
        return sum(each.reason is not None for each in self.assignments)


def latest_reviewed(course: Course) -> list[Assignment]:
    """Whose reviewing is over, and in which anybody reviewed."""
    reviewed = course.assignments.filter(Exists(Review.objects.done().filter(assignment=OuterRef("pk"))))
    return [each for each in reviewed if class_timeline(each).is_over][-LATEST_ASSIGNMENTS:]


def idle_reviewers(course: Course) -> list[IdleReviewer]:
    """Those who idled most often first."""
    latest, students = latest_reviewed(course), list(course.members.students().order_by("name", "pk"))
    reviews = Review.objects.done().filter(assignment__in=latest)
    has_comment = Exists(Score.objects.filter(review=OuterRef("pk")).exclude(comment="")) | Exists(
        Comment.objects.filter(review=OuterRef("pk"))
    )
    rows = reviews.values_list("assignment", "grader").annotate(
        Count("pk"), with_comment=Count("pk", filter=Q(has_comment))
    )
    done = {(pk, grader): count for pk, grader, count, _with_comment in rows}
    commenting = {(pk, grader) for pk, grader, _count, with_comment in rows if with_comment}

    reasons = dict.fromkeys(_silent(set(done), commenting), IdleReason.NO_COMMENTS)
    reasons |= dict.fromkeys(_careless(latest), IdleReason.CARELESS)
    for cell in _unfinished(latest, students, done):
        reasons[cell] = IdleReason.FEW_REVIEWS if cell in done else IdleReason.NO_REVIEWS
    for cell in Excusal.objects.filter(assignment__in=latest).values_list("assignment", "member"):
        reasons.pop(cell, None)

    times = Counter(member_id for _assignment_id, member_id in reasons)
    found = (
        IdleReviewer(student, [Idling(each, reasons.get((each.pk, student.pk))) for each in latest])
        for student in students
        if times[student.pk] >= LEAST_TIMES
    )
    return sorted(found, key=lambda each: -each.times)


def _silent(reviewing: set[Cell], commenting: set[Cell]) -> Iterator[Cell]:
    """Only where most reviewers commented: elsewhere nobody was asked to."""
    lead: dict[int, int] = defaultdict(int)
    for cell in reviewing:
        lead[cell[0]] += 1 if cell in commenting else -1
    return (cell for cell in reviewing - commenting if lead[cell[0]] > 0)


def _careless(assignments: list[Assignment]) -> Iterator[Cell]:
    """The grading found that of at least half of the questions that they reviewed."""
    results = GraderResult.objects.filter(run__in=Run.objects.current_ids(assignments, RunKind.GRADING))
    careless = Count("pk", filter=Q(reason__in=[AccuracyReason.ONE_SCORE, AccuracyReason.UNRELATED]))
    rows = results.values_list("run__assignment", "grader").annotate(Count("pk"), careless=careless)
    return ((pk, grader) for pk, grader, all_, some in rows.filter(careless__gt=0) if 2 * some >= all_)


def _unfinished(
    assignments: list[Assignment], students: list[Membership], done: dict[Cell, int]
) -> Iterator[Cell]:
    """By each student's own quota and deadline."""
    calendar, now = Calendar.of(assignments), clock.now()
    for each in assignments:
        new = joined_after(each.review_by or now, students)
        expected = (one for one in students if one.pk not in new)
        short = [one for one in expected if done.get((each.pk, one.pk), 0) < each.reviews_required]
        progress = progress_table([each], short, calendar.deadlines)
        for student in short:
            cell = each.pk, student.pk
            if progress[cell].left and Timeline(each, calendar.deadlines(each, student), now).is_over:
                yield cell
