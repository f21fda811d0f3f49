"""A question out of three points, scored with items."""

from decimal import Decimal

from peerassess.assignments.items import staff_mark
from peerassess.groups.scoring import score_by_hand
from peerassess.workflows.item_changes import add_item


def make_items(staff, question, *points):
    items = [add_item(staff, question, f"Fault {n}", Decimal(str(each))) for n, each in enumerate(points, 1)]
    question.refresh_from_db()
    return items


def mark_of(*items, **rest):
    question = items[0].question
    question.refresh_from_db()
    return staff_mark(question, items=[item.pk for item in items], **rest)


def tick(marker, answer, *items, **rest):
    return score_by_hand(marker, answer, mark_of(*items, **rest)).step


def value_of(answer):
    return float(answer.staff_scores.latest("scored_at", "pk").value)
