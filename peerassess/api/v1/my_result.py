from typing import Any

from django.db import transaction
from django.http import Http404
from rest_framework import serializers

from peerassess.api.anchors import ReceivedCommentSerializer
from peerassess.api.fields import (
    IdField,
    MarkSerializer,
    PublicIdField,
    QuestionMarkSerializer,
    ReasonField,
    ScoreField,
    Shape,
)
from peerassess.api.operations import MINE, operation, route
from peerassess.api.v1.grades import GradeSerializer
from peerassess.assignments.models import Assignment
from peerassess.courses.access import STUDENTS
from peerassess.courses.models import Membership
from peerassess.grades import appeals, ratings
from peerassess.grades.access import access_readable_review
from peerassess.grades.credit import credit_of
from peerassess.grades.models import Appeal
from peerassess.grades.reading import Readable, readable_by
from peerassess.grades.releasing.results import ReleasedResult, result_for
from peerassess.grades.work_with_feedback import work_with_feedback
from peerassess.reviews import feedback
from peerassess.rules import in_assignment
from peerassess.runs.models import AccuracyReason


class ReceivedItemSerializer(Shape):
    text = serializers.CharField()
    points = serializers.DecimalField(max_digits=6, decimal_places=2)


class TallySerializer(Shape):
    """The rubric items that applied, in the question's own points. `earned` stays from 0 to `out_of`."""

    start = serializers.DecimalField(max_digits=6, decimal_places=2)
    items = ReceivedItemSerializer(source="ticked", many=True)
    earned = serializers.DecimalField(max_digits=6, decimal_places=2)
    out_of = serializers.DecimalField(max_digits=6, decimal_places=2)


class StaffCommentSerializer(Shape):
    tally = TallySerializer(allow_null=True)
    levels = serializers.ListField(child=IdField())
    comment = serializers.CharField()


class AnswerFeedbackSerializer(Shape):
    question = IdField(source="question.pk")
    staff = StaffCommentSerializer(source="staff_feedback", many=True)
    staff_comments = ReceivedCommentSerializer(many=True, help_text="On passages.")
    self_assessment = MarkSerializer(allow_null=True)


class ReceivedMarkSerializer(QuestionMarkSerializer):
    value = ScoreField(allow_null=True, help_text="Null until the release, and where nobody scores.")
    comments = ReceivedCommentSerializer(many=True)


class ReceivedReviewSerializer(Shape):
    id = PublicIdField(source="public_id")
    marks = ReceivedMarkSerializer(many=True)
    helpfulness = serializers.ChoiceField(feedback.Helpfulness.choices, allow_null=True)
    reply = serializers.CharField(help_text="Yours.")
    is_reply_removed = serializers.BooleanField(help_text="By staff.")
    is_flagged = serializers.BooleanField(source="flagged")


class OwnAppealSerializer(Shape):
    question = IdField(source="question.pk", allow_null=True)
    reason = serializers.CharField(help_text="Empty for a teammate's.")
    raised_at = serializers.DateTimeField()
    outcome = serializers.ChoiceField(Appeal.Outcome.choices, allow_null=True)
    reply = serializers.CharField()


class GivenScoreSerializer(Shape):
    review = PublicIdField(source="review_id")
    question = IdField(source="question.pk")
    given = ScoreField()
    final = ScoreField(
        allow_null=True, help_text="As released to its authors, if there is one to compare with."
    )


class ResultSerializer(Shape):
    grade = GradeSerializer(allow_null=True, help_text="Null until it is released. Credit needs no release.")
    feedback = AnswerFeedbackSerializer(source="answers", many=True)
    reviews = ReceivedReviewSerializer(many=True)
    rate_by = serializers.DateTimeField(allow_null=True, help_text="Until then, your ratings count.")
    accuracy_reason = serializers.ChoiceField(AccuracyReason.choices, allow_null=True)
    given_scores = GivenScoreSerializer(many=True)
    appeal_by = serializers.DateTimeField(allow_null=True)
    appeals = OwnAppealSerializer(many=True)


class RatingSerializer(Shape):
    helpfulness = serializers.ChoiceField(feedback.Helpfulness.choices)
    reply = serializers.CharField(
        max_length=ratings.MAX_REPLY_LENGTH,
        allow_blank=True,
        required=False,
        help_text="For the reviewer, who reads it with your name hidden. Left out, your earlier one stays.",
    )


class ComplaintSerializer(Shape):
    reason = ReasonField()


class NewAppealSerializer(ComplaintSerializer):
    question = IdField(
        default=None, allow_null=True, help_text="None: it is about something else, such as a penalty."
    )


@operation(in_assignment(STUDENTS), gives=ResultSerializer)
def get_result(student: Membership, assignment: Assignment) -> ReleasedResult | dict[str, Any]:
    """As it was released. Until then it is not found, or has feedback and no grade.

    That is so where helpfulness counts, once reviewing is over: you get the comments, with no score or level.
    In a round without grades you get all that has come, once your own reviews are done.
    """
    if not assignment.is_feedback_only and (result := result_for(assignment, student)):
        return result
    work, credit = work_with_feedback(student, assignment), credit_of(student, assignment)
    # Reviews earn credit even for someone who handed in nothing.
    if not (work or (credit and readable_by(student, assignment) == Readable.FEEDBACK)):
        raise Http404
    rate_by = ratings.rating_deadline(student, assignment)
    return {
        "grade": credit,
        "answers": work.answers if work else [],
        "reviews": work.reviews if work else [],
        "rate_by": rate_by,
        "given_scores": [],
        "appeals": [],
    }


@operation(in_assignment(STUDENTS), takes=RatingSerializer)
def rate_review(student: Membership, assignment: Assignment, review_id: str, data: dict[str, Any]) -> None:
    """Once you could have seen a score, a rating no longer enters the reviewer's grade."""
    review = access_readable_review(student, assignment, review_id)
    with transaction.atomic():
        ratings.rate_review(student, review, data["helpfulness"])
        if "reply" in data:
            ratings.reply_to_review(student, review, data["reply"])


@operation(in_assignment(STUDENTS), takes=ComplaintSerializer)
def flag_review(student: Membership, assignment: Assignment, review_id: str, data: dict[str, Any]) -> None:
    """Ask staff to look at a review of your work. Its writer is not told."""
    feedback.flag_review(student, access_readable_review(student, assignment, review_id), **data)


@operation(in_assignment(STUDENTS), takes=NewAppealSerializer, gives=ResultSerializer, status=201)
def raise_appeal(student: Membership, assignment: Assignment, data: dict[str, Any]) -> ReleasedResult | None:
    appeals.raise_appeal(student, assignment, data["question"], data["reason"])
    return result_for(assignment, student)


urlpatterns = [
    route(f"{MINE}result/", get=get_result),
    route(f"{MINE}result/reviews/<slug:review_id>/rating/", put=rate_review),
    route(f"{MINE}result/reviews/<slug:review_id>/flag/", post=flag_review),
    route(f"{MINE}result/appeals/", post=raise_appeal),
]
