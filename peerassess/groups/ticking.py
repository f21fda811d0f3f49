"""The order in which a group is read, and which of its answers start ticked for one score.

It is worked out from the texts whenever it is asked for, so no move, split or merge leaves it out of date.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from django.db.models import QuerySet
from django.db.models.functions import Left

from clustering.likeness import LONGEST, Likeness, likeness_to
from peerassess.assignments.models import Question
from peerassess.groups.models import Unticked
from peerassess.groups.overview import GroupView, overview_of
from peerassess.groups.unticking import unticked_in
from peerassess.submissions.digests import DIGEST, WHOLE_TEXT
from peerassess.submissions.models import Answer

IDENTICAL = Likeness(1.0, is_close=True)


class Beginning(NamedTuple):
    """Enough of an answer's text to compare it."""

    digest: str
    text: str


@dataclass(frozen=True)
class GroupOrder:
    """`likeness` has the readable answers by id: the close ones, then the others, the most alike first."""

    compared_with: int | None
    likeness: Mapping[int, Likeness]
    ticked: Collection[int]


@dataclass(kw_only=True)
class OrderedGroup(GroupView):
    order: GroupOrder


def ordered_groups(question: Question) -> list[OrderedGroup]:
    texts, left_out = beginnings_of(question.answers.all()), unticked_in(question, Unticked.Place.GROUP)
    return [
        OrderedGroup(each.group, each.entries, each.looks_mistaken, order=order_of(each, texts, left_out))
        for each in overview_of(question).group_views
    ]


def beginnings_of(answers: QuerySet[Answer]) -> dict[int, Beginning]:
    """One character more than is compared shows that a text goes on."""
    rows = answers.filter(is_opaque=False).values_list("pk", DIGEST, Left(WHOLE_TEXT, LONGEST + 1))
    return {pk: Beginning(digest, text) for pk, digest, text in rows}


def order_of(group_view: GroupView, texts: Mapping[int, Beginning], left_out: Collection[int]) -> GroupOrder:
    """By likeness to the typical answer or, once none close to that waits, to the commonest that does."""
    readable = [entry for entry in group_view.entries if entry.answer_id in texts]
    own = {entry.answer_id: texts[entry.answer_id] for entry in readable}
    unscored = [entry for entry in readable if entry.score is None]
    # Identical answers share one box.
    odd = {own[entry.answer_id] for entry in unscored if entry.answer_id in left_out}
    waiting = [entry for entry in unscored if own[entry.answer_id] not in odd]
    ids = [entry.answer_id for entry in waiting]
    order = _order(group_view.typical_id, own, ids)
    if waiting and not order.ticked:
        uses = Counter(own[pk] for pk in ids)
        commonest = min(waiting, key=lambda entry: (-uses[own[entry.answer_id]], entry.turn or inf))
        return _order(commonest.answer_id, own, ids)
    return order


def _order(typical_id: int | None, texts: Mapping[int, Beginning], waiting: list[int]) -> GroupOrder:
    if typical_id is None or typical_id not in texts:
        return GroupOrder(None, dict.fromkeys(texts, Likeness(0.0, is_close=False)), ())
    typical, distinct = texts[typical_id], list({*texts.values()})
    found = dict(zip(distinct, likeness_to(typical.text, [each.text for each in distinct]), strict=True))
    found[typical] = IDENTICAL

    def place(pk: int) -> tuple[float, ...]:
        likeness = found[texts[pk]]
        return texts[pk] != typical, not likeness.is_close, -likeness.share

    likeness = {pk: found[texts[pk]] for pk in sorted(texts, key=place)}
    return GroupOrder(typical_id, likeness, {pk for pk in waiting if likeness[pk].is_close})
