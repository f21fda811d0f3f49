"""The rubric items that come with a suggestion: those of the most similar answer that was given its score.

So they add up to what is suggested, and the suggestion is as accurate as one without items.
"""

from collections import defaultdict
from dataclasses import replace
from decimal import Decimal

from django.db.models import QuerySet

from peerassess.assignments.items import ItemRubric
from peerassess.assignments.marks import Mark
from peerassess.batches import in_batches
from peerassess.groups.models import StoredSuggestion
from peerassess.reviews.item_scores import standing_scores
from peerassess.reviews.models import StaffScore


def suggested_marks(rubric: ItemRubric, suggestions: QuerySet[StoredSuggestion]) -> dict[int, Mark]:
    """By answer id. Levels come only with items, which count from them."""
    by_hand = _marks_by_hand(rubric.question.pk) if rubric.items else {}
    marks = {}
    for answer_id, value, similar in suggestions.exclude(value=None).values_list(
        "answer", "value", "similar"
    ):
        mark = _first_worth(value, similar, by_hand)
        items = tuple(pk for pk in mark.items if pk in rubric.items)
        marks[answer_id] = replace(mark, items=items) if items else Mark(value)
    return marks


def revise_suggestions(rubric: ItemRubric) -> None:
    """Once items were edited and before the scores follow, so that none keeps the old points meanwhile."""
    by_hand = _marks_by_hand(rubric.question.pk)
    waiting = StoredSuggestion.objects.filter(answer__question=rubric.question).exclude(value=None)
    by_mark: dict[Mark, list[int]] = defaultdict(list)
    for answer_id, value, similar in waiting.values_list("answer", "value", "similar"):
        by_mark[_first_worth(value, similar, by_hand)].append(answer_id)
    for mark, answer_ids in by_mark.items():
        if mark.items and (value := rubric.tally(mark.levels, mark.items).value) != mark.value:
            for batch in in_batches(answer_ids):
                StoredSuggestion.objects.filter(answer__in=batch).update(value=value)


def _marks_by_hand(question_id: int) -> dict[int, list[Mark]]:
    scores = StaffScore.objects.filter(answer__question=question_id, origin=StaffScore.Origin.HAND)
    return {
        answer_id: [Mark(each.value, tuple(each.levels), items=tuple(each.items)) for each in standing]
        for answer_id, standing in standing_scores(scores.defer("comment")).items()
    }


def _first_worth(value: Decimal, similar: list[int], by_hand: dict[int, list[Mark]]) -> Mark:
    marks = (mark for answer_id in similar for mark in by_hand.get(answer_id, ()))
    return next((mark for mark in marks if mark.value == value), Mark(value))
