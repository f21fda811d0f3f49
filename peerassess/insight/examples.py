"""Answers that show what falling short on a criterion or an item looks like."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nsmallest
from typing import Any

from django.db.models import QuerySet

from peerassess.assignments.models import Question
from peerassess.insight.criteria import CriterionInsight
from peerassess.insight.items import ItemInsight, itemized_scores
from peerassess.insight.scores import scores_by_peers, standing_staff_scores

EXAMPLES = 3
CANDIDATES = 10  # For each criterion or item, since some will be blank or alike.

Chosen = dict[int, list[list[int]]]  # By answer id, the ids that each of its scores has.


@dataclass(frozen=True)
class FailedAnswers:
    """Ids of answers, by the id of the criterion or the item."""

    by_criterion: dict[int, list[int]]
    by_item: dict[int, list[int]]


def examples_of(
    question: Question, criteria: Sequence[CriterionInsight], items: Sequence[ItemInsight]
) -> FailedAnswers:
    """For these criteria and items of the question. Where staff chose levels, theirs prevail."""
    by_staff = standing_staff_scores([question.assignment]).filter(answer__question=question)
    by_peers = scores_by_peers([question.assignment]).filter(answer__question=question)
    levels = _chosen(by_peers, "levels") | _chosen(by_staff.exclude(levels=[]), "levels") if criteria else {}
    itemized = itemized_scores(question.assignment).filter(answer__question=question)
    ticks = _chosen(itemized, "items") if items else {}
    low = {
        each.criterion.pk: {count.level.pk for count in each.overall.levels if count.is_low}
        for each in criteria
    }
    by_criterion = {pk: _clearest(levels, ids) for pk, ids in low.items()}
    by_item = {
        each.item.pk: [] if each.is_neutral else _clearest(ticks, {each.item.pk}, lacking=each.is_expected)
        for each in items
    }

    wanted = {pk for found in (*by_criterion.values(), *by_item.values()) for pk in found}
    answers = question.answers.to_grade().in_bulk(wanted)

    def different(found: list[int]) -> list[int]:
        first_with: dict[str | int, int] = {}
        for answer in (answers[pk] for pk in found if pk in answers):
            wording = " ".join((answer.readable_text or "").casefold().split())
            if wording or answer.is_opaque:
                first_with.setdefault(wording or answer.pk, answer.pk)
        return list(first_with.values())[:EXAMPLES]

    return FailedAnswers(
        {pk: different(found) for pk, found in by_criterion.items()},
        {pk: different(found) for pk, found in by_item.items()},
    )


def _chosen(scores: QuerySet[Any], field: str) -> Chosen:
    chosen: Chosen = defaultdict(list)
    for answer_id, ids in scores.values_list("answer", field):
        chosen[answer_id].append(ids)
    return dict(chosen)


def _clearest(chosen: Chosen, ids: set[int], *, lacking: bool = False) -> list[int]:
    """Where at least half of the scores have one of the ids, or lack them: those that most agree on."""
    failing = {pk: sum(ids.isdisjoint(each) == lacking for each in given) for pk, given in chosen.items()}
    found = (pk for pk, count in failing.items() if 2 * count >= len(chosen[pk]))
    return nsmallest(CANDIDATES, found, key=lambda pk: (-failing[pk] / len(chosen[pk]), -failing[pk], pk))
