"""Markers in threads against PostgreSQL, while an item's points keep changing."""

from decimal import Decimal
from functools import partial
from threading import Event

import pytest
from django.db import connection, transaction

from peerassess.assignments.items import staff_mark
from peerassess.assignments.marks import plain_mark
from peerassess.assignments.models import Question, RubricItem
from peerassess.groups.locking import lock_answers
from peerassess.groups.scoring import score_by_hand
from peerassess.refusals import Conflict
from peerassess.reviews.models import StaffScore
from peerassess.reviews.staff_scores import score_answer
from peerassess.workflows.item_changes import add_item, change_item
from tests.factories import make_member
from tests.items.classes import make_items
from tests.reviews.test_races import at_once

pytestmark = [pytest.mark.postgresql, pytest.mark.django_db(transaction=True)]


def test_no_score_misses_an_edit(question, answers, instructor):
    (item,) = make_items(instructor, question, -1)
    markers = [make_member(instructor.course, "assistant") for _ in answers]

    def grade(give, marker, answer):
        def save():
            give(marker, answer, staff_mark(Question.objects.get(), items=[item.pk]))

        try:
            save()
        except Conflict:  # The edit came in between, and the marker saves again.
            save()

    ways = zip([score_answer, score_by_hand] * 2, markers, answers, strict=True)
    graders = [partial(grade, *each) for each in ways]
    for points, value in [(0, 10), (-3, 0), ("-1.5", 5)] * 3:
        at_once([*graders, partial(change_item, instructor, item, points=Decimal(points))])
        assert list(StaffScore.objects.values_list("value", flat=True)) == [value] * 4


def test_items_that_are_made_at_once_get_a_key_each(question, instructor):
    at_once([partial(add_item, instructor, question, text, Decimal(-1)) for text in "ABCAB"])
    assert list(RubricItem.objects.values_list("number", flat=True)) == [1, 2, 3]


def test_a_first_score_from_the_queue_and_the_workspace_at_once(question, answers, instructor, assistant):
    workspace_has_it, queue_wants_it = Event(), Event()

    def tell_when_locking(execute, sql, *rest):
        if "FOR UPDATE" in sql:
            queue_wants_it.set()
        return execute(sql, *rest)

    @transaction.atomic
    def in_the_workspace():
        lock_answers(question, [answers[0].pk])
        workspace_has_it.set()
        assert queue_wants_it.wait(30)
        score_by_hand(assistant, answers[0], plain_mark(4))

    def in_the_queue():
        assert workspace_has_it.wait(30)
        with connection.execute_wrapper(tell_when_locking):
            score_answer(instructor, answers[0], plain_mark(6))

    assert question.frozen_at is None
    at_once([in_the_workspace, in_the_queue])
    assert list(StaffScore.objects.order_by("pk").values_list("value", flat=True)) == [4, 6]
    assert Question.objects.get().frozen_at
