"""From ticked rubric items to a score, and between a question's own points and the scale of 0 to 10."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal
from typing import Self

from django.db.models import Prefetch, QuerySet, Sum, prefetch_related_objects
from django.utils.translation import gettext as _

from peerassess.assignments.marks import Mark, checked_comment, make_mark, share_of, to_hundredths
from peerassess.assignments.models import MAX_POINTS, Question, RubricItem
from peerassess.fields import MAX_SCORE
from peerassess.refusals import Conflict, Refused

MAX_ITEMS = 100
# What teachers count in, the roundest first.
STEPS = [Decimal(step) for step in ("1", "0.5", "0.25", "0.1", "0.05")]


@dataclass(frozen=True)
class ItemTally:
    """How items add up to one score, in the question's own points."""

    start: Decimal
    ticked: tuple[RubricItem, ...]
    earned: Decimal
    out_of: Decimal
    is_capped: bool  # At 0, or at full marks.

    @property
    def value(self) -> Decimal:
        return in_tenths(self.earned, self.out_of)


@dataclass(frozen=True)
class ItemRubric:
    """A question's items at one moment. The id of a deleted item stays in scores, and counts for nothing."""

    question: Question
    items: dict[int, RubricItem]

    @classmethod
    def of(cls, question: Question) -> Self:
        prefetch_related_objects([question], "criteria__levels")
        return cls(question, {item.pk: item for item in question.rubric_items.live()})

    @classmethod
    def of_each(cls, questions: QuerySet[Question]) -> dict[int, Self]:
        """By question id, in the same few queries for any number."""
        live = Prefetch("rubric_items", RubricItem.objects.live())
        found = questions.prefetch_related("criteria__levels", live)
        return {each.pk: cls(each, {item.pk: item for item in each.rubric_items.all()}) for each in found}

    @classmethod
    def locked(cls, question: Question) -> Self:
        """As stored now. No item changes until the transaction ends."""
        return cls.of(Question.objects.select_for_update(no_key=True).get(pk=question.pk))

    def tally(self, levels: Collection[int], item_ids: Collection[int]) -> ItemTally:
        """Items add to what the levels give or, without criteria, to full marks or to zero."""
        out_of = self.question.out_of
        if self.question.criteria.all():
            start = round(out_of * share_of(self.question, levels), 10)  # Three thirds are 1, not 0.99…
        else:
            start = out_of if self.question.items_start == Question.Start.FULL else Decimal(0)
        ticked = tuple(item for pk, item in self.items.items() if pk in item_ids)
        total = start + sum(item.points for item in ticked)
        earned = min(max(total, Decimal(0)), out_of)
        return ItemTally(start, ticked, earned, out_of, earned != total)

    def tally_of(self, levels: Collection[int], item_ids: Collection[int]) -> ItemTally | None:
        """None for a score without items."""
        return self.tally(levels, item_ids) if self.items.keys() & set(item_ids) else None

    def mark(self, levels: Collection[int], item_ids: Collection[int], comment: str = "") -> Mark:
        if missing := set(item_ids) - self.items.keys():
            if deleted := self.question.rubric_items.filter(pk__in=missing).first():
                raise Conflict(_("The item “%(item)s” has been deleted.") % {"item": deleted})
            raise Refused(_("That item does not belong to “%(question)s”.") % {"question": self.question})
        if levels:
            share_of(self.question, levels)  # It refuses those of another question.
        value = self.tally(levels, item_ids).value
        return Mark(value, tuple(sorted(set(levels))), checked_comment(comment), tuple(sorted(set(item_ids))))


def staff_mark(
    question: Question,
    *,
    levels: Collection[int] = (),
    items: Collection[int] = (),
    value: Decimal | None = None,
    comment: str = "",
) -> Mark:
    """Like levels, items decide the value."""
    if items:
        return ItemRubric.of(question).mark(levels, items, comment)
    return make_mark(question, levels=levels, value=value, comment=comment)


def refuse_if_items_changed(question: Question, marks: Iterable[Mark]) -> None:
    """Call before storing the marks. An edit of an item then either came first, or will find them."""
    if made_of_items := {replace(mark, comment="") for mark in marks if mark.items}:
        rubric = ItemRubric.locked(question)
        if any(rubric.mark(mark.levels, mark.items).value != mark.value for mark in made_of_items):
            raise Conflict(_("Someone has just changed an item of this score. Look at it, and save again."))


def in_tenths(points: Decimal, out_of: Decimal) -> Decimal:
    return to_hundredths(points * MAX_SCORE / out_of)


def in_points(value: Decimal, out_of: Decimal) -> Decimal:
    return to_hundredths(_roundest(value, out_of))


def exact_share(value: Decimal, out_of: Decimal | None) -> Decimal:
    """Of full marks, as it was before it was rounded to be stored."""
    return _roundest(value, out_of) / out_of if out_of else value / MAX_SCORE


def _roundest(value: Decimal, out_of: Decimal) -> Decimal:
    """The roundest number of points that is stored as `value`: 6.67 is 20 of 30, not 20.01."""
    plain = value * out_of / MAX_SCORE
    rounded = (step * (plain / step).quantize(Decimal(1), ROUND_HALF_UP) for step in STEPS)
    return next((each for each in rounded if in_tenths(each, out_of) == value), plain)


def proposed_points(question: Question) -> Decimal:
    """Its own points or, until it has any, its share of the assignment's if that is a round number."""
    if question.points is not None:
        return question.points
    weights = question.assignment.questions.aggregate(all=Sum("weight"))["all"]
    share = question.assignment.points * question.weight / weights
    is_round = share % Decimal("0.25") == 0 and share <= MAX_POINTS
    return to_hundredths(share if is_round else MAX_SCORE)


def copy_items(original: Question, copy: Question) -> None:
    """To a question that has none, with the points that they are out of."""
    copy.points, copy.items_start = original.points, original.items_start
    copy.save(update_fields=["points", "items_start"])
    RubricItem.objects.bulk_create(
        RubricItem(question=copy, number=item.number, text=item.text, points=item.points)
        for item in original.rubric_items.live()
    )
