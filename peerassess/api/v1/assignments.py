from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

import clustering
import grading
from peerassess.api.fields import IdField, ModelShape, PublicIdField, ReasonField, Shape
from peerassess.api.operations import ASSIGNMENT, COURSE, operation, route
from peerassess.assignments.deadlines import Deadlines, Phase, deadlines_for
from peerassess.assignments.models import Assignment, Extension
from peerassess.assignments.timeline import class_timeline
from peerassess.courses.access import INSTRUCTORS, MEMBERS, STAFF
from peerassess.courses.models import Membership
from peerassess.grades.access import access_student
from peerassess.rules import in_assignment, in_course
from peerassess.runs.encoders import encoder_names
from peerassess.submissions.visibility import visible_assignments
from peerassess.workflows import deleting, setup, timing
from peerassess.workflows.date_changes import DATE_SETTINGS, ChangeOfDates, DateEffect, effects_of
from peerassess.workflows.purposes import PURPOSES, start_assignment


class AssignmentSerializer(ModelShape):
    id = PublicIdField(source="public_id", read_only=True)
    course = PublicIdField(source="course.public_id", read_only=True)
    revises = PublicIdField(
        source="revises.public_id", read_only=True, allow_null=True, help_text="See `add_revision`."
    )
    phase = serializers.SerializerMethodField(help_text="The class's. A student's own is in `get_standing`.")
    method = serializers.ChoiceField(list(grading.METHODS), required=False)
    encoder = serializers.ChoiceField(
        encoder_names(), required=False, allow_blank=True, help_text="Blank: the best one installed."
    )
    algorithm = serializers.ChoiceField(list(clustering.ALGORITHMS), required=False, allow_blank=True)

    class Meta:
        model = Assignment
        fields = [
            *("id", "course", "title", "instructions", "phase", "mode", "in_teams", "points"),
            *("gives_credit", "revises", "same_reviewers"),
            *("published_at", "opens_at", "submit_by", "review_by", "released_at"),
            *("grace_minutes", "late_until", "late_penalty", "appeal_days"),
            *("reviews_required", "grader_weight", "allocation", "sections", "lease_hours"),
            *("practice", "self_assessment", "method", "use_text", "encoder", "algorithm"),
            *("min_comment_words", "asks_criterion_comments", "helpfulness_weight", "rating_days"),
            *("rates_teammates", "teammate_cap", "teammate_days", "auto_release_at"),
        ]
        read_only_fields = ["published_at", "released_at"]

    def get_phase(self, assignment: Assignment) -> Phase:
        return class_timeline(assignment).phase


class NewAssignmentSerializer(AssignmentSerializer):
    purpose = serializers.ChoiceField(
        list(PURPOSES),
        required=False,
        write_only=True,
        help_text="It decides the settings that you leave out, and adds a question with a rubric. An `essay` "
        "also gets its revision.",
    )

    class Meta(AssignmentSerializer.Meta):
        fields = [*AssignmentSerializer.Meta.fields, "purpose"]


class DeadlinesSerializer(Shape):
    """The dates that hold for one student."""

    submit_by = serializers.DateTimeField()
    closes_at = serializers.DateTimeField(help_text="With the grace period. Work can change until then.")
    cut_off = serializers.DateTimeField(help_text="The last moment for a first hand-in.")
    review_by = serializers.DateTimeField(allow_null=True)
    waives_penalty = serializers.BooleanField()


class ExtensionSerializer(ModelShape):
    member = IdField(source="member_id", allow_null=True)
    team = serializers.CharField(source="team.name", allow_null=True)

    class Meta:
        model = Extension
        fields = ["member", "team", *timing.TERMS]


class ExtraTimeSerializer(Shape):
    """Days count from the class's deadlines, and keep their hour on the course's clock."""

    hand_in_days = serializers.IntegerField(min_value=0, max_value=timing.MAX_EXTENSION_DAYS, default=0)
    review_days = serializers.IntegerField(min_value=0, max_value=timing.MAX_EXTENSION_DAYS, default=0)
    waives_penalty = serializers.BooleanField(default=False)
    reason = ReasonField(default="")


class NewDatesSerializer(ModelShape):
    class Meta:
        model = Assignment
        fields = sorted(DATE_SETTINGS)
        extra_kwargs = {name: {"required": False} for name in fields}


class AffectedSerializer(Shape):
    effect = serializers.ChoiceField(DateEffect.choices)
    members = serializers.ListField(child=IdField(), source="member_ids")


class DateEffectsSerializer(Shape):
    groups = AffectedSerializer(many=True)


@operation(in_course(MEMBERS), lists=AssignmentSerializer)
def list_assignments(member: Membership) -> QuerySet[Assignment]:
    return visible_assignments(member).select_related("revises")


@operation(in_course(INSTRUCTORS), takes=NewAssignmentSerializer, gives=AssignmentSerializer, status=201)
def create_assignment(instructor: Membership, data: dict[str, Any]) -> Assignment:
    """It is a draft until it has a question and is published."""
    if purpose := data.pop("purpose", None):
        return start_assignment(instructor, PURPOSES[purpose], **data)
    return setup.create_assignment(instructor, **data)


@operation(in_assignment(MEMBERS), gives=AssignmentSerializer)
def get_assignment(member: Membership, assignment: Assignment) -> Assignment:
    return assignment


@operation(in_assignment(INSTRUCTORS), takes=AssignmentSerializer, gives=AssignmentSerializer)
def change_assignment(instructor: Membership, assignment: Assignment, data: dict[str, Any]) -> Assignment:
    """Phases follow from the dates, so moving `submit_by` or `review_by` to now ends one.

    Extensions move with the deadlines. `preview_dates` tells beforehand whom a change affects.
    """
    return timing.change_assignment(instructor, assignment, **data)


@operation(in_assignment(INSTRUCTORS), takes=NewDatesSerializer, gives=DateEffectsSerializer)
def preview_dates(instructor: Membership, assignment: Assignment, data: dict[str, Any]) -> ChangeOfDates:
    """Whom `change_assignment` with these settings would affect, and how. Nothing is changed."""
    return effects_of(assignment, lambda: timing.change_assignment(instructor, assignment, **data))


@operation(in_assignment(INSTRUCTORS))
def delete_assignment(instructor: Membership, assignment: Assignment) -> None:
    deleting.delete_assignment(instructor, assignment)


@operation(in_assignment(INSTRUCTORS))
def publish_assignment(instructor: Membership, assignment: Assignment) -> None:
    """Students see it from `opens_at` on."""
    setup.publish(instructor, assignment)


@operation(in_assignment(INSTRUCTORS))
def unpublish_assignment(instructor: Membership, assignment: Assignment) -> None:
    setup.unpublish(instructor, assignment)


@operation(in_assignment(STAFF), lists=ExtensionSerializer)
def list_extensions(staff: Membership, assignment: Assignment) -> QuerySet[Extension]:
    return assignment.extensions.select_related("team").order_by("pk")


@operation(in_assignment(INSTRUCTORS), takes=ExtraTimeSerializer, gives=DeadlinesSerializer)
def give_extension(
    instructor: Membership, assignment: Assignment, member_id: int, data: dict[str, Any]
) -> Deadlines:
    """Where teams hand in together, one member's extension is the whole team's."""
    student = access_student(instructor, member_id)
    timing.extend_by_days(instructor, assignment, student, **data)
    return deadlines_for(assignment, student)


@operation(in_assignment(INSTRUCTORS), takes=ExtraTimeSerializer, gives=DateEffectsSerializer)
def preview_extension(
    instructor: Membership, assignment: Assignment, member_id: int, data: dict[str, Any]
) -> ChangeOfDates:
    """Whom `give_extension` would affect, and how. Nothing is changed."""
    student = access_student(instructor, member_id)
    return effects_of(assignment, lambda: timing.extend_by_days(instructor, assignment, student, **data))


@operation(in_assignment(INSTRUCTORS))
def end_extension(instructor: Membership, assignment: Assignment, member_id: int) -> None:
    timing.extend_by_days(instructor, assignment, access_student(instructor, member_id))


urlpatterns = [
    route(f"{COURSE}assignments/", get=list_assignments, post=create_assignment),
    route(ASSIGNMENT, get=get_assignment, patch=change_assignment, delete=delete_assignment),
    route(f"{ASSIGNMENT}publication/", put=publish_assignment, delete=unpublish_assignment),
    route(f"{ASSIGNMENT}extensions/", get=list_extensions),
    route(f"{ASSIGNMENT}extensions/<int:member_id>/", put=give_extension, delete=end_extension),
    route(f"{ASSIGNMENT}extensions/<int:member_id>/preview/", post=preview_extension),
    route(f"{ASSIGNMENT}dates/preview/", post=preview_dates),
]
