"""Grades across a course's assignments."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from statistics import fmean

from django.db.models import FloatField, QuerySet
from django.db.models.functions import Cast

from peerassess.assignments.marks import to_hundredths
from peerassess.assignments.models import Assignment
from peerassess.courses.models import Course, Membership
from peerassess.fields import MAX_SCORE
from peerassess.grades.computed import grade_table
from peerassess.grades.grade import ZERO, Grade
from peerassess.grades.models import ReleasedGrade
from peerassess.grades.releasing.preview import differs

# Working out a term's grades afresh for more students than this would take seconds at every visit.
MAX_LIVE_STUDENTS = 500

PointsTable = dict[int, dict[int, float]]  # By assignment id, and by the id of each member who has a grade.


@dataclass(frozen=True)
class GradebookCell:
    assignment: Assignment
    grade: Grade
    released: ReleasedGrade | None

    @property
    def is_released(self) -> bool:
        """Whether the student sees these very grades."""
        return self.released is not None and not differs(self.grade, self.released)


@dataclass(frozen=True)
class GradebookRow:
    """One student's line. What is excused or has no grade counts neither for nor against them."""

    student: Membership
    entries: list[GradebookCell]

    @property
    def points(self) -> Decimal:
        return sum((each.grade.points for each in self.entries if each.grade.points is not None), ZERO)

    @property
    def points_possible(self) -> Decimal:
        return sum(
            (each.grade.points_possible for each in self.entries if each.grade.points is not None), ZERO
        )

    @property
    def share(self) -> float | None:
        return float(self.points / self.points_possible) if self.points_possible else None


@dataclass(frozen=True)
class ColumnAverage:
    assignment: Assignment
    points: Decimal | None
    students: int


@dataclass(frozen=True)
class ClassPoints:
    """The points of a class or a section, to average and sort by. Excused or without a grade is never 0."""

    assignments: list[Assignment]
    students: QuerySet[Membership]

    @cached_property
    def is_of_released_grades(self) -> bool:
        return self.students.count() > MAX_LIVE_STUDENTS

    @cached_property
    def table(self) -> PointsTable:
        return self._as_released() if self.is_of_released_grades else self._as_they_stand(self.assignments)

    @property
    def averages(self) -> list[ColumnAverage]:
        columns = ((each, self.table[each.pk].values()) for each in self.assignments)
        return [
            ColumnAverage(each, to_hundredths(round(fmean(points), 9)) if points else None, len(points))
            for each, points in columns
        ]

    @cached_property
    def shares(self) -> dict[int, float]:
        """By member id, each total's share of the points that were possible for that student."""
        earned: dict[int, float] = defaultdict(float)
        possible: dict[int, float] = defaultdict(float)
        for assignment in self.assignments:
            out_of = float(assignment.points)
            for pk, points in self.table[assignment.pk].items():
                earned[pk] += points
                possible[pk] += out_of
        return {pk: round(earned[pk] / possible[pk], 9) for pk in earned}

    @property
    def average_share(self) -> float | None:
        return fmean(self.shares.values()) if self.shares else None

    def ordered(self, order: str) -> QuerySet[Membership] | list[Membership]:
        """By "total", an assignment's public id or else by name. With "-" in front, from the highest."""
        by_name, key = self.students.order_by("name", "pk"), order.removeprefix("-")
        column = next((each for each in self.assignments if each.public_id == key), None)
        if column:
            table = self._as_they_stand([column]) if self.is_of_released_grades else self.table
            values = table[column.pk]
        elif key == "total":
            values = self.shares
        else:
            return by_name.reverse() if order == "-name" else by_name
        sign = 1 if key == order else -1
        return sorted(by_name, key=lambda each: (each.pk not in values, sign * values.get(each.pk, 0)))

    def _as_they_stand(self, assignments: list[Assignment]) -> PointsTable:
        table: PointsTable = {each.pk: {} for each in assignments}
        for (assignment_id, member_id), grade in grade_table(assignments, self.students).items():
            if (points := grade.points) is not None:
                table[assignment_id][member_id] = float(points)
        return table

    def _as_released(self) -> PointsTable:
        table: PointsTable = {each.pk: {} for each in self.assignments}
        scales = {each.pk: float(each.points / MAX_SCORE) for each in self.assignments}
        released = ReleasedGrade.objects.current().filter(
            assignment__in=self.assignments, member__in=self.students, final__isnull=False
        )
        for pk, member_id, final in released.values_list("assignment", "member", Cast("final", FloatField())):
            table[pk][member_id] = final * scales[pk]
        return table


def gradebook_assignments(course: Course) -> list[Assignment]:
    return [each for each in course.assignments.filter(published_at__isnull=False) if each.is_in_gradebook]


def records_of(assignments: list[Assignment], students: Collection[Membership]) -> list[GradebookRow]:
    """For one page of students, with grades as they stand now."""
    grades = grade_table(assignments, students)
    pins = ReleasedGrade.objects.current().filter(member__in=students).defer("result")
    released = {(pin.assignment_id, pin.member_id): pin for pin in pins}

    def cell(assignment: Assignment, student: Membership) -> GradebookCell:
        key = assignment.pk, student.pk
        return GradebookCell(assignment, grades[key], released.get(key))

    return [GradebookRow(student, [cell(each, student) for each in assignments]) for student in students]
