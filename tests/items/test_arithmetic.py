from decimal import Decimal

import pytest

from peerassess.assignments.items import ItemRubric, in_points, in_tenths, proposed_points, staff_mark
from peerassess.refusals import Refused
from tests.factories import make_assignment, make_question
from tests.items.classes import make_items, mark_of


@pytest.mark.parametrize("out_of", [1, 3, 7, 12, 15, 30, 60, 100])
def test_quarter_points_come_back_from_the_scale_of_ten_as_they_were(out_of):
    for quarters in range(4 * out_of + 1):
        points = Decimal(quarters) / 4
        assert in_points(in_tenths(points, Decimal(out_of)), Decimal(out_of)) == points


@pytest.mark.parametrize(
    ("points", "weights", "proposed"),
    [(10, [3, 5, 2], 3), (10, [1, 1, 1], 10), (5, [1, 1], 2.5), (5000, [1], 10)],
)
def test_a_question_is_out_of_its_share_if_that_is_round(course, points, weights, proposed):
    assignment = make_assignment(course, questions=0, points=points)
    first, *_ = (make_question(assignment, weight=Decimal(weight)) for weight in weights)
    assert proposed_points(first) == proposed


@pytest.mark.parametrize(
    ("points", "value"),
    [([-1], "6.67"), ([-1, -0.5], "5"), ([-2, -2], "0"), ([-1, 2], "10"), ([1], "3.33"), ([1, 1, 1], "10")],
)
def test_the_first_item_decides_where_a_score_starts_and_the_sum_is_capped(
    question, instructor, points, value
):
    assert mark_of(*make_items(instructor, question, *points)).value == Decimal(value)


def test_later_changes_of_the_assignment_leave_the_points_alone(question, instructor):
    (item,) = make_items(instructor, question, -1)
    question.assignment.points = 50
    question.assignment.save()
    assert (mark_of(item).value, proposed_points(question)) == (Decimal("6.67"), 3)


def test_items_count_from_what_the_criteria_give(course, instructor):
    question = make_assignment(course, rubric=True, points=30).questions.get()
    (item,) = make_items(instructor, question, -1)
    middle = [criterion.levels.all()[1].pk for criterion in question.criteria.all()]
    tally = ItemRubric.of(question).tally(middle, [item.pk])
    assert tally.start == in_points(staff_mark(question, levels=middle).value, question.points) < 30
    assert tally.earned == tally.start - 1
    with pytest.raises(Refused, match="Choose one level"):
        mark_of(item)


def test_an_item_or_a_level_of_another_question_is_refused(question, instructor):
    other = make_question(question.assignment, rubric=True)
    (own,), (foreign,) = (make_items(instructor, each, -1) for each in (question, other))
    with pytest.raises(Refused, match="does not belong"):
        staff_mark(question, items=[foreign.pk])
    with pytest.raises(Refused, match="does not belong"):
        mark_of(own, levels=[other.criteria.first().levels.first().pk])
