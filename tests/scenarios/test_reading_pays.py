"""What reviewers learn about their grade, and what staff learn about the reach of their own scores."""

import pytest
from django.urls import reverse

from peerassess.reviews.models import Score
from peerassess.runs.control import start_run
from peerassess.runs.execution import execute
from tests.api.clients import Caller
from tests.grades import classes as by_hand
from tests.pages import rows_of, text_of
from tests.runs.classes import make_class, score_by_staff


def url(route, assignment, *ids):
    return reverse(route, args=[assignment.public_id, *ids])


def run_of(assignment):
    return execute(start_run(assignment, "grading"))


def grades_of(run):
    return dict(run.answer_results.values_list("answer", "grade"))


def test_a_reviewer_is_judged_on_all_questions_and_told_why(course, instructor, client_of):
    group = by_hand.make_class(course, 10, questions=3)
    assignment, idler = group.assignment, group.students[0]
    for place, work in enumerate(group.submissions):
        Score.objects.filter(answer__submission=work).update(value=(2, 9, 3, 8, 5)[place % 5])
    Score.objects.filter(review__grader=idler).update(value=6)
    run = run_of(assignment)
    [(accuracy, reason)] = set(run.grader_results.filter(grader=idler).values_list("grade", "reason"))
    assert (accuracy < 3, reason) == (True, "one-score")

    page, told = url("result", assignment), "very different was given much the same score"
    assert told in text_of(client_of(instructor).get(url("staff-results-graders", assignment)))
    assert told not in text_of(client_of(idler).get(page))
    by_hand.release(instructor, assignment)
    Score.objects.filter(review__grader=idler).update(value=5)
    run_of(assignment).grader_results.update(reason="close")
    assert told in text_of(client_of(idler).get(page))


@pytest.mark.both_databases
def test_a_reviewer_sees_only_released_grades_beside_their_scores(course, instructor, client_of):
    group = by_hand.make_class(course)
    assignment, reviewer = group.assignment, group.students[0]
    Score.objects.filter(review__grader=reviewer).update(value=4)

    def shown():
        given = Caller(reviewer).do("get_result", assignment_id=assignment.public_id)["given_scores"]
        rows = rows_of(client_of(reviewer).get(url("result", assignment)))[-2:]
        assert [each["final"] is None for each in given] == [row[-1] == "–" for row in rows]
        return [row[-2:] for row in rows]

    by_hand.release(instructor, assignment, reviewer)
    assert shown() == [["4", "–"], ["4", "–"]]
    by_hand.release(instructor, assignment)
    by_hand.give_score(instructor, group.answer(1), 9)
    assert shown() == [["4", "7"], ["4", "7"]]

    ids = {"assignment_id": assignment.public_id, "answer_id": group.answer(2).pk}
    Caller(instructor).do("score_answer", {"value": 0, "is_penalty": True}, **ids)
    by_hand.release(instructor, assignment)
    assert shown() == [["4", "9"], ["4", "–"]]


def test_a_penalty_is_the_answers_grade_and_moves_no_other(course, instructor, client_of):
    assignment, staff = make_class(course), client_of(instructor)
    before = run_of(assignment)
    answer = before.answer_results.earliest("rank").answer
    page, prefix = url("staff-answer", assignment, answer.pk), f"q{answer.question_id}"
    assert "can change other students’ grades" in text_of(staff.get(page))

    staff.post(page, {f"{prefix}-value": "5", f"{prefix}-is_penalty": "on"})
    assert staff.get(page).context["form"]["is_penalty"].value() is True
    assert grades_of(run_of(assignment)) == grades_of(before)
    grades = url("staff-grades", assignment) + f"?q={answer.submission.authors.get().name}"
    assert rows_of(staff.get(grades))[0][1] == "5"

    staff.post(page, {f"{prefix}-value": "5"})
    assert run_of(assignment).question_runs.get().staff_move > 0.1


def test_staff_see_how_far_their_scores_moved_the_class(course, instructor, client_of):
    assignment, staff = make_class(course, 20), client_of(instructor)
    results, check = url("staff-results", assignment), url("staff-grades-release", assignment)
    blind = run_of(assignment)
    best = blind.answer_results.earliest("rank")
    page = staff.get(results)
    assert "up to 1.6 points higher or lower" in text_of(page)
    assert f"1–{best.worst_rank}" in next(row for row in rows_of(page) if len(row) == 9)
    assert "changed the other grades a lot" not in text_of(staff.get(check))

    before = grades_of(blind)
    scored = score_by_staff(
        instructor, assignment, [max(round(before[pk]) - 3, 0) for pk in sorted(before)[:6]]
    )
    run = run_of(assignment)
    moves = [abs(grade - before[pk]) for pk, grade in grades_of(run).items() if pk not in scored]
    moved = sum(moves) / len(moves)
    assert f"moved the other grades by {moved:.2f} points" in text_of(staff.get(results))
    assert f"moved the other grades by {moved:.1f} points" in text_of(staff.get(check))
    [question] = Caller(instructor).do("get_run", assignment_id=assignment.public_id, run_id=run.pk)[
        "questions"
    ]
    assert question["staff_move"] == pytest.approx(moved, abs=1e-3)
