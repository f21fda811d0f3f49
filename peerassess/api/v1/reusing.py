from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from peerassess.api.fields import IdField, PublicIdField, Shape
from peerassess.api.operations import ASSIGNMENT, COURSE, QUESTION, operation, route
from peerassess.api.v1.assignments import AssignmentSerializer
from peerassess.api.v1.questions import CriterionSerializer, QuestionSerializer
from peerassess.assignments.access import access_question
from peerassess.assignments.models import Assignment, Question
from peerassess.courses.access import INSTRUCTORS
from peerassess.courses.models import Membership
from peerassess.rules import in_assignment, in_course
from peerassess.workflows import repeating, reusing_rubrics


class WeeksSerializer(Shape):
    weeks = serializers.IntegerField(min_value=1, max_value=repeating.MAX_WEEKS)


class WeeklyDraftsSerializer(Shape):
    drafts = AssignmentSerializer(source="*", many=True)


class ReusableRubricSerializer(Shape):
    question = IdField(source="pk", help_text="For `reuse_rubric`.")
    title = serializers.CharField(source="full_title")
    course = PublicIdField(source="assignment.course.public_id")
    assignment = PublicIdField(source="assignment.public_id")
    rubric = CriterionSerializer(source="criteria", many=True)
    items = serializers.ListField(child=serializers.CharField(), source="live_items")


class RubricSourceSerializer(Shape):
    question = IdField(help_text="One from `list_reusable_rubrics`.")


@operation(in_assignment(INSTRUCTORS), takes=WeeksSerializer, gives=WeeklyDraftsSerializer, status=201)
def repeat_weekly(instructor: Membership, assignment: Assignment, data: dict[str, Any]) -> list[Assignment]:
    """A draft for each of the next weeks, with every date at the same time on the course's clock.

    A first round and its revisions are repeated together. A week is left out if an assignment has its
    title already. If all are, it is a `conflict`.
    """
    return repeating.repeat_weekly(instructor, assignment, data["weeks"])


@operation(in_course(INSTRUCTORS), lists=ReusableRubricSerializer)
def list_reusable_rubrics(instructor: Membership) -> QuerySet[Question]:
    """From every course in which you are an instructor, newest first."""
    return reusing_rubrics.with_contents(reusing_rubrics.reusable_rubrics(instructor))


@operation(in_assignment(INSTRUCTORS), takes=RubricSourceSerializer, gives=QuestionSerializer)
def reuse_rubric(
    instructor: Membership, assignment: Assignment, question_id: int, data: dict[str, Any]
) -> Question:
    """Replace its criteria by a copy of another question's. Rubric items come along, if it has none."""
    question = access_question(assignment, question_id)
    source = reusing_rubrics.reusable_rubric(instructor, data["question"])
    return reusing_rubrics.reuse_rubric(instructor, question, source)


urlpatterns = [
    route(f"{ASSIGNMENT}repetitions/", post=repeat_weekly),
    route(f"{COURSE}rubrics/", get=list_reusable_rubrics),
    route(f"{QUESTION}rubric/", put=reuse_rubric),
]
