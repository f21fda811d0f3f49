from datetime import timedelta
from decimal import Decimal

import pytest
import time_machine
from django.utils import timezone

from peerassess.assignments.marks import plain_mark
from peerassess.grades.appeals import override_on_appeal, raise_appeal, rescore_on_appeal, uphold_grade
from peerassess.grades.models import GradeComponent, ReleasedGrade
from peerassess.grades.releasing.preview import preview_release
from peerassess.grades.releasing.results import result_for
from peerassess.refusals import Conflict, Refused
from peerassess.runs.reports import changes_since
from tests.factories import make_assignment, make_students, make_submission
from tests.grades.classes import give_score, make_class, make_run, release


@pytest.fixture
def group(course, instructor):
    group = make_class(course, questions=2)
    release(instructor, group.assignment)
    return group


def appeal_of(group, question=0):
    question_id = None if question is None else group.answer(0, question).question_id
    return raise_appeal(group.students[0], group.assignment, question_id, "The proof is complete.")


def finals():
    return [str(each.final) for each in ReleasedGrade.objects.current().order_by("member")]


def test_changed_grade_reaches_the_student_and_leaves_nothing_to_release(group, instructor):
    rescore_on_appeal(instructor, appeal_of(group), plain_mark(9, "Well argued."), "You are right.")
    assert finals() == ["8.20", "7.40", "7.40", "7.40"]
    result = result_for(group.assignment, group.students[0])
    assert (result.appeals[0].outcome, result.appeals[0].reply) == ("changed", "You are right.")
    assert preview_release(group.assignment).changes == []
    assert not changes_since(group.run)


def test_a_later_run_does_not_slip_out_with_the_appeal(group, instructor):
    make_run(group.assignment, grade=1, accuracy=1)
    rescore_on_appeal(instructor, appeal_of(group), plain_mark(9), "You are right.")
    assert finals() == ["8.20", "7.40", "7.40", "7.40"]


def test_grade_as_reviewer_can_be_appealed(group, instructor):
    override_on_appeal(instructor, appeal_of(group, None), GradeComponent.GRADER, Decimal(10), "Fair point.")
    assert finals() == ["7.60", "7.40", "7.40", "7.40"]
    assert preview_release(group.assignment).changes == []


def test_teammates_share_the_appeal_and_its_result(course, instructor):
    assignment = make_assignment(course, "grading", mode="staff", in_teams=True)
    ada, ben = make_students(course, 2)
    answer = make_submission(assignment, ada, ben).answers.get()
    give_score(instructor, answer, 4)
    release(instructor, assignment)
    appeal = raise_appeal(ada, assignment, answer.question_id, "I was ill that week.")
    with pytest.raises(Conflict):
        raise_appeal(ben, assignment, answer.question_id, "Me too.")
    rescore_on_appeal(instructor, appeal, plain_mark(6), "Agreed.")
    theirs = result_for(assignment, ben)
    assert (theirs.final, theirs.appeals[0].reason, theirs.appeals[0].reply) == (6, "", "Agreed.")


def test_decision_needs_an_instructor_and_a_reply_and_is_made_once(group, instructor, assistant):
    appeal = appeal_of(group)
    for decider, reply in [(assistant, "No."), (instructor, "  ")]:
        with pytest.raises(Refused):
            uphold_grade(decider, appeal, reply)
    uphold_grade(instructor, appeal, "The second step is missing.")
    with pytest.raises(Conflict):
        rescore_on_appeal(instructor, appeal, plain_mark(9), "Changed my mind.")
    assert finals() == ["7.40"] * 4


def test_changed_must_mean_changed(group, instructor):
    appeal = appeal_of(group)
    with pytest.raises(Refused, match="already has"):
        rescore_on_appeal(instructor, appeal, plain_mark(7), "Here you are.")
    appeal.refresh_from_db()
    assert (appeal.outcome, appeal.answer.staff_scores.count()) == ("", 0)


def test_window_runs_from_the_last_release_that_moved_the_grade(group, instructor):
    with time_machine.travel(timezone.now() + timedelta(days=6)):
        rescore_on_appeal(instructor, appeal_of(group), plain_mark(9), "Yes.")
        with pytest.raises(Conflict):
            appeal_of(group)
    with time_machine.travel(timezone.now() + timedelta(days=8)):
        with pytest.raises(Refused, match="has passed"):
            appeal_of(group, 1)
        make_run(group.assignment, grade=3)
        release(instructor, group.assignment)
        assert appeal_of(group, 1).outcome == ""


def test_no_appeal_before_release_or_about_another_assignments_question(course, group):
    other = make_assignment(course, "grading")
    with pytest.raises(Refused, match="once your grade"):
        raise_appeal(group.students[0], other, None, "Why?")
    with pytest.raises(Refused, match="does not include an answer"):
        raise_appeal(group.students[0], group.assignment, other.questions.get().pk, "Why?")


def test_decision_is_mailed(group, instructor, deliver):
    group.students[0].email = "ada@example.org"
    group.students[0].save()
    uphold_grade(instructor, appeal_of(group), "It stands.")
    assert [letter.to for letter in deliver()] == [["ada@example.org"]]
