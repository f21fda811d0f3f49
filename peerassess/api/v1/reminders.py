from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from peerassess.api.fields import IdField, Shape
from peerassess.api.operations import ASSIGNMENT, COURSE, operation, route
from peerassess.assignments.models import Assignment
from peerassess.courses.access import INSTRUCTORS, STAFF
from peerassess.courses.models import Membership
from peerassess.rules import in_assignment, in_course
from peerassess.workflows.behind import FINDERS, OwedTask, behind_in, not_joined
from peerassess.workflows.reminding import PlannedReminder, ReminderOutcome, plan_reminders, remind

MAX_LISTED = 10_000


class TaskFilter(Shape):
    task = serializers.ChoiceField(
        [(each.value, each.label) for each in FINDERS], default=OwedTask.HAND_IN.value
    )


class RecipientsSerializer(Shape):
    members = serializers.ListField(
        child=IdField(),
        max_length=MAX_LISTED,
        required=False,
        help_text="Only these, of those who are behind.",
    )


class NewReminderSerializer(RecipientsSerializer):
    task = serializers.ChoiceField([(each.value, each.label) for each in FINDERS])


class ReminderSerializer(Shape):
    member = IdField(source="student.pk")
    due = serializers.DateTimeField(allow_null=True)
    outcome = serializers.ChoiceField(ReminderOutcome.choices)


class RemindersSerializer(Shape):
    students = ReminderSerializer(source="*", many=True)


@operation(in_assignment(STAFF), filters=TaskFilter, lists=ReminderSerializer)
def list_students_behind(
    staff: Membership, assignment: Assignment, filters: dict[str, Any]
) -> list[PlannedReminder]:
    """Those who have yet to do the task and still can, each with what `remind_students` would do."""
    return plan_reminders(staff.course, behind_in(assignment, OwedTask(filters["task"])))


@operation(in_assignment(STAFF), takes=NewReminderSerializer, gives=RemindersSerializer)
def remind_students(staff: Membership, assignment: Assignment, data: dict[str, Any]) -> list[PlannedReminder]:
    """Nobody gets two reminders about one thing within 24 hours. It is refused without a mail server."""
    return remind(staff, behind_in(assignment, OwedTask(data["task"]), _among(staff, data)))


@operation(in_course(INSTRUCTORS), lists=ReminderSerializer)
def list_students_not_joined(instructor: Membership) -> list[PlannedReminder]:
    """Each with what `remind_to_join` would do."""
    return plan_reminders(instructor.course, not_joined(instructor.course))


@operation(in_course(INSTRUCTORS), takes=RecipientsSerializer, gives=RemindersSerializer)
def remind_to_join(instructor: Membership, data: dict[str, Any]) -> list[PlannedReminder]:
    """Each gets a personal link, unless one was mailed within 24 hours. It needs a mail server."""
    return remind(instructor, not_joined(instructor.course, _among(instructor, data)))


def _among(staff: Membership, data: dict[str, Any]) -> QuerySet[Membership] | None:
    return staff.course.members.students().filter(pk__in=data["members"]) if "members" in data else None


urlpatterns = [
    route(f"{ASSIGNMENT}reminders/", get=list_students_behind, post=remind_students),
    route(f"{COURSE}reminders/", get=list_students_not_joined, post=remind_to_join),
]
