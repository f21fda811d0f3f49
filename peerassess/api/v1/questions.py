from typing import Any

from django.db.models import prefetch_related_objects
from rest_framework import serializers

from peerassess.api.fields import ModelShape, Shape
from peerassess.api.formats import Rows
from peerassess.api.operations import ASSIGNMENT, QUESTION, operation, route
from peerassess.assignments.access import access_question
from peerassess.assignments.models import Assignment, Criterion, FileKind, Level, Question, usual_kinds
from peerassess.assignments.rubrics import CriterionSpec, LevelSpec
from peerassess.assignments.timeline import last_timeline
from peerassess.courses.access import INSTRUCTORS, MEMBERS
from peerassess.courses.models import Membership
from peerassess.reviews.asked_comments import MAX_PROMPTS
from peerassess.rules import in_assignment
from peerassess.workflows import deleting_questions, questions


class LevelSerializer(ModelShape):
    class Meta:
        model = Level
        fields = ["id", "title", "description", "points"]

    def validate(self, attrs: dict[str, Any]) -> LevelSpec:
        return LevelSpec(**attrs)


class CriterionSerializer(ModelShape):
    levels = LevelSerializer(many=True)

    class Meta:
        model = Criterion
        fields = ["id", "title", "weight", "levels"]

    def validate(self, attrs: dict[str, Any]) -> CriterionSpec:
        return CriterionSpec(**attrs)


class PromptsField(serializers.ListField):
    child = serializers.CharField()

    def to_representation(self, data: Any) -> list[str]:
        return [each.text for each in data.all()]


class QuestionSerializer(ModelShape):
    """Prompt and reference are Markdown. Students get an empty reference while anyone can hand in.

    An address `upload:<id>` in them names a picture or file: see `download_question_file`.
    """

    rubric = CriterionSerializer(
        source="criteria",
        many=True,
        required=False,
        help_text="Without criteria, it takes a plain score. Once in use, only its wording can change.",
    )
    accepts = serializers.ListField(
        child=serializers.ChoiceField(FileKind.values),
        required=False,
        max_length=len(FileKind),
        help_text="The kinds of file to attach. `takes_attachments` alone means documents and pictures.",
    )
    comment_prompts = PromptsField(
        required=False,
        max_length=MAX_PROMPTS,
        help_text="What reviewers must write about. One that has been answered can only be reworded.",
    )

    class Meta:
        model = Question
        fields = [
            *("id", "title", "prompt", "reference", "weight", "word_limit"),
            *("takes_attachments", "accepts", "rubric", "comment_prompts", "frozen_at"),
            *("points", "items_start"),
        ]
        read_only_fields = ["points", "items_start", "frozen_at"]


class QuestionDeletionFilters(Shape):
    with_answers = serializers.BooleanField(
        default=False,
        help_text="Delete its imported answers too, and their scores. Without it, they are counted.",
    )


@operation(in_assignment(MEMBERS), lists=QuestionSerializer)
def list_questions(member: Membership, assignment: Assignment) -> Rows:
    return Rows(assignment.questions.all(), lambda page: _as_seen_by(member, assignment, page))


@operation(in_assignment(INSTRUCTORS), takes=QuestionSerializer, gives=QuestionSerializer, status=201)
def add_question(instructor: Membership, assignment: Assignment, data: dict[str, Any]) -> Question:
    _settle_accepts(data, [])
    return questions.add_question(instructor, assignment, data.pop("criteria", ()), **data)


@operation(in_assignment(MEMBERS), gives=QuestionSerializer)
def get_question(member: Membership, assignment: Assignment, question_id: int) -> Question:
    return _as_seen_by(member, assignment, [access_question(assignment, question_id)])[0]


@operation(in_assignment(INSTRUCTORS), takes=QuestionSerializer, gives=QuestionSerializer)
def change_question(
    instructor: Membership, assignment: Assignment, question_id: int, data: dict[str, Any]
) -> Question:
    question = access_question(assignment, question_id)
    _settle_accepts(data, question.accepts)
    return questions.change_question(instructor, question, data.pop("criteria", None), **data)


@operation(in_assignment(INSTRUCTORS), filters=QuestionDeletionFilters)
def delete_question(
    instructor: Membership, assignment: Assignment, question_id: int, filters: dict[str, Any]
) -> None:
    """Never one to which students have written here."""
    question = access_question(assignment, question_id)
    seen = deleting_questions.contents_of(question) if filters["with_answers"] else None
    deleting_questions.delete_question(instructor, question, seen)


def _settle_accepts(data: dict[str, Any], stored: list[str]) -> None:
    """A program may send back the whole question with either field changed. The changed one counts."""
    takes_attachments = data.pop("takes_attachments", bool(stored))
    if data.get("accepts", stored) == stored and takes_attachments != bool(stored):
        data["accepts"] = usual_kinds() if takes_attachments else []


def _as_seen_by(member: Membership, assignment: Assignment, rows: list[Question]) -> list[Question]:
    prefetch_related_objects(rows, "criteria__levels", "comment_prompts")
    if not (member.is_staff or last_timeline(assignment).no_hand_in_can_arrive):
        for question in rows:
            question.reference = ""
    return rows


urlpatterns = [
    route(f"{ASSIGNMENT}questions/", get=list_questions, post=add_question),
    route(QUESTION, get=get_question, patch=change_question, delete=delete_question),
]
