from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from peerassess.api.fields import IdField, ScoreField, Shape, StaffMarkSerializer
from peerassess.api.formats import Rows
from peerassess.api.operations import ASSIGNMENT, QUESTION, operation, route
from peerassess.assignments.access import access_question
from peerassess.assignments.items import MAX_ITEMS, ItemRubric, staff_mark
from peerassess.assignments.models import Assignment
from peerassess.courses.access import STAFF
from peerassess.courses.models import Membership
from peerassess.groups import arranging, scoring, steps
from peerassess.groups.access import access_group
from peerassess.groups.locking import MAX_ANSWERS
from peerassess.groups.models import MAX_NAME_LENGTH, AnswerGroup, StoredSuggestion, WorkspaceStep
from peerassess.groups.overview import GroupView
from peerassess.groups.suggested_items import suggested_marks
from peerassess.groups.suggesting import surest_first
from peerassess.groups.ticking import OrderedGroup, ordered_groups
from peerassess.rules import in_assignment


class LikenessSerializer(Shape):
    answer = IdField()
    likeness = serializers.FloatField(help_text="From 0 to 1: how much of its wording it shares.")
    is_close = serializers.BooleanField(help_text="It differs only by a few words more or fewer.")


class GroupSerializer(Shape):
    """The last entry has no id if some answers are in no group: they came late, or cannot be read."""

    id = IdField(source="group.pk", allow_null=True)
    kind = serializers.ChoiceField(AnswerGroup.Kind.values, source="group.kind", allow_null=True)
    name = serializers.CharField(source="group", allow_null=True, help_text="Else its most telling phrase.")
    answers = serializers.SerializerMethodField()
    typical = IdField(
        source="typical_id", allow_null=True, help_text="The answer that stands for the others."
    )
    graded = serializers.IntegerField(help_text="How many have a staff score.")
    staff_mean = serializers.FloatField(allow_null=True)
    peer_mean = serializers.FloatField(allow_null=True)
    looks_mistaken = serializers.BooleanField(help_text="It may be a shared misconception.")
    compared_with = IdField(
        source="order.compared_with",
        allow_null=True,
        help_text="The typical answer or, once none close to it waits for a score, the commonest that does.",
    )
    by_likeness = serializers.SerializerMethodField(
        help_text="The readable answers: those close to `compared_with`, then the rest, the most alike first."
    )
    ticked = serializers.SerializerMethodField(
        help_text="Those that start ticked for one score: close, without a score, and not left out before."
    )

    def get_answers(self, group_view: GroupView) -> list[int]:
        return [entry.answer_id for entry in group_view.entries]

    @extend_schema_field(LikenessSerializer(many=True))
    def get_by_likeness(self, group_view: OrderedGroup) -> list[dict[str, Any]]:
        return [
            {"answer": pk, "likeness": round(each.share, 3), "is_close": each.is_close}
            for pk, each in group_view.order.likeness.items()
        ]

    def get_ticked(self, group_view: OrderedGroup) -> list[int]:
        return [pk for pk in group_view.order.likeness if pk in group_view.order.ticked]


class SelectionSerializer(Shape):
    answers = serializers.ListField(child=IdField(), max_length=MAX_ANSWERS)


class GroupNameSerializer(Shape):
    name = serializers.CharField(max_length=MAX_NAME_LENGTH, allow_blank=True, default="")


class NewGroupSerializer(SelectionSerializer, GroupNameSerializer):
    pass


class SharedMarkSerializer(SelectionSerializer):
    mark = StaffMarkSerializer()
    replace = serializers.BooleanField(default=False, help_text="Also score those that have a staff score.")


class SuggestionSerializer(Shape):
    answer = IdField(source="answer_id")
    value = ScoreField()
    items = serializers.ListField(
        child=IdField(),
        max_length=MAX_ITEMS,
        required=False,
        help_text="The rubric items of the most similar answer with that score. Accepting stores them.",
    )
    confidence = serializers.FloatField(read_only=True)


class AcceptanceSerializer(Shape):
    suggestions = serializers.ListField(child=SuggestionSerializer(), max_length=MAX_ANSWERS)


class StepSerializer(Shape):
    """What was done. `undo_step` takes its id."""

    id = IdField()
    answers = serializers.ListField(child=IdField(), help_text="Those that it changed.")
    group = IdField(source="group_id", allow_null=True)


@operation(in_assignment(STAFF), lists=GroupSerializer)
def list_groups(staff: Membership, assignment: Assignment, question_id: int) -> list[OrderedGroup]:
    """A few seconds after a clustering run, they are its groups, apart from those that staff arranged."""
    return ordered_groups(access_question(assignment, question_id))


@operation(in_assignment(STAFF), takes=NewGroupSerializer, gives=StepSerializer, status=201)
def create_group(
    staff: Membership, assignment: Assignment, question_id: int, data: dict[str, Any]
) -> WorkspaceStep:
    return arranging.split_off(staff, access_question(assignment, question_id), data["answers"], data["name"])


@operation(in_assignment(STAFF), takes=GroupNameSerializer, gives=StepSerializer)
def rename_group(
    staff: Membership, assignment: Assignment, group_id: int, data: dict[str, Any]
) -> WorkspaceStep:
    return arranging.rename_group(staff, access_group(assignment, group_id), data["name"])


@operation(in_assignment(STAFF), takes=SelectionSerializer, gives=StepSerializer)
def move_answers(
    staff: Membership, assignment: Assignment, group_id: int, data: dict[str, Any]
) -> WorkspaceStep:
    """Into this group. To merge two groups, move all the answers of one."""
    return arranging.move_answers(staff, data["answers"], access_group(assignment, group_id))


@operation(in_assignment(STAFF), takes=SharedMarkSerializer, gives=StepSerializer)
def score_together(
    staff: Membership, assignment: Assignment, question_id: int, data: dict[str, Any]
) -> WorkspaceStep:
    """One mark for a group's answers. You list them, so that no newcomer is scored unseen.

    A whole group seldom deserves one score. Begin with its `ticked`, and read the others first.
    """
    question, answers = access_question(assignment, question_id), data["answers"]
    mark, replacing = staff_mark(question, **data["mark"]), answers if data["replace"] else ()
    return scoring.score_together(staff, question, answers, mark, replacing=replacing).step


@operation(in_assignment(STAFF), lists=SuggestionSerializer)
def list_suggestions(staff: Membership, assignment: Assignment, question_id: int) -> Rows:
    """For answers without a staff score, the surest first. A worker refreshes them after `score_answer`."""
    question = access_question(assignment, question_id)

    def with_items(page: list[StoredSuggestion]) -> list[dict[str, Any]]:
        stored = StoredSuggestion.objects.filter(answer__in=[each.answer_id for each in page])
        items = {pk: mark.items for pk, mark in suggested_marks(ItemRubric.of(question), stored).items()}
        return [vars(each) | {"items": items.get(each.answer_id, ())} for each in page]

    return Rows(surest_first(question), with_items)


@operation(in_assignment(STAFF), takes=AcceptanceSerializer, gives=StepSerializer)
def accept_suggestions(
    staff: Membership, assignment: Assignment, question_id: int, data: dict[str, Any]
) -> WorkspaceStep:
    """They become your scores. One that has changed since you read it is left out."""
    seen = {each["answer_id"]: each["value"] for each in data["suggestions"]}
    items = {each["answer_id"]: each["items"] for each in data["suggestions"] if "items" in each}
    return scoring.accept_suggestions(staff, access_question(assignment, question_id), seen, items).step


@operation(in_assignment(STAFF))
def undo_step(staff: Membership, assignment: Assignment, question_id: int, step_id: int) -> None:
    """It must be your latest on this question."""
    steps.undo(staff, access_question(assignment, question_id), step_id)


@operation(in_assignment(STAFF))
def redo_step(staff: Membership, assignment: Assignment, question_id: int, step_id: int) -> None:
    """It must be the one that you undid last, and you must have taken no step since."""
    steps.redo(staff, access_question(assignment, question_id), step_id)


urlpatterns = [
    route(f"{QUESTION}groups/", get=list_groups, post=create_group),
    route(f"{ASSIGNMENT}groups/<int:group_id>/name/", put=rename_group),
    route(f"{ASSIGNMENT}groups/<int:group_id>/answers/", post=move_answers),
    route(f"{QUESTION}scores/", post=score_together),
    route(f"{QUESTION}suggestions/", get=list_suggestions),
    route(f"{QUESTION}suggestions/accept/", post=accept_suggestions),
    route(f"{QUESTION}steps/<int:step_id>/undo/", post=undo_step),
    route(f"{QUESTION}steps/<int:step_id>/redo/", post=redo_step),
]
