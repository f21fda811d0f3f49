from django.shortcuts import get_object_or_404

from peerassess.assignments.models import Assignment, ItemChange, Question, RubricItem


def access_question(assignment: Assignment, question_id: int) -> Question:
    return get_object_or_404(assignment.questions, pk=question_id)


def access_item(question: Question, item_id: int) -> RubricItem:
    """A deleted one too, so that a stale page is told what became of it."""
    return get_object_or_404(question.rubric_items, pk=item_id)


def access_item_change(question: Question, change_id: int) -> ItemChange:
    return get_object_or_404(question.item_changes, pk=change_id)
