"""Students whose grades have fallen behind the class's, or who have stopped handing in."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from django.db.models import Count

from peerassess import clock
from peerassess.assignments.deadlines import Calendar, class_deadlines
from peerassess.assignments.models import Assignment, Excusal
from peerassess.courses.models import Course, Membership
from peerassess.fields import MAX_SCORE
from peerassess.grades.gradebook import ClassPoints, gradebook_assignments
from peerassess.insight.newcomers import joined_after
from peerassess.submissions.models import Authorship

LATEST_GRADES = 2
LEAST_FALL = 2  # Points of 10, in the mean of the latest grades, and half as many in each.
LATEST_ASSIGNMENTS = 3
LEAST_MISSED = 2


@dataclass(frozen=True)
class GradeInClass:
    assignment: Assignment
    grade: float
    class_mean: float


@dataclass(frozen=True)
class SlippingStudent:
    student: Membership
    grades: list[GradeInClass]
    fall: float | None  # In points of 10. None if they have not fallen.
    missed: list[Assignment]  # Empty unless they missed enough.


def slipping_students(course: Course) -> list[SlippingStudent]:
    """Those who stopped handing in first, and then by how far they fell."""
    students = list(course.members.students().order_by("name", "pk"))
    grades, missed = _grades(course, len(students)), _missed(course, students)
    found = [
        SlippingStudent(each, grades[each.pk], _fall(grades[each.pk]), missed[each.pk]) for each in students
    ]
    slipping = [each for each in found if each.fall or each.missed]
    return sorted(slipping, key=lambda each: (-len(each.missed), -(each.fall or 0)))


def _grades(course: Course, class_size: int) -> dict[int, list[GradeInClass]]:
    """By member id, in the order of the deadlines.

    Credit for taking part is the same for all, and the first few grades are no class to compare with.
    In either, a strong student would seem to fall.
    """
    assignments = [each for each in gradebook_assignments(course) if not each.is_feedback_only]
    table = ClassPoints(assignments, course.members.students()).table
    grades: dict[int, list[GradeInClass]] = defaultdict(list)
    for assignment in assignments:
        scale = float(MAX_SCORE / assignment.points)
        column = {pk: points * scale for pk, points in table[assignment.pk].items()}
        if column and 2 * len(column) >= class_size:
            mean = fmean(column.values())
            for pk, grade in column.items():
                grades[pk].append(GradeInClass(assignment, grade, mean))
    return grades


def _fall(grades: list[GradeInClass]) -> float | None:
    """Measured against the class, so that a hard week is nobody's fall."""
    if len(grades) <= LATEST_GRADES:
        return None
    leads = [each.grade - each.class_mean for each in grades]
    before = fmean(leads[:-LATEST_GRADES])
    falls = [before - lead for lead in leads[-LATEST_GRADES:]]
    return fmean(falls) if fmean(falls) >= LEAST_FALL and min(falls) >= LEAST_FALL / 2 else None


def _missed(course: Course, students: list[Membership]) -> dict[int, list[Assignment]]:
    """An assignment that most of the class left out was optional, or is imported without names."""
    now, published = clock.now(), course.assignments.filter(published_at__isnull=False)
    work = Authorship.objects.filter(assignment__course=course, member__in=course.members.students())
    authors = dict(work.values_list("assignment").annotate(Count("pk")))
    latest = [
        each
        for each in published
        if class_deadlines(each).cut_off < now and 2 * authors.get(each.pk, 0) >= len(students)
    ][-LATEST_ASSIGNMENTS:]
    settled = set(work.filter(assignment__in=latest).values_list("assignment", "member"))
    settled |= set(Excusal.objects.filter(assignment__in=latest).values_list("assignment", "member"))
    settled |= {
        (each.pk, pk) for each in latest for pk in joined_after(class_deadlines(each).cut_off, students)
    }
    calendar = Calendar.of(latest)

    def missed(student: Membership) -> list[Assignment]:
        without_work = (each for each in latest if (each.pk, student.pk) not in settled)
        found = [each for each in without_work if calendar.deadlines(each, student).cut_off < now]
        return found if len(found) >= LEAST_MISSED else []

    return {each.pk: missed(each) for each in students}
