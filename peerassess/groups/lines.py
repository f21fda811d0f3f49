"""Answers to skim. Those with the very same text and score share a line, and are read once."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from math import inf

from django.db.models import QuerySet

from clustering.likeness import Likeness
from peerassess.groups.differences import Span
from peerassess.groups.overview import GroupedAnswer, GroupView
from peerassess.groups.ticking import GroupOrder
from peerassess.reviews.models import StaffScore
from peerassess.reviews.staff_scores import Origin, effective_scores
from peerassess.submissions.digests import DIGEST
from peerassess.submissions.models import Answer


@dataclass
class AnswerLine:
    """`spans`, `lacking` and `is_near_copy` are filled in only for the lines that are shown."""

    entries: list[GroupedAnswer]
    likeness: Likeness | None = None
    is_ticked: bool = False
    spans: list[Span] = field(default_factory=list)
    lacking: list[str] = field(default_factory=list)
    is_near_copy: bool = False

    @property
    def first(self) -> GroupedAnswer:
        return self.entries[0]

    @property
    def ids(self) -> list[int]:
        return [entry.answer_id for entry in self.entries]

    @property
    def peer_mean(self) -> float | None:
        return GroupView(None, self.entries).peer_mean

    @property
    def is_waiting(self) -> bool:
        return self.first.score is None

    @property
    def is_close(self) -> bool:
        return self.likeness is not None and self.likeness.is_close


def lines_of(entries: Iterable[GroupedAnswer], answers: QuerySet[Answer]) -> list[AnswerLine]:
    """The entries that are among `answers`, in their own order."""
    digests = dict(answers.values_list("pk", DIGEST))
    alike: dict[object, list[GroupedAnswer]] = defaultdict(list)
    for entry in entries:
        if entry.answer_id in digests:
            text = entry.answer_id if entry.is_opaque else digests[entry.answer_id]
            alike[text, entry.score].append(entry)
    return [AnswerLine(same) for same in alike.values()]


def lines_by_likeness(
    group_view: GroupView, answers: QuerySet[Answer], order: GroupOrder
) -> list[AnswerLine]:
    """Those without a score first."""
    places = {pk: place for place, pk in enumerate(order.likeness)}
    lines = lines_of(group_view.entries, answers)
    for line in lines:
        line.likeness = order.likeness.get(line.first.answer_id)
        line.is_ticked = all(pk in order.ticked for pk in line.ids)
    return sorted(lines, key=lambda line: (not line.is_waiting, places.get(line.first.answer_id, inf)))


def by_subgroup(lines: list[AnswerLine]) -> list[AnswerLine]:
    """Those without a score first, the largest subgroup first, and within one as they were."""
    sizes = Counter(entry.subgroup for line in lines for entry in line.entries)
    return sorted(
        lines, key=lambda line: (not line.is_waiting, -sizes[line.first.subgroup], line.first.subgroup or 0)
    )


def twins_by_score(answer: Answer) -> dict[Decimal | None, list[int]]:
    """The other answers with the very same text, by their staff score, or None.

    Left out are those with more to them than their text, and those that were decided on appeal.
    """
    if answer.is_opaque:
        return {}
    answers = answer.question.answers.in_pool().annotate(digest=DIGEST)
    same = answers.filter(digest__in=answers.filter(pk=answer.pk).values("digest"), is_opaque=False)
    same = same.exclude(pk=answer.pk).exclude(staff_scores__origin=Origin.APPEAL)
    scores = effective_scores(StaffScore.objects.filter(answer__in=same.values("pk")))
    twins = defaultdict(list)
    for pk in same.order_by("pk").values_list("pk", flat=True):
        twins[scores.get(pk)].append(pk)
    return dict(twins)


def twins_scored(answer: Answer, scores: Collection[str]) -> list[int]:
    """Those that still have one of the scores with which a page offered them."""
    twins = twins_by_score(answer) if scores else {}
    return [pk for score, ids in twins.items() if str(score) in scores for pk in ids]
