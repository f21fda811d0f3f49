from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from peerassess.api.fields import IdField, ModelShape, Shape
from peerassess.api.formats import Rows
from peerassess.api.operations import QUESTION, operation, route
from peerassess.assignments.access import access_item, access_item_change, access_question
from peerassess.assignments.models import Assignment, ItemChange, Question, RubricItem
from peerassess.courses.access import STAFF
from peerassess.courses.models import Membership
from peerassess.reviews.item_scores import uses_by_item
from peerassess.rules import in_assignment
from peerassess.workflows import item_changes


class NewItemSerializer(ModelShape):
    class Meta:
        model = RubricItem
        fields = ["text", "points"]
        extra_kwargs = {"points": {"help_text": "In the question's own points. Negative to take them off."}}


class ItemSerializer(NewItemSerializer):
    id = IdField(read_only=True)
    uses = serializers.IntegerField(read_only=True, help_text="How many scores an edit would change.")

    class Meta(NewItemSerializer.Meta):
        fields = ["id", "text", "points", "uses"]


class QuestionPointsSerializer(ModelShape):
    class Meta:
        model = Question
        fields = ["points", "items_start"]
        extra_kwargs = {"points": {"allow_null": False}}


class ItemChangeSerializer(ModelShape):
    class Meta:
        model = ItemChange
        fields = ["id", "item", "actor", "before", "after", "scores", "moved", "made_at"]
        extra_kwargs = {
            "item": {"help_text": "None for a change of the question's points."},
            "scores": {"help_text": "How many scores it changed."},
            "moved": {"help_text": "How many of those got another value."},
        }


class ItemOutcomeSerializer(Shape):
    change = ItemChangeSerializer(allow_null=True, help_text="None if all was so already.")


@operation(in_assignment(STAFF), lists=ItemSerializer)
def list_items(staff: Membership, assignment: Assignment, question_id: int) -> Rows:
    question = access_question(assignment, question_id)
    return Rows(question.rubric_items.live(), lambda page: _with_uses(question, page))


@operation(in_assignment(STAFF), takes=NewItemSerializer, gives=ItemSerializer, status=201)
def add_item(staff: Membership, assignment: Assignment, question_id: int, data: dict[str, Any]) -> Any:
    """If the very same item exists, you get that. The first one gives the question its `points`."""
    question = access_question(assignment, question_id)
    return _with_uses(question, [item_changes.add_item(staff, question, **data)])[0]


@operation(in_assignment(STAFF), takes=NewItemSerializer, gives=ItemOutcomeSerializer)
def change_item(
    staff: Membership, assignment: Assignment, question_id: int, item_id: int, data: dict[str, Any]
) -> dict[str, Any]:
    """Every score that uses it follows. An assistant cannot change an instructor's scores this way."""
    item = access_item(access_question(assignment, question_id), item_id)
    return {"change": item_changes.change_item(staff, item, **data)}


@operation(in_assignment(STAFF), gives=ItemOutcomeSerializer)
def delete_item(staff: Membership, assignment: Assignment, question_id: int, item_id: int) -> dict[str, Any]:
    """Every score that uses it is worked out without it."""
    item = access_item(access_question(assignment, question_id), item_id)
    return {"change": item_changes.delete_item(staff, item)}


@operation(in_assignment(STAFF), takes=QuestionPointsSerializer, gives=ItemOutcomeSerializer)
def change_question_points(
    staff: Membership, assignment: Assignment, question_id: int, data: dict[str, Any]
) -> dict[str, Any]:
    """Items keep their points, so scores with items are worked out again. Others keep their value."""
    return {"change": item_changes.change_points(staff, access_question(assignment, question_id), **data)}


@operation(in_assignment(STAFF), lists=ItemChangeSerializer)
def list_item_changes(staff: Membership, assignment: Assignment, question_id: int) -> QuerySet[ItemChange]:
    """The latest first."""
    return access_question(assignment, question_id).item_changes.all()


@operation(in_assignment(STAFF), gives=ItemOutcomeSerializer)
def undo_item_change(
    staff: Membership, assignment: Assignment, question_id: int, change_id: int
) -> dict[str, Any]:
    """Unless the same field was changed again. Later scores follow too, and it can be undone in turn."""
    change = access_item_change(access_question(assignment, question_id), change_id)
    return {"change": item_changes.undo_change(staff, change)}


def _with_uses(question: Question, items: list[RubricItem]) -> list[dict[str, Any]]:
    uses = uses_by_item(question)
    return [
        {"id": item.pk, "text": item.text, "points": item.points, "uses": uses[item.pk]} for item in items
    ]


urlpatterns = [
    route(f"{QUESTION}items/", get=list_items, post=add_item),
    route(f"{QUESTION}items/<int:item_id>/", patch=change_item, delete=delete_item),
    route(f"{QUESTION}points/", patch=change_question_points),
    route(f"{QUESTION}item-changes/", get=list_item_changes),
    route(f"{QUESTION}item-changes/<int:change_id>/undo/", post=undo_item_change),
]
