from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from rest_framework import serializers

from peerassess.api.fields import IdField, ModelShape, ReasonField, ScoreField, Shape, StaffMarkSerializer
from peerassess.api.operations import ASSIGNMENT, operation, route
from peerassess.assignments.items import staff_mark
from peerassess.assignments.models import Assignment
from peerassess.courses.access import INSTRUCTORS
from peerassess.courses.models import Membership
from peerassess.grades import appeals
from peerassess.grades.access import access_appeal
from peerassess.grades.models import Appeal, GradeComponent
from peerassess.rules import in_assignment


class AppealSerializer(ModelShape):
    question = IdField(source="answer.question_id", allow_null=True)
    outcome = serializers.SerializerMethodField(help_text="None while it is open.")

    class Meta:
        model = Appeal
        fields = [
            *("id", "member", "answer", "question", "reason", "raised_at"),
            *("outcome", "reply", "decided_by", "decided_at"),
        ]

    def get_outcome(self, appeal: Appeal) -> Appeal.Outcome | None:
        return Appeal.Outcome(appeal.outcome) if appeal.outcome else None


class NewGradeSerializer(Shape):
    part = serializers.ChoiceField(GradeComponent.choices)
    value = ScoreField()


class DecisionSerializer(Shape):
    """With a reply alone, the grade stands."""

    reply = ReasonField()
    mark = StaffMarkSerializer(required=False, help_text="A new score, for an appeal about an answer.")
    grade = NewGradeSerializer(required=False, help_text="A new grade, for any other appeal.")
    lifts_overrides = serializers.BooleanField(
        default=False, help_text="Remove the overrides that would keep the final grade as it is."
    )


@operation(in_assignment(INSTRUCTORS), lists=AppealSerializer)
def list_appeals(instructor: Membership, assignment: Assignment) -> QuerySet[Appeal]:
    return assignment.appeals.select_related("answer")


@operation(in_assignment(INSTRUCTORS), takes=DecisionSerializer, gives=AppealSerializer)
def decide_appeal(
    instructor: Membership, assignment: Assignment, appeal_id: int, data: dict[str, Any]
) -> Appeal:
    """The student sees the decision at once, and nothing else that has changed since the release."""
    appeal = access_appeal(assignment, appeal_id)
    mark, grade = data.pop("mark", None), data.pop("grade", None)
    if mark is None and grade is None:
        appeals.uphold_grade(instructor, appeal, data["reply"])
    elif appeal.answer and grade is None:
        appeals.rescore_on_appeal(instructor, appeal, staff_mark(appeal.answer.question, **mark), **data)
    elif not appeal.answer and mark is None:
        appeals.override_on_appeal(instructor, appeal, GradeComponent(grade["part"]), grade["value"], **data)
    else:
        raise serializers.ValidationError(_("An appeal about an answer takes a mark, and any other a grade."))
    return access_appeal(assignment, appeal_id)


urlpatterns = [
    route(f"{ASSIGNMENT}appeals/", get=list_appeals),
    route(f"{ASSIGNMENT}appeals/<int:appeal_id>/decide/", post=decide_appeal),
]
