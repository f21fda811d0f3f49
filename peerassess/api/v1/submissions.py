from typing import Any

from django.db.models import Prefetch, QuerySet, prefetch_related_objects
from rest_framework import serializers

from peerassess.api.fields import (
    AttachmentSerializer,
    IdField,
    PublicIdField,
    ScoreField,
    Shape,
    StaffMarkSerializer,
)
from peerassess.api.formats import Rows
from peerassess.api.operations import ASSIGNMENT, operation, route
from peerassess.assignments.items import staff_mark
from peerassess.assignments.models import Assignment, RubricItem
from peerassess.courses.access import STAFF
from peerassess.courses.models import Membership
from peerassess.groups.scoring import score_by_hand
from peerassess.reviews import staff_scores
from peerassess.reviews.models import StaffScore
from peerassess.rules import in_assignment
from peerassess.submissions.access import access_answer
from peerassess.submissions.models import Answer, Attachment, Submission


class SubmissionSerializer(Shape):
    id = PublicIdField(source="public_id")
    authors = serializers.SerializerMethodField(help_text="Members. Imported work may have none.")
    team = serializers.CharField(source="team.name", allow_null=True)
    label = serializers.CharField(help_text="Its id in the file that it was imported from.")  # type: ignore[assignment]
    handed_in_at = serializers.DateTimeField()
    final_at = serializers.DateTimeField(help_text="From then on it can be reviewed and scored.")

    def get_authors(self, submission: Submission) -> list[int]:
        return sorted(each.member_id for each in submission.authorships.all())


class StaffScoreSerializer(StaffMarkSerializer):
    marker = IdField(source="marker_id")
    origin = serializers.ChoiceField(StaffScore.Origin.choices)
    scored_at = serializers.DateTimeField()


class NewStaffScoreSerializer(StaffMarkSerializer):
    is_penalty = serializers.BooleanField(
        default=False, help_text="It decides this answer's grade, and moves no other grade or suggestion."
    )


class AnswerSerializer(Shape):
    id = IdField(source="answer.pk")
    submission = PublicIdField(source="answer.submission.public_id")
    question = IdField(source="answer.question_id")
    text = serializers.CharField(source="answer.text")
    attachments = AttachmentSerializer(source="answer.attachments", many=True)
    staff_scores = StaffScoreSerializer(source="answer.staff_scores", many=True)
    staff_score = ScoreField(allow_null=True, help_text="An instructor's, or else the assistants' mean.")


class AnswerFilters(Shape):
    question = IdField(required=False)
    submission = PublicIdField(source="submission__public_id", required=False)


@operation(in_assignment(STAFF), lists=SubmissionSerializer)
def list_submissions(staff: Membership, assignment: Assignment) -> QuerySet[Submission]:
    """Without the work of those who have dropped the course."""
    submissions = assignment.submissions.not_withdrawn().order_by("pk")
    return submissions.select_related("team").prefetch_related("authorships")


@operation(in_assignment(STAFF), filters=AnswerFilters, lists=AnswerSerializer)
def list_answers(staff: Membership, assignment: Assignment, filters: dict[str, Any]) -> Rows:
    answers = Answer.objects.filter(submission__in=assignment.submissions.not_withdrawn(), **filters)
    return Rows(answers.select_related("submission").order_by("pk"), _with_scores)


@operation(in_assignment(STAFF), gives=AnswerSerializer)
def get_answer(staff: Membership, assignment: Assignment, answer_id: int) -> dict[str, Any]:
    return _with_scores([access_answer(assignment, answer_id)])[0]


@operation(in_assignment(STAFF), takes=NewStaffScoreSerializer, gives=AnswerSerializer)
def score_answer(
    staff: Membership, assignment: Assignment, answer_id: int, data: dict[str, Any]
) -> dict[str, Any]:
    """It replaces your earlier score. Unless a penalty, it calibrates runs and informs suggestions."""
    answer = access_answer(assignment, answer_id)
    origin = StaffScore.Origin.PENALTY if data.pop("is_penalty") else StaffScore.Origin.HAND
    score_by_hand(staff, answer, staff_mark(answer.question, **data), origin=origin)
    return _with_scores([answer])[0]


@operation(in_assignment(STAFF))
def withdraw_score(staff: Membership, assignment: Assignment, answer_id: int) -> None:
    staff_scores.withdraw_score(staff, access_answer(assignment, answer_id))


def _with_scores(answers: list[Answer]) -> list[dict[str, Any]]:
    scores = StaffScore.objects.order_by("scored_at", "pk")
    files = Prefetch("attachments", Attachment.objects.defer("text"))
    prefetch_related_objects(answers, files, Prefetch("staff_scores", scores))
    ticked = [score for answer in answers for score in answer.staff_scores.all() if score.items]
    deleted = RubricItem.objects.filter(question__in={each.question_id for each in answers}, is_deleted=True)
    gone = set(deleted.values_list("pk", flat=True)) if ticked else set()
    for score in ticked:
        score.items = [pk for pk in score.items if pk not in gone]
    effective = staff_scores.effective_scores(scores.filter(answer__in=answers))
    return [{"answer": answer, "staff_score": effective.get(answer.pk)} for answer in answers]


ANSWER = f"{ASSIGNMENT}answers/<int:answer_id>/"
urlpatterns = [
    route(f"{ASSIGNMENT}submissions/", get=list_submissions),
    route(f"{ASSIGNMENT}answers/", get=list_answers),
    route(ANSWER, get=get_answer),
    route(f"{ANSWER}score/", put=score_answer, delete=withdraw_score),
]
