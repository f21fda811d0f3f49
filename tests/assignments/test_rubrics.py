from decimal import Decimal

import pytest

from peerassess.assignments.marks import make_mark
from peerassess.assignments.rubrics import CriterionSpec, LevelSpec, rubric_of, set_rubric
from peerassess.assignments.starters import starter_rubrics
from peerassess.refusals import Refused
from tests.factories import make_assignment, make_question


@pytest.fixture
def question(course):
    return make_assignment(course).questions.get()


def criterion(title, weight, *points):
    return CriterionSpec(
        title, [LevelSpec(f"{each} points", Decimal(each)) for each in points], Decimal(weight)
    )


def levels_of(question):
    return [list(each.levels.values_list("pk", flat=True)) for each in question.criteria.all()]


def test_score_weighs_each_criterions_share_of_its_best_level(question):
    set_rubric(question, [criterion("Right", 3, 0, 1, 4), criterion("Clear", 1, 0, 50)])
    right, clear = levels_of(question)
    # 10 * (3 * 1/4 + 1 * 50/50) / 4
    assert make_mark(question, levels=[right[1], clear[1]]).value == Decimal("4.38")


@pytest.mark.parametrize("name", ["short-answer", "essay", "problem", "code", "project"])
def test_starters_span_the_whole_scale_and_good_is_eight(question, name):
    set_rubric(question, starter_rubrics()[name].rubric)
    assert rubric_of(question) == starter_rubrics()[name].rubric
    assert make_mark(question, levels=[levels[0] for levels in levels_of(question)]).value == 0
    assert make_mark(question, levels=[levels[-1] for levels in levels_of(question)]).value == 10
    good = question.criteria.filter(levels__title="Good").values_list("levels", flat=True)
    assert make_mark(question, levels=good).value == 8


def test_each_criterion_needs_one_level_of_its_own(question):
    ours, theirs = (make_question(question.assignment, rubric=True) for _ in range(2))
    first, second = levels_of(ours)
    with pytest.raises(Refused, match="Choose one level for “Clarity”"):
        make_mark(ours, levels=[first[0]])
    with pytest.raises(Refused, match="Choose one level for “Correctness”"):
        make_mark(ours, levels=[first[0], first[1], second[0]])
    with pytest.raises(Refused, match="does not belong"):
        make_mark(ours, levels=[first[0], levels_of(theirs)[1][0]])


@pytest.mark.parametrize("points", [(), (1,), (0, 0), range(12)])
def test_criterion_must_tell_answers_apart(question, points):
    with pytest.raises(Refused, match="“Right” needs 2 to 11 levels"):
        set_rubric(question, [criterion("Right", 1, *points)])


def test_refused_rubric_leaves_the_old_one(question):
    set_rubric(question, [criterion("Right", 1, 0, 1)])
    with pytest.raises(Refused, match="Points: "):
        set_rubric(question, [criterion("Right", 1, -1, 1)])
    assert rubric_of(question) == [criterion("Right", 1, 0, 1)]
