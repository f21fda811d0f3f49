"""Staff scores that are made of rubric items: finding them, and keeping them in step with the items."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from decimal import Decimal

from django.db.models import QuerySet
from django.utils import timezone

from peerassess.assignments.items import ItemRubric
from peerassess.assignments.models import Question
from peerassess.batches import in_batches
from peerassess.reviews.models import StaffScore


def made_of_items(scores: QuerySet[StaffScore]) -> QuerySet[StaffScore]:
    return scores.exclude(items=[])


def scores_using(question: Question, item_id: int | None = None) -> list[StaffScore]:
    """Those with this item or, without one, with any."""
    scores = made_of_items(StaffScore.objects.filter(answer__question=question)).defer("comment")
    return [score for score in scores if item_id is None or item_id in score.items]


def uses_by_item(question: Question) -> Counter[int]:
    return Counter(pk for score in scores_using(question) for pk in score.items)


def standing_scores(scores: QuerySet[StaffScore]) -> dict[int, list[StaffScore]]:
    """By answer id, those that count: the latest by an instructor or on appeal, or else the assistants'."""
    found: dict[int, list[StaffScore]] = defaultdict(list)
    for score in scores.order_by("scored_at", "pk"):
        found[score.answer_id].append(score)
    return {pk: [each for each in given if each.is_decisive][-1:] or given for pk, given in found.items()}


def answers_by_item(question: Question) -> dict[int, set[int]]:
    """For the id of each item that is not deleted, the answers in the pool whose standing score has it."""
    found: dict[int, set[int]] = {
        pk: set() for pk in question.rubric_items.live().values_list("pk", flat=True)
    }
    scores = StaffScore.objects.filter(answer__in=question.answers.in_pool()).defer("comment")
    for answer_id, standing in standing_scores(scores).items() if found else ():
        for item_id in found.keys() & {pk for score in standing for pk in score.items}:
            found[item_id].add(answer_id)
    return found


def outdated_scores(rubric: ItemRubric, scores: Iterable[StaffScore]) -> dict[Decimal, list[StaffScore]]:
    """Those whose items no longer add up to their value, by the value that they should have."""
    alike: dict[tuple[tuple[int, ...], tuple[int, ...]], list[StaffScore]] = defaultdict(list)
    for score in scores:
        alike[tuple(score.levels), tuple(score.items)].append(score)
    outdated: dict[Decimal, list[StaffScore]] = defaultdict(list)
    for (levels, items), same in alike.items():
        value = rubric.tally(levels, items).value
        outdated[value] += [score for score in same if score.value != value]
    return {value: found for value, found in outdated.items() if found}


def revise_scores(outdated: dict[Decimal, list[StaffScore]]) -> None:
    """In place, so that each keeps its marker, its origin and its turn among the answer's scores."""
    now = timezone.now()
    for value, scores in outdated.items():
        for batch in in_batches(score.pk for score in scores):
            StaffScore.objects.filter(pk__in=batch).update(value=value, revised_at=now)


def catch_up_with_items(scores: QuerySet[StaffScore]) -> None:
    """For scores that were just put back, and so may have missed an edit."""
    by_question: dict[Question, list[StaffScore]] = defaultdict(list)
    for score in made_of_items(scores).select_related("answer__question").order_by("answer__question"):
        by_question[score.answer.question].append(score)
    for question, found in by_question.items():
        revise_scores(outdated_scores(ItemRubric.locked(question), found))
