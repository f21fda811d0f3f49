"""The roster's grades, laid out for export."""

from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from django.utils.translation import gettext as _

from peerassess.assignments.marks import to_hundredths
from peerassess.assignments.models import Assignment
from peerassess.courses.models import Course
from peerassess.fields import MAX_SCORE
from peerassess.grades.computed import grades_of
from peerassess.lms import Person
from peerassess.lms.gradebooks import EXCUSED, Gradebook, Item, Mark
from peerassess.lms.transfers.roll import person_of
from peerassess.refusals import Refused
from peerassess.tables import Cell

PERSON_HEADER = [*Person._fields, "team"]
GRADE_HEADER = [
    "author_grade",
    "grader_grade",
    "final_grade",
    "points",
    "points_possible",
    "status",
    "reason",
]


class _Line(NamedTuple):
    author: Decimal | None = None
    grader: Decimal | None = None
    final: Decimal | None = None
    is_excused: bool = False
    reason: str = ""  # for having no grade

    def mark(self, assignment: Assignment) -> Mark:
        if self.is_excused:
            return EXCUSED
        return None if self.final is None else to_hundredths(self.final * assignment.points / MAX_SCORE)


class GradeTable:
    """For one assignment or, without one, for all that are published."""

    def __init__(
        self,
        course: Course,
        assignment: Assignment | None,
        *,
        released: bool,
        on_progress: Callable[[float], None],
    ) -> None:
        self.only = assignment
        self.assignments = [assignment] if assignment else list(course.assignments.exclude(published_at=None))
        self.students = list(
            course.members.students().select_related("section", "team").order_by("name", "pk")
        )
        if not self.assignments or not self.students:
            raise Refused(_("There are no grades to export until the course has students and an assignment."))
        self.lines: dict[int, list[_Line]] = {student.pk: [] for student in self.students}
        absent = _Line(reason=_("Not released") if released else "")
        for done, each in enumerate(self.assignments, 1):
            lines = _released_lines(each) if released else _current_lines(each)
            for member_id, row in self.lines.items():
                row.append(lines.get(member_id, absent))
            on_progress(done / (len(self.assignments) + 1))

    def gradebook(self) -> Gradebook:
        items = [Item(each.title, each.points) for each in self.assignments]
        return Gradebook(items, [(person_of(student), self._marks(student.pk)) for student in self.students])

    def plain(self) -> tuple[list[str], list[list[Cell]]]:
        if self.only:
            header = GRADE_HEADER
        else:
            header = [f"{each.title} (/{each.points.normalize():f})" for each in self.assignments]
        rows: list[list[Cell]] = [
            [*person_of(student), str(student.team or ""), *self._cells(student.pk)]
            for student in self.students
        ]
        return PERSON_HEADER + header, rows

    def _marks(self, member_id: int) -> list[Mark]:
        return [line.mark(each) for line, each in zip(self.lines[member_id], self.assignments, strict=True)]

    def _cells(self, member_id: int) -> list[Cell]:
        marks = self._marks(member_id)
        if self.only is None:
            return list(marks)
        line, points = self.lines[member_id][0], None if marks[0] == EXCUSED else marks[0]
        status = EXCUSED if line.is_excused else "no grade" if points is None else "graded"
        reason = line.reason if status == "no grade" else ""
        return [line.author, line.grader, line.final, points, self.only.points, status, reason]


def _current_lines(assignment: Assignment) -> dict[int, _Line]:
    return {
        member_id: _Line(
            grade.author,
            grade.grader,
            grade.final,
            grade.is_excused,
            str(grade.missing.label if grade.missing else ""),
        )
        for member_id, grade in grades_of(assignment).items()
    }


def _released_lines(assignment: Assignment) -> dict[int, _Line]:
    rows = assignment.released_grades.current().values_list(
        "member", "author", "grader", "final", "is_excused"
    )
    return {row[0]: _Line(*row[1:]) for row in rows}
