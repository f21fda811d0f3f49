"""Making, changing and deleting rubric items. Every score that uses one follows, and changes can be undone.

An assistant may make any change that leaves instructors' scores alone, as they could not overrule those.
"""

from dataclasses import dataclass
from decimal import Decimal
from itertools import count
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.assignments.items import MAX_ITEMS, ItemRubric, proposed_points
from peerassess.assignments.models import ItemChange, Question, RubricItem
from peerassess.batches import in_batches
from peerassess.courses import log
from peerassess.courses.models import Membership
from peerassess.groups.locking import lock_workspace
from peerassess.groups.suggested_items import revise_suggestions
from peerassess.groups.suggesting import request_refresh
from peerassess.refusals import Conflict, Refused, refuse_if_invalid
from peerassess.reviews.item_scores import outdated_scores, revise_scores, scores_using
from peerassess.reviews.models import StaffScore
from peerassess.reviews.staff_scores import effective_scores, log_scores


@dataclass(frozen=True)
class ItemUse:
    """What a change would reach, for its maker to see first."""

    scores: int
    by_instructors: int

    def is_open_to(self, staff: Membership) -> bool:
        return staff.is_instructor or not self.by_instructors


def use_of(scores: list[StaffScore]) -> ItemUse:
    return ItemUse(len(scores), sum(score.is_decisive for score in scores))


@transaction.atomic
def add_item(staff: Membership, question: Question, text: str, points: Decimal) -> RubricItem:
    """Two markers who make the same item get the same one.

    The first item settles what the question is out of, and by its sign whether scores start from zero.
    """
    rubric = _lock(question)
    question = rubric.question
    item = RubricItem(question=question, text=" ".join(text.split()), points=points)
    if (same := _namesake(rubric, item)) and same.points == points:
        return same
    _store(rubric, item)
    if question.points is None:
        question.points = proposed_points(question)
        question.items_start = Question.Start.ZERO if points > 0 else Question.Start.FULL
        question.save(update_fields=["points", "items_start"])
    after = {"text": item.text, "points": item.points}
    log.record(staff, gettext_noop("added a rubric item"), about=question.full_title, after=after)
    return item


@transaction.atomic
def change_item(staff: Membership, item: RubricItem, **fields: Any) -> ItemChange | None:
    """Its `text` or `points`. None if they were so already."""
    rubric = _lock(item.question)
    if "text" in fields:
        fields["text"] = " ".join(fields["text"].split())
    return _change(staff, rubric, _live(rubric, item), fields, gettext_noop("changed a rubric item"))


@transaction.atomic
def delete_item(staff: Membership, item: RubricItem) -> ItemChange | None:
    rubric, action = _lock(item.question), gettext_noop("deleted a rubric item")
    return _change(staff, rubric, _live(rubric, item), {"is_deleted": True}, action)


@transaction.atomic
def change_points(staff: Membership, question: Question, **fields: Any) -> ItemChange | None:
    """The question's `points` or `items_start`. Items keep their points, and other scores their share."""
    rubric = _lock(question)
    if rubric.question.points is None:  # Agreeing with the proposal settles it too.
        rubric.question.points = proposed_points(rubric.question)
        rubric.question.save(update_fields=["points"])
    return _change(staff, rubric, None, fields, gettext_noop("changed a question's points"))


@transaction.atomic
def undo_change(staff: Membership, change: ItemChange) -> ItemChange | None:
    """Scores given since follow too. This is a change like any other, so it can be undone in turn."""
    rubric = _lock(change.question)
    item = rubric.question.rubric_items.filter(pk=change.item_id or 0).first()
    if not can_undo(change, item or rubric.question):
        raise Conflict(_("That has been undone or changed again since, so nothing was undone."))
    return _change(staff, rubric, item, change.before, gettext_noop("undid a change of the rubric items"))


def can_undo(change: ItemChange, now: RubricItem | Question) -> bool:
    if isinstance(now, RubricItem) and now.is_deleted and "is_deleted" not in change.after:
        return False
    return not _differences(now, change.after)


def _lock(question: Question) -> ItemRubric:
    lock_workspace(question)  # First, as when a score is given there.
    return ItemRubric.locked(question)


def _live(rubric: ItemRubric, item: RubricItem) -> RubricItem:
    if item.pk not in rubric.items:
        raise Conflict(_("The item “%(item)s” has been deleted.") % {"item": item})
    return rubric.items[item.pk]


def _differences(row: RubricItem | Question, fields: dict[str, Any]) -> dict[str, Any]:
    """Of values that may have come from JSON."""
    typed = {name: row._meta.get_field(name).to_python(value) for name, value in fields.items()}  # type: ignore[union-attr]
    return {name: value for name, value in typed.items() if value != getattr(row, name)}


def _change(
    staff: Membership, rubric: ItemRubric, item: RubricItem | None, fields: dict[str, Any], action: str
) -> ItemChange | None:
    question = rubric.question
    row = item or question
    if not (after := _differences(row, fields)):
        return None
    scores = scores_using(question, item.pk if item else None)
    if not use_of(scores).is_open_to(staff):
        raise Refused(_("That would change an instructor’s scores, so only an instructor can do it."))

    before = {name: getattr(row, name) for name in after}
    for name, value in after.items():
        setattr(row, name, value)
    if item:
        _store(rubric, item)
    else:
        refuse_if_invalid(question)
        question.save(update_fields=list(after))
    moved = _rescore(staff, ItemRubric.of(question), scores)

    about = " · ".join(map(str, filter(None, [question.full_title, item])))
    log.record(staff, action, about=about, before=before, after=after | {"scores": len(scores)})
    return question.item_changes.create(
        actor=staff, item=item, before=before, after=after, scores=len(scores), moved=moved
    )


def _store(rubric: ItemRubric, item: RubricItem) -> None:
    if not item.is_deleted:
        if same := _namesake(rubric, item):
            message = _("There is an item “%(item)s” already, worth %(points)s.")
            raise Conflict(message % {"item": same, "points": f"{same.points.normalize():+f}"})
        taken = {other.number for other in rubric.items.values() if other != item}
        if len(taken) >= MAX_ITEMS:
            raise Refused(_("A question may have at most %(limit)s items.") % {"limit": MAX_ITEMS})
        if not item.number or item.number in taken:
            item.number = next(number for number in count(1) if number not in taken)
    refuse_if_invalid(item)
    item.save()


def _namesake(rubric: ItemRubric, item: RubricItem) -> RubricItem | None:
    others = (other for other in rubric.items.values() if other != item)
    return next((other for other in others if other.text.casefold() == item.text.casefold()), None)


def _rescore(staff: Membership, rubric: ItemRubric, scores: list[StaffScore]) -> int:
    """Returns how many got another value."""
    outdated = outdated_scores(rubric, scores)
    if not outdated:
        return 0
    question = rubric.question
    before = effective_scores(StaffScore.objects.filter(answer__question=question))
    revise_suggestions(rubric)
    revise_scores(outdated)
    moved = [score.answer_id for same in outdated.values() for score in same]
    for batch in in_batches(sorted(set(moved))):
        log_scores(staff, gettext_noop("changed a score through its items"), question, batch, before)
    request_refresh(question)
    return len(moved)
