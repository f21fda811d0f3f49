from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import register_converter
from rest_framework import serializers

from peerassess.api.fields import IdField, ModelShape, ReasonField, ScoreField, Shape
from peerassess.api.formats import Rows
from peerassess.api.operations import ASSIGNMENT, operation, route
from peerassess.assignments.models import Assignment
from peerassess.courses.access import INSTRUCTORS, STAFF
from peerassess.courses.models import Membership
from peerassess.grades import overrides
from peerassess.grades.access import access_student
from peerassess.grades.computed import grades_of
from peerassess.grades.grade import Grade, NoGradeReason
from peerassess.grades.models import AutoRelease, GradeComponent, Release
from peerassess.grades.ratings import rating_progress
from peerassess.grades.releasing import preview, releases
from peerassess.grades.releasing.auto_report import outcome_of
from peerassess.grades.releasing.held_back import held_students, named
from peerassess.grades.releasing.obstacles import ReleaseObstacle, doubts_about_run, open_periods
from peerassess.grades.releasing.open_matters import OpenMatter
from peerassess.rules import in_assignment


class PartConverter:
    regex = f"(?:{'|'.join(GradeComponent.values)})"
    to_python = GradeComponent
    to_url = str


class Points(serializers.DecimalField):
    def __init__(self, **options: Any) -> None:
        super().__init__(max_digits=7, decimal_places=2, **options)


class ExplanationSerializer(Shape):
    """A run's grade is the sum of the peers' mean and its corrections for graders, text and staff scale."""

    reviews = serializers.IntegerField()
    peers = Points()
    graders = Points()
    text = Points()
    scale = Points()


class AnswerGradeSerializer(Shape):
    question = IdField(source="question_id")
    weight = Points()
    value = ScoreField(allow_null=True)
    missing = serializers.ChoiceField(NoGradeReason.choices, allow_null=True)
    explanation = ExplanationSerializer(allow_null=True, help_text="None for a staff score.")


class OverrideSerializer(Shape):
    value = ScoreField()
    reason = ReasonField(help_text="The student reads it once the grade is released.")


class GradeSerializer(Shape):
    """Grades run from 0 to 10. Null is no grade, which is not 0, and `missing` says why."""

    member = IdField(source="member_id")
    author = ScoreField(allow_null=True)
    grader = ScoreField(allow_null=True)
    final = ScoreField(allow_null=True)
    points = Points(allow_null=True, help_text="The final grade on the gradebook's scale.")
    missing = serializers.ChoiceField(NoGradeReason.choices, allow_null=True)
    answers = AnswerGradeSerializer(many=True)
    late_penalty = serializers.IntegerField(help_text="In percent of the grade as author.")
    teammate_factor = Points(allow_null=True, help_text="Null where no teammates rate them.")
    team_grade = ScoreField(
        allow_null=True, help_text="Times the factor, up to 10, it is the grade as author."
    )
    grader_weight = serializers.IntegerField(help_text="In percent of the final grade.")
    accuracy = ScoreField(allow_null=True)
    helpfulness = ScoreField(allow_null=True, help_text="Null where it has no weight.")
    helpfulness_weight = serializers.IntegerField(help_text="In percent of the grade as reviewer.")
    reviews_rated = serializers.IntegerField(help_text="The others count as usual ones for helpfulness.")
    reviews_without_words = serializers.IntegerField(help_text="They count as 0 for helpfulness.")
    reviews_done = serializers.IntegerField()
    reviews_required = serializers.IntegerField()
    overrides = serializers.DictField(child=OverrideSerializer(), help_text="By part.")


class StudentFilter(Shape):
    member = IdField(required=False, help_text="One student in place of the class.")


class ReleaseFilter(StudentFilter):
    holds_back = serializers.BooleanField(
        default=False, help_text="Leave out the students who have something open. For the class only."
    )


class HeldStudentSerializer(Shape):
    member = IdField(source="student.pk")
    open = serializers.ListField(child=serializers.ChoiceField(OpenMatter.choices), source="matters")


class TeammateFactorSerializer(Shape):
    member = IdField(source="member_id")
    factor = Points(source="teammate_factor")


class PreviewSerializer(Shape):
    fingerprint = serializers.CharField(help_text="For `release_grades`.")
    can_release = serializers.BooleanField()
    changed = serializers.ListField(child=IdField(), help_text="Members who would see something new.")
    ungraded = serializers.ListField(child=IdField(), help_text="Members who have no final grade.")
    teammate_factors = TeammateFactorSerializer(many=True, help_text="Releasing approves them.")
    held_back = HeldStudentSerializer(many=True, help_text="Empty unless it `holds_back`.")
    serious_warnings = serializers.ListField(
        child=serializers.ChoiceField(ReleaseObstacle.choices),
        help_text="You may release in spite of them. An automatic release does not.",
    )
    ratings_close_at = serializers.DateTimeField(
        allow_null=True, help_text="Authors can rate the comments until then. Releasing ends that sooner."
    )


class NewReleaseSerializer(ReleaseFilter):
    fingerprint = serializers.CharField(max_length=64)


class ReleaseSerializer(ModelShape):
    held_back = serializers.ListField(child=IdField(), read_only=True)

    class Meta:
        model = Release
        fields = [
            "id",
            "member",
            "released_by",
            "state",
            "done",
            "total",
            "requested_at",
            "finished_at",
            "held_back",
        ]


class AutoReleaseSerializer(Shape):
    state = serializers.ChoiceField(
        AutoRelease.State.choices, allow_null=True, help_text="Null: its date has not come."
    )
    obstacles = serializers.ListField(child=serializers.ChoiceField(ReleaseObstacle.choices))
    ended_at = serializers.DateTimeField(allow_null=True)
    held_back = HeldStudentSerializer(many=True, help_text="By the last release, each with what is open now.")


@operation(in_assignment(STAFF), lists=GradeSerializer)
def list_grades(staff: Membership, assignment: Assignment) -> Rows:
    """Of everyone on the roster, as they stand now. Students see them only as they were last released."""
    return Rows(
        staff.course.members.students().order_by("pk"), lambda page: grades_of(assignment, page).values()
    )


@operation(in_assignment(STAFF), gives=GradeSerializer)
def get_grade(staff: Membership, assignment: Assignment, member_id: int) -> Grade:
    return grades_of(assignment, [access_student(staff, member_id)])[member_id]


@operation(in_assignment(INSTRUCTORS), takes=OverrideSerializer, gives=GradeSerializer)
def override_grade(
    instructor: Membership, assignment: Assignment, member_id: int, part: GradeComponent, data: dict[str, Any]
) -> Grade:
    """A team has one grade as authors, so overriding that does so for them all."""
    overrides.override_grade(instructor, assignment, access_student(instructor, member_id), part, **data)
    return get_grade.function(instructor, assignment, member_id)


@operation(in_assignment(INSTRUCTORS))
def remove_override(
    instructor: Membership, assignment: Assignment, member_id: int, part: GradeComponent
) -> None:
    overrides.remove_override(instructor, assignment, access_student(instructor, member_id), part)


@operation(in_assignment(INSTRUCTORS))
def excuse_student(instructor: Membership, assignment: Assignment, member_id: int) -> None:
    overrides.set_excused(instructor, assignment, access_student(instructor, member_id), True)


@operation(in_assignment(INSTRUCTORS))
def stop_excusing(instructor: Membership, assignment: Assignment, member_id: int) -> None:
    overrides.set_excused(instructor, assignment, access_student(instructor, member_id), False)


@operation(in_assignment(INSTRUCTORS), filters=ReleaseFilter, gives=PreviewSerializer)
def preview_release(
    instructor: Membership, assignment: Assignment, filters: dict[str, Any]
) -> dict[str, Any]:
    seen = preview.preview_release(assignment, _student(instructor, filters))
    if filters["holds_back"] and "member" not in filters:
        seen = preview.holding_back(assignment, seen)
    rating = rating_progress(assignment)
    return {
        "teammate_factors": [each.grade for each in seen.changes if each.grade.teammate_factor is not None],
        "held_back": named(seen.held_back, seen.held_back),
        "serious_warnings": open_periods(assignment) + doubts_about_run(assignment),
        "ratings_close_at": rating and rating.closes_at,
        "fingerprint": seen.fingerprint,
        "can_release": releases.can_release(assignment),
        "changed": sorted(change.grade.member_id for change in seen.changes),
        "ungraded": sorted(pk for pk, grade in seen.grades.items() if grade.final is None),
    }


@operation(in_assignment(STAFF), lists=ReleaseSerializer)
def list_releases(staff: Membership, assignment: Assignment) -> QuerySet[Release]:
    """Newest first."""
    return assignment.releases.order_by("-pk")


@operation(in_assignment(INSTRUCTORS), takes=NewReleaseSerializer, gives=ReleaseSerializer, status=201)
def release_grades(instructor: Membership, assignment: Assignment, data: dict[str, Any]) -> Release:
    """Show students the grades of that preview; it is a `conflict` if they have changed since.

    A large class is released by a worker: poll while it is `under-way`.
    """
    student, holds_back = _student(instructor, data), data["holds_back"]
    return releases.release_grades(
        instructor, assignment, data["fingerprint"], student, holds_back=holds_back
    )


@operation(in_assignment(STAFF), gives=AutoReleaseSerializer)
def get_auto_release(staff: Membership, assignment: Assignment) -> dict[str, Any]:
    """What has come of the assignment's `auto_release_at`, and who is still held back.

    To release those who are ready, use `preview_release` and `release_grades` with `holds_back`.
    """
    auto = outcome_of(assignment)
    return {
        "state": auto and auto.state,
        "obstacles": auto.obstacles if auto else [],
        "ended_at": auto and auto.ended_at,
        "held_back": held_students(assignment),
    }


@operation(in_assignment(STAFF), gives=ReleaseSerializer)
def get_release(staff: Membership, assignment: Assignment, release_id: int) -> Release:
    return get_object_or_404(assignment.releases, pk=release_id)


def _student(instructor: Membership, given: dict[str, Any]) -> Membership | None:
    return access_student(instructor, given["member"]) if "member" in given else None


register_converter(PartConverter, "grade_part")
GRADE = f"{ASSIGNMENT}grades/<int:member_id>/"
urlpatterns = [
    route(f"{ASSIGNMENT}grades/", get=list_grades),
    route(GRADE, get=get_grade),
    route(f"{GRADE}overrides/<grade_part:part>/", put=override_grade, delete=remove_override),
    route(f"{GRADE}excusal/", put=excuse_student, delete=stop_excusing),
    route(f"{ASSIGNMENT}releases/", get=list_releases, post=release_grades),
    route(f"{ASSIGNMENT}releases/automatic/", get=get_auto_release),
    route(f"{ASSIGNMENT}releases/preview/", get=preview_release),
    route(f"{ASSIGNMENT}releases/<int:release_id>/", get=get_release),
]
