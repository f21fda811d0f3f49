from typing import Any

from django.http import Http404
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from peerassess.api.fields import IdField, PublicIdField, ReasonField, Shape
from peerassess.api.formats import Rows
from peerassess.api.operations import ASSIGNMENT, MINE, operation, route
from peerassess.api.v1.grades import StudentFilter
from peerassess.assignments.models import Assignment
from peerassess.courses.access import INSTRUCTORS, STAFF, STUDENTS
from peerassess.courses.models import Membership
from peerassess.grades.access import access_student
from peerassess.grades.teammates import decisions, rating
from peerassess.grades.teammates.factors import TeammateFlag
from peerassess.grades.teammates.reports import team_reports
from peerassess.grades.teammates.teams import rated_teams
from peerassess.rules import in_assignment


class FactorField(serializers.DecimalField):
    def __init__(self, **options: Any) -> None:
        super().__init__(
            max_digits=3, decimal_places=2, min_value=0, max_value=decisions.MAX_FACTOR, **options
        )


class OwnTeammateRatingSerializer(Shape):
    member = IdField(source="member_id")
    name = serializers.CharField()
    is_self = serializers.BooleanField()
    value = serializers.ChoiceField(rating.Contribution.choices, allow_null=True)


class OwnAssessmentSerializer(Shape):
    ratings = OwnTeammateRatingSerializer(many=True, help_text="Everyone in your team, as you rated them.")
    note = serializers.CharField()
    saved_at = serializers.DateTimeField(allow_null=True)
    closes_at = serializers.DateTimeField(help_text="A release of your team's grade closes it sooner.")
    is_open = serializers.BooleanField()


class NewTeammateRatingSerializer(Shape):
    member = IdField()
    value = serializers.ChoiceField(rating.Contribution.choices)


class NewAssessmentSerializer(Shape):
    ratings = NewTeammateRatingSerializer(many=True, help_text="Everyone in your team, yourself included.")
    note = serializers.CharField(
        max_length=rating.MAX_NOTE_LENGTH,
        allow_blank=True,
        required=False,
        help_text="Only staff read it. Left out, the one that you sent before stays.",
    )

    def validate_ratings(self, listed: list[dict[str, int]]) -> dict[int, int]:
        ratings = {each["member"]: each["value"] for each in listed}
        if len(ratings) < len(listed):
            raise serializers.ValidationError(_("A teammate is listed twice."))
        return ratings


class RatingByTeammateSerializer(Shape):
    rater = IdField(source="rater.pk")
    value = serializers.ChoiceField(rating.Contribution.choices, allow_null=True)


class TeammateSerializer(Shape):
    member = IdField(source="member.pk")
    is_excused = serializers.BooleanField(help_text="Then no rating by or of them counts.")
    has_dropped = serializers.BooleanField(help_text="After their release, so the ratings still count.")
    has_rated = serializers.BooleanField()
    received = RatingByTeammateSerializer(many=True)
    computed = FactorField(allow_null=True, help_text="What the ratings give, within the cap.")
    factor = FactorField(allow_null=True)
    is_changed = serializers.BooleanField(help_text="By an instructor, for the `reason`.")
    reason = serializers.CharField()
    flags = serializers.ListField(child=serializers.ChoiceField(TeammateFlag.choices))


class TeamNoteSerializer(Shape):
    writer = IdField(source="writer.pk")
    text = serializers.CharField()


class RatedTeamSerializer(Shape):
    submission = PublicIdField(source="team.work.public_id")
    name = serializers.CharField(source="team.work.team", allow_null=True)
    closes_at = serializers.DateTimeField(source="team.closes_at")
    is_open = serializers.BooleanField(source="team.is_open")
    is_split = serializers.BooleanField(source="team.is_split")
    awaits_approval = serializers.BooleanField(source="team.awaits_approval")
    fingerprint = serializers.CharField(help_text="For `approve_teammate_factors`, with one of its members.")
    members = TeammateSerializer(many=True)
    notes = TeamNoteSerializer(many=True)


class FactorApprovalSerializer(Shape):
    fingerprint = serializers.CharField(help_text="For `approve_teammate_factors`.")
    unapproved = serializers.IntegerField(help_text="How many teams await approval.")


class NewFactorApprovalSerializer(StudentFilter):
    member = IdField(required=False, help_text="This student's team in place of the class.")
    fingerprint = serializers.CharField(max_length=64)


class NewFactorSerializer(Shape):
    value = FactorField()
    reason = ReasonField(help_text="For staff and the log.")


@operation(in_assignment(STUDENTS), gives=OwnAssessmentSerializer)
def get_teammate_ratings(student: Membership, assignment: Assignment) -> rating.OwnAssessment:
    """Those that you gave. Not found until your team has handed in, nor in a team of one."""
    if not (own := rating.own_assessment(student, assignment)):
        raise Http404
    return own


@operation(in_assignment(STUDENTS), takes=NewAssessmentSerializer, gives=OwnAssessmentSerializer)
def rate_teammates(student: Membership, assignment: Assignment, data: dict[str, Any]) -> rating.OwnAssessment:
    """No student sees your ratings. In a team of two or three, a teammate's own factor can give one away."""
    rating.rate_teammates(student, assignment, **data)
    return get_teammate_ratings.function(student, assignment)


@operation(in_assignment(STAFF), lists=RatedTeamSerializer)
def list_rated_teams(staff: Membership, assignment: Assignment) -> Rows:
    """Every team of two or more that has handed in, with its ratings, notes, flags and factors."""
    return Rows(rated_teams([assignment]), team_reports)


@operation(in_assignment(INSTRUCTORS), gives=FactorApprovalSerializer)
def get_teammate_approval(instructor: Membership, assignment: Assignment) -> dict[str, Any]:
    teams = rated_teams([assignment])
    unapproved = sum(team.awaits_approval for team in teams)
    return {"fingerprint": decisions.fingerprint_of(teams), "unapproved": unapproved}


@operation(in_assignment(INSTRUCTORS), takes=NewFactorApprovalSerializer)
def approve_teammate_factors(instructor: Membership, assignment: Assignment, data: dict[str, Any]) -> None:
    """So that a release which holds students back lets them through. `release_grades` approves them too.

    It is a `conflict` if they have changed since the fingerprint was taken.
    """
    student = access_student(instructor, data["member"]) if "member" in data else None
    decisions.approve_factors(instructor, assignment, data["fingerprint"], student)


@operation(in_assignment(INSTRUCTORS), takes=NewFactorSerializer)
def change_teammate_factor(
    instructor: Membership, assignment: Assignment, member_id: int, data: dict[str, Any]
) -> None:
    """It may lie beyond the cap, and moves no teammate's."""
    decisions.change_factor(instructor, assignment, access_student(instructor, member_id), **data)


@operation(in_assignment(INSTRUCTORS))
def restore_teammate_factor(instructor: Membership, assignment: Assignment, member_id: int) -> None:
    """To the one that the ratings give."""
    decisions.restore_factor(instructor, assignment, access_student(instructor, member_id))


TEAMMATES = f"{ASSIGNMENT}teammates/"
urlpatterns = [
    route(f"{MINE}teammates/", get=get_teammate_ratings, put=rate_teammates),
    route(TEAMMATES, get=list_rated_teams),
    route(f"{TEAMMATES}approval/", get=get_teammate_approval, put=approve_teammate_factors),
    route(f"{TEAMMATES}<int:member_id>/factor/", put=change_teammate_factor, delete=restore_teammate_factor),
]
