"""Lists of students that are about no one task. Their reminders are about whatever those students owe now."""

from collections.abc import Callable

from django.db import models
from django.utils.translation import gettext_lazy as _

from peerassess.assignments.models import Assignment
from peerassess.grades.computed import grades_of
from peerassess.insight.idling import idle_reviewers
from peerassess.insight.slipping import slipping_students


class StudentList(models.TextChoices):
    SLIPPING = "slipping", _("Students who are slipping")
    IDLING = "idling", _("Reviewers who do too little")
    NO_GRADE = "no-grade", _("No grade")


MEMBER_IDS: dict[StudentList, Callable[[Assignment], set[int]]] = {
    StudentList.SLIPPING: lambda each: {row.student.pk for row in slipping_students(each.course)},
    StudentList.IDLING: lambda each: {row.student.pk for row in idle_reviewers(each.course)},
    StudentList.NO_GRADE: lambda each: {pk for pk, grade in grades_of(each).items() if grade.final is None},
}
