import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from peerassess.jobs.attempts import claim_job
from peerassess.reviews.models import Score
from peerassess.runs.control import start_run
from peerassess.runs.execution import execute
from peerassess.runs.schedules import start_due_runs
from peerassess.submissions.models import Answer
from tests.factories import make_assignment, make_course, make_review, make_submission
from tests.pages import rows_of, text_of
from tests.runs.classes import make_class, score_by_staff


@pytest.fixture
def staff(client_of, instructor):
    return client_of(instructor)


@pytest.fixture
def assignment(course):
    return make_class(course, phase="released")


def at(route, assignment, *arguments):
    return reverse(f"staff-{route}", args=[assignment.public_id, *arguments])


def run_of(assignment, kind="grading"):
    return execute(start_run(assignment, kind))


def ranking_of(page):
    return [row for row in rows_of(page) if len(row) == 9]


def test_staff_start_a_run_and_follow_it_to_its_end(staff, assignment):
    assert "No ranking yet" in text_of(staff.get(at("results", assignment)))
    options = {"kind": "grading", "grid_search": "on", "seed": 7}
    assert "Waiting to start" in text_of(staff.post(at("runs-start", assignment), options, follow=True))
    run = assignment.runs.get()
    assert (run.seed, run.parameters["grid_search"]) == (7, True)

    progress, attempt = at("runs-progress", assignment, run.pk), claim_job("run", run.pk)
    run.question_runs.create(question=assignment.questions.get(), progress=0.25)
    assert "25% done" in staff.get(progress).text

    attempt.fail("The disk is full.")
    assert staff.get(progress).headers["HX-Refresh"] == "true"
    assert "The latest calculation failed. The disk is full." in text_of(staff.get(at("results", assignment)))
    assert "Waiting" in text_of(staff.post(at("runs-retry", assignment, run.pk), follow=True))
    assert "was cancelled" in text_of(staff.post(at("runs-cancel", assignment, run.pk), follow=True))


@pytest.mark.parametrize(
    "options", [{"kind": "grading", "seed": "x"}, {"kind": "clustering", "groups": 0}, {}]
)
def test_bad_options_start_nothing(staff, assignment, options):
    assert staff.post(at("runs-start", assignment), options).status_code == 400
    assert not assignment.runs.exists()


def test_a_page_waits_for_a_run_that_is_due(staff, course):
    assignment = make_class(course)
    assert "A calculation is about to start" in text_of(staff.get(at("runs", assignment)))
    assert staff.get(at("runs-due", assignment)).status_code == 204
    start_due_runs()
    assert staff.get(at("runs-due", assignment)).headers["HX-Refresh"] == "true"
    assert "Working out the grades" in text_of(staff.get(at("runs", assignment)))


def test_another_courses_run_is_not_found(staff, assignment):
    foreign = start_run(make_class(make_course()), "grading")
    assert staff.get(at("runs-run", assignment, foreign.pk)).status_code == 404
    assert staff.post(at("runs-cancel", assignment, foreign.pk)).status_code == 404


def test_the_ranking_has_intervals_and_can_be_searched_and_ordered(staff, assignment):
    best = run_of(assignment).answer_results.get(rank=1)
    rows = ranking_of(staff.get(at("results", assignment)))
    assert [int(row[0]) for row in rows] == list(range(1, 13))
    assert rows[0][1] == best.answer.submission.authors.get().name
    shown = [float(rows[0][3]), *map(float, rows[0][4].split("–"))]
    assert shown == pytest.approx([best.grade, best.low, best.high], abs=0.051)

    found = ranking_of(staff.get(at("results", assignment), {"q": "student 11"}))
    assert [row[1] for row in found] == ["Student 11"]
    spreads = [float(row[7]) for row in ranking_of(staff.get(at("results", assignment), {"order": "spread"}))]
    assert spreads == sorted(spreads, reverse=True)


def test_staff_scores_call_for_a_new_run_which_compares_the_methods(staff, assignment, instructor):
    run_of(assignment)
    score_by_staff(instructor, assignment, [3, 8, 5, 9, 6])
    compare = at("results", assignment) + "?methods=1"
    text = text_of(staff.get(compare))
    assert "5 staff scores Work out the grades again" in text
    assert "Score at least five answers" in text

    run = run_of(assignment)
    for page in (staff.get(compare), staff.get(at("runs-run", assignment, run.pk))):
        compared = {row[0]: row[2] for row in rows_of(page) if len(row) == 3}
        errors = [each["rmse"] for each in run.question_runs.get().comparison]
        assert "Consensus Used" in compared
        assert list(map(float, compared.values())) == pytest.approx(errors, abs=0.0051)
        assert "Work out the grades again" not in text_of(page)


def test_graders_who_tell_no_answers_apart_are_counted_beside_the_chart(staff, assignment):
    Score.objects.filter(review__grader__name="Student 3").update(value=10)
    run_of(assignment)
    page = staff.get(at("results-graders", assignment), {"order": "agreement"})
    assert "1 reviewer is not shown" in text_of(page)
    assert rows_of(page)[-1][0].startswith("Student 3 ")
    assert rows_of(page)[-1][4] == "–"


def test_a_clustering_run_shows_its_elbow_and_then_its_measures(staff, assignment, instructor):
    page = at("runs-run", assignment, run_of(assignment, "clustering").pk)
    assert "still differ within groups" in staff.get(page).text
    assert "The groups as they were found" in text_of(staff.get(page))
    assert "Purity" not in text_of(staff.get(page))
    score_by_staff(instructor, assignment, [5] * 4)
    assert ["Purity", "1.00", "1.00"] in rows_of(staff.get(page))


def test_each_question_has_its_own_results(staff, course):
    assignment = make_class(course, questions=2)
    second = assignment.questions.last()
    Score.objects.filter(answer__question=second).delete()
    run_of(assignment)
    assert len(ranking_of(staff.get(at("results", assignment), {"question": "nonsense"}))) == 12
    empty = staff.get(at("results", assignment), {"question": second.pk})
    assert "No answer to this question has a grade" in text_of(empty)


@pytest.mark.parametrize("text", ["", "One answer."])
def test_the_smallest_class_has_sound_pages(staff, course, student, assistant, text):
    assignment = make_assignment(course, "released")
    make_review(make_submission(assignment, student, text=text), assistant, 7)
    for kind in ("grading", "clustering"):
        assert "Finished" in text_of(staff.get(at("runs-run", assignment, run_of(assignment, kind).pk)))
    assert ranking_of(staff.get(at("results", assignment)))[0][:2] == ["1", student.name]
    assert "no agreement to measure" in text_of(staff.get(at("results-graders", assignment)))


def test_pages_make_the_same_queries_for_any_class(staff, course):
    counts = []
    for size in (4, 9):
        assignment = make_class(course, size, phase="released", words=80)
        answers = Answer.objects.filter(question__assignment=assignment).order_by("pk")
        original = answers[0].text
        for answer in answers[1:]:
            answers.filter(pk=answer.pk).update(text=f"{original} {answer.pk}")
        run_of(assignment)
        pages = [at(route, assignment) for route in ("results", "results-graders", "runs")]
        pages.append(at("runs-run", assignment, run_of(assignment, "clustering").pk))
        with CaptureQueriesContext(connection) as queries:
            assert "Shared wording" in [text_of(staff.get(page)) for page in pages][-1]
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_finished_calculation_leads_an_instructor_on_to_the_release(
    staff, assignment, assistant, client_of
):
    run = run_of(assignment)
    page, release = at("runs-run", assignment, run.pk), at("grades-release", assignment)

    assert f'href="{release}"' in staff.get(page).text
    assert f'href="{release}"' not in client_of(assistant).get(page).text
