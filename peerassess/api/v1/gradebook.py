from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from rest_framework import serializers

from peerassess.api.fields import IdField, PublicIdField, Shape
from peerassess.api.formats import Rows
from peerassess.api.operations import COURSE, operation, route
from peerassess.api.v1.grades import Points
from peerassess.courses.access import STAFF
from peerassess.courses.models import Membership
from peerassess.grades.gradebook import ClassPoints, gradebook_assignments, records_of
from peerassess.refusals import Refused
from peerassess.rules import in_course


class SectionFilter(Shape):
    section = serializers.CharField(required=False, max_length=200, help_text="Its name.")


class GradebookFilter(SectionFilter):
    order = serializers.CharField(
        required=False,
        max_length=20,
        help_text="`name`, `total` or an assignment's id. With `-` in front, the highest come first.",
    )


class GradebookCellSerializer(Shape):
    assignment = PublicIdField(source="assignment.public_id")
    points = Points(source="grade.points", allow_null=True)
    is_excused = serializers.BooleanField(source="grade.is_excused")
    is_released = serializers.BooleanField()


class GradebookRowSerializer(Shape):
    """What is excused or has no grade is left out of both totals."""

    member = IdField(source="student.pk")
    entries = GradebookCellSerializer(many=True)
    points = serializers.DecimalField(max_digits=12, decimal_places=2)
    points_possible = serializers.DecimalField(max_digits=12, decimal_places=2)


class ColumnAverageSerializer(Shape):
    assignment = PublicIdField(source="assignment.public_id")
    points = Points(allow_null=True)
    students = serializers.IntegerField(help_text="Who have a grade.")


class AveragesSerializer(Shape):
    averages = ColumnAverageSerializer(many=True)
    average_share = serializers.FloatField(allow_null=True, help_text="Of the totals, from 0 to 1.")
    is_of_released_grades = serializers.BooleanField(help_text="It is for more than 500 students.")


@operation(in_course(STAFF), filters=GradebookFilter, lists=GradebookRowSerializer)
def list_gradebook(staff: Membership, filters: dict[str, Any]) -> Rows:
    """Points as they stand now. Whoever has no grade comes last, in either order."""
    points = ClassPoints(gradebook_assignments(staff.course), _students(staff, filters))
    order = filters.get("order", "name")
    if order.removeprefix("-") not in {"name", "total", *(each.public_id for each in points.assignments)}:
        message = _("The gradebook is ordered by “name”, “total” or the id of one of its assignments.")
        raise Refused(message)
    return Rows(points.ordered(order), lambda page: records_of(points.assignments, page))


@operation(in_course(STAFF), filters=SectionFilter, gives=AveragesSerializer)
def get_gradebook_averages(staff: Membership, filters: dict[str, Any]) -> ClassPoints:
    """They leave out who is excused or has no grade."""
    return ClassPoints(gradebook_assignments(staff.course), _students(staff, filters))


def _students(staff: Membership, filters: dict[str, Any]) -> QuerySet[Membership]:
    students = staff.course.members.students()
    return students.filter(section__name=filters["section"]) if "section" in filters else students


urlpatterns = [
    route(f"{COURSE}gradebook/", get=list_gradebook),
    route(f"{COURSE}gradebook/averages/", get=get_gradebook_averages),
]
