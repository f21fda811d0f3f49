"""The roster's grades, laid out for export."""

from collections.abc import Callable
from decimal import Decimal
from statistics import mode
from typing import NamedTuple, Self

from django.utils.translation import gettext as _

from peerassess.assignments.marks import to_hundredths
from peerassess.assignments.models import Assignment
from peerassess.courses.models import Course
from peerassess.fields import MAX_SCORE
from peerassess.grades.computed import grades_of
from peerassess.grades.grade import Grade
from peerassess.grades.gradebook import gradebook_assignments
from peerassess.grades.releasing.pinned import PinnedGrade
from peerassess.grades.releasing.pinning import pinned_result
from peerassess.lms.formats import PersonInFile
from peerassess.lms.formats.gradebooks import EXCUSED, Gradebook, GradebookItem, Mark
from peerassess.lms.transfers.item_columns import ItemColumns
from peerassess.lms.transfers.members import person_of
from peerassess.refusals import Refused
from peerassess.tables import Cell

PERSON_HEADER = [*PersonInFile._fields, "team"]
GRADE_HEADER = [
    "author_grade",
    "grader_grade",
    "final_grade",
    "points",
    "points_possible",
    "status",
    "reason",
]


class _ExportedGrade(NamedTuple):
    possible: Decimal
    author: Decimal | None = None
    grader: Decimal | None = None
    final: Decimal | None = None
    points: Decimal | None = None
    is_excused: bool = False
    reason: str = ""  # for having no grade
    teammate_factor: Decimal | None = None

    @classmethod
    def of(cls, grade: Grade | PinnedGrade) -> Self:
        reason = str(grade.missing.label) if grade.missing else ""
        return cls(
            grade.points_possible,
            grade.author,
            grade.grader,
            grade.final,
            grade.points,
            grade.is_excused,
            reason,
            grade.teammate_factor,
        )

    def mark(self, possible: Decimal) -> Mark:
        if self.is_excused:
            return EXCUSED
        if possible == self.possible:
            return self.points
        return None if self.final is None else to_hundredths(self.final * possible / MAX_SCORE)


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
        self.only, self.is_released = assignment, released
        self.assignments = [assignment] if assignment else gradebook_assignments(course)
        self.students = list(
            course.members.students().select_related("section", "team").order_by("name", "pk")
        )
        if not self.assignments or not self.students:
            raise Refused(_("There are no grades to export until the course has students and an assignment."))
        self.lines: dict[int, list[_ExportedGrade]] = {student.pk: [] for student in self.students}
        self.items: list[GradebookItem] = []
        for done, each in enumerate(self.assignments, 1):
            lines = _released_lines(each) if released and not each.is_feedback_only else _current_lines(each)
            # A column has one maximum, though a student who was released later may have been given another.
            possible = mode([line.possible for line in lines.values()] or [each.points])
            self.items.append(GradebookItem(each.title, possible))
            absent = _ExportedGrade(possible, reason=_("Not released") if released else "")
            for member_id, row in self.lines.items():
                row.append(lines.get(member_id, absent))
            on_progress(done / (len(self.assignments) + 1))

    def gradebook(self) -> Gradebook:
        return Gradebook(
            self.items, [(person_of(student), self._marks(student.pk)) for student in self.students]
        )

    def plain(self) -> tuple[list[str], list[list[Cell]]]:
        if self.only:
            header = GRADE_HEADER
        else:
            header = [f"{title} (/{possible.normalize():f})" for title, possible in self.items]
            header += ["total", "total_possible"]
        rows: list[list[Cell]] = [
            [*person_of(student), str(student.team or ""), *self._cells(student.pk)]
            for student in self.students
        ]
        if self.only and self.only.has_teammate_ratings:
            header = [*header, "teammate_factor"]
            for student, row in zip(self.students, rows, strict=True):
                row.append(self.lines[student.pk][0].teammate_factor)
        if self.only:
            columns = ItemColumns(self.only, released=self.is_released)
            header = header + columns.header
            for student, row in zip(self.students, rows, strict=True):
                row += columns.cells(student.pk)
        return PERSON_HEADER + header, rows

    def _marks(self, member_id: int) -> list[Mark]:
        return [
            line.mark(possible)
            for line, (_title, possible) in zip(self.lines[member_id], self.items, strict=True)
        ]

    def _cells(self, member_id: int) -> list[Cell]:
        if self.only is None:
            # As on the page, what is excused or has no grade counts neither for nor against them.
            marks = self._marks(member_id)
            graded = [
                (mark, item.points)
                for mark, item in zip(marks, self.items, strict=True)
                if isinstance(mark, Decimal)
            ]
            totals = [sum(each) for each in zip(*graded, strict=True)] or [None, None]
            return [*marks, *totals]
        line = self.lines[member_id][0]
        points = None if line.is_excused else line.mark(line.possible)
        status = EXCUSED if line.is_excused else "no grade" if points is None else "graded"
        reason = line.reason if status == "no grade" else ""
        return [line.author, line.grader, line.final, points, line.possible, status, reason]


def _current_lines(assignment: Assignment) -> dict[int, _ExportedGrade]:
    return {member_id: _ExportedGrade.of(grade) for member_id, grade in grades_of(assignment).items()}


def _released_lines(assignment: Assignment) -> dict[int, _ExportedGrade]:
    pins = assignment.released_grades.current().order_by("pk")
    return {each.member_id: _ExportedGrade.of(pinned_result(each).grade) for each in pins.iterator()}
