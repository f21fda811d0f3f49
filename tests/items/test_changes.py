"""Editing an item reaches every score that uses it, wherever that score is and whenever it comes back."""

from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from peerassess.assignments.items import MAX_ITEMS
from peerassess.assignments.marks import plain_mark
from peerassess.assignments.models import ItemChange, RubricItem
from peerassess.groups.scoring import score_by_hand, score_together
from peerassess.groups.steps import redo, undo
from peerassess.refusals import Conflict, Refused
from peerassess.reviews.item_scores import answers_by_item
from peerassess.reviews.staff_scores import effective_scores, score_answer
from peerassess.runs.reports import changes_since
from peerassess.workflows.copying import copy_assignment
from peerassess.workflows.item_changes import add_item, change_item, change_points, delete_item, undo_change
from tests.factories import make_member
from tests.grades.classes import make_class, make_run
from tests.groups.classes import add_answer
from tests.items.classes import make_items, mark_of, tick, value_of


def stored(change):
    return ItemChange.objects.get(pk=change.pk)


def test_an_edit_moves_the_scores_that_use_the_item_and_is_logged(question, answers, instructor, assistant):
    small, large = make_items(assistant, question, -1, -3)
    tick(assistant, answers[0], small)
    tick(instructor, answers[1], small, large)
    tick(instructor, answers[2], large)
    score_by_hand(instructor, answers[3], plain_mark(Decimal("6.67")))

    change = change_item(instructor, small, points=Decimal("-1.5"))
    assert (change.scores, change.moved) == (2, 1)
    assert list(map(value_of, answers)) == [5, 0, 0, 6.67]
    assert answers[0].staff_scores.get().marker == assistant
    events = instructor.course.events
    assert events.get(action="changed a rubric item").after == {"points": "-1.5", "scores": 2}
    line = events.get(action="changed a score through its items")
    assert (line.subject, line.before, line.after) == (answers[0].submission.authors.get(), "6.67", "5.00")
    assert change_item(instructor, small, points=Decimal("-1.50")) is None


def test_an_edit_does_not_make_an_overruled_score_the_latest(question, answers, instructor):
    (item,) = make_items(instructor, question, -1)
    tick(instructor, answers[0], item)
    score_by_hand(make_member(instructor.course, "instructor"), answers[0], plain_mark(9))
    change_item(instructor, item, points=Decimal(-2))
    assert effective_scores(answers[0].staff_scores.all()) == {answers[0].pk: 9}
    assert answers_by_item(question) == {item.pk: set()}


def test_undoing_reaches_later_scores_once_and_can_be_undone(question, answers, instructor):
    (item,) = make_items(instructor, question, -1)
    tick(instructor, answers[0], item)
    change = stored(change_item(instructor, item, points=Decimal(-2)))
    tick(instructor, answers[1], item)
    change_item(instructor, item, text="Omits ductility")

    undone = stored(undo_change(instructor, change))
    assert (undone.moved, value_of(answers[0]), value_of(answers[1])) == (2, 6.67, 6.67)
    assert RubricItem.objects.get().text == "Omits ductility"
    with pytest.raises(Conflict, match="undone or changed again"):
        undo_change(instructor, change)
    undo_change(instructor, undone)
    assert value_of(answers[1]) == 3.33


def test_a_deleted_item_comes_back_to_the_scores_that_were_not_given_again(question, answers, instructor):
    first, second = make_items(instructor, question, -1, -0.5)
    for answer in answers[:2]:
        tick(instructor, answer, first, second)
    deletion = stored(delete_item(instructor, first))
    assert list(map(value_of, answers[:2])) == [8.33, 8.33]
    with pytest.raises(Conflict, match="has been deleted"):
        change_item(instructor, first, text="Late")
    tick(instructor, answers[1], second)
    third = add_item(instructor, question, "Another", Decimal(-1))

    undo_change(instructor, deletion)
    assert list(map(value_of, answers[:2])) == [5, 8.33]
    assert list(question.rubric_items.live()) == [third, second, first]  # No key has moved.


def test_new_points_keep_what_items_are_worth_and_the_share_of_typed_scores(question, answers, instructor):
    tick(instructor, answers[0], *make_items(instructor, question, -1))
    score_by_hand(instructor, answers[1], plain_mark(5))
    change = stored(change_points(instructor, question, points=Decimal(5)))
    assert list(map(value_of, answers[:2])) == [8, 5]
    undo_change(instructor, change)
    assert list(map(value_of, answers[:2])) == [6.67, 5]


def test_the_workspace_restores_scores_at_todays_points(question, answers, instructor):
    first, second = make_items(instructor, question, -1, -0.5)
    tick(instructor, answers[0], first)
    step = tick(instructor, answers[0], second)
    change_item(instructor, first, points=Decimal(-3))
    change_item(instructor, second, points=Decimal(-2))
    undo(instructor, question, step.pk)
    assert value_of(answers[0]) == 0
    change_item(instructor, second, points=Decimal("-1.5"))
    redo(instructor, question, step.pk)
    assert value_of(answers[0]) == 5


def test_a_mark_that_an_edit_overtook_is_not_stored(question, answers, instructor):
    (item,) = make_items(instructor, question, -1)
    mark = mark_of(item)
    change_item(instructor, item, points=Decimal(-2))
    with pytest.raises(Conflict, match="just changed an item"):
        score_answer(instructor, answers[0], mark)
    assert not answers[0].staff_scores.exists()


def test_an_assistant_changes_no_instructors_score(question, answers, instructor, assistant):
    shared, own = make_items(instructor, question, -1, -2)
    tick(instructor, answers[0], shared)
    tick(assistant, answers[1], own)
    change = stored(change_item(instructor, shared, points=Decimal(-3)))
    for forbidden in (
        lambda: change_item(assistant, shared, text="Other words"),
        lambda: delete_item(assistant, shared),
        lambda: change_points(assistant, question, points=Decimal(9)),
        lambda: undo_change(assistant, change),
    ):
        with pytest.raises(Refused, match="only an instructor"):
            forbidden()
    assert change_item(assistant, own, points=Decimal(-1)).moved == 1


def test_two_markers_who_make_one_item_share_it(question, instructor, assistant):
    item = add_item(instructor, question, "Omits ductility", Decimal(-1))
    assert add_item(assistant, question, " omits  ductility", Decimal("-1.0")) == item
    with pytest.raises(Conflict, match="already, worth -1"):
        add_item(assistant, question, "omits ductility", Decimal(-2))


def test_limits(question, instructor):
    for text, points in [(" ", 1), ("x" * 301, 1), ("Huge", 1001), ("Fine", "0.001")]:
        with pytest.raises(Refused):
            add_item(instructor, question, text, Decimal(points))
    RubricItem.objects.bulk_create(
        RubricItem(question=question, number=n, text=str(n), points=0) for n in range(1, MAX_ITEMS + 1)
    )
    with pytest.raises(Refused, match="at most 100"):
        add_item(instructor, question, "One more", Decimal(-1))


def test_only_new_points_make_a_run_out_of_date(course, instructor):
    reviewed = make_class(course)
    (item,) = make_items(instructor, reviewed.answer().question, -1)
    score_answer(instructor, reviewed.answer(), mark_of(item))
    run = make_run(reviewed.assignment)
    change_item(instructor, item, text="Other words")
    assert changes_since(run).staff_scores == 0
    change_item(instructor, item, points=Decimal(-2))
    assert changes_since(run).staff_scores == 1


def test_an_edit_takes_as_many_queries_for_more_scores(question, answers, instructor):
    (item,) = make_items(instructor, question, -1)
    counts = []
    for points, more in [(-2, answers), (-3, [add_answer(question, f"Text {n}") for n in range(20)])]:
        score_together(instructor, question, [each.pk for each in more], mark_of(item))
        with CaptureQueriesContext(connection) as queries:
            change_item(instructor, item, points=Decimal(points))
        counts.append(len(queries))
    assert counts[1] <= counts[0]


def test_a_copy_has_items_of_its_own_and_no_deleted_one(question, answers, instructor):
    first, second = make_items(instructor, question, 1, 2)
    delete_item(instructor, first)
    tick(instructor, answers[0], second)
    copy = copy_assignment(instructor, question.assignment, title="Again", days=7).questions.get()
    assert (copy.points, copy.items_start) == (3, "zero")
    assert list(copy.rubric_items.values_list("text", "points")) == [("Fault 2", 2)]
    assert change_item(instructor, copy.rubric_items.get(), points=Decimal(3)).scores == 0
