import pytest
from django.utils import timezone

from peerassess.courses.models import Event
from peerassess.jobs.attempts import claim_job
from peerassess.refusals import Conflict, Refused
from peerassess.runs.control import cancel_run, retry_run, start_run
from peerassess.runs.execution import execute
from peerassess.runs.models import Run
from tests.factories import make_assignment, make_submission


def test_starting_only_queues_and_a_second_click_adds_nothing(assignment, instructor, sent):
    run = start_run(assignment, "grading", by=instructor)
    assert start_run(assignment, "grading", by=instructor) == run
    other = start_run(assignment, "grading", seed=1)

    assert sent == [run.pk, other.pk]
    assert (run.state, run.question_runs.count()) == ("queued", 0)
    assert Event.objects.get().actor == instructor


def test_a_cancelled_run_is_never_computed_until_it_is_retried(assignment, instructor, sent):
    run = start_run(assignment, "grading")
    cancel_run(run, by=instructor)
    assert claim_job("run", run.pk) is None
    with pytest.raises(Conflict, match="already ended"):
        cancel_run(run)

    retry_run(run, by=instructor)
    assert sent == [run.pk, run.pk]
    assert execute(run).state == "finished"
    assert sorted(Event.objects.values_list("action", flat=True)) == ["cancelled a run", "retried a run"]


@pytest.mark.parametrize("change", [cancel_run, retry_run])
def test_a_finished_run_never_changes(assignment, change):
    run = execute(start_run(assignment, "grading"))
    with pytest.raises(Conflict):
        change(run)
    assert Run.objects.current(assignment, "grading") == run


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        ("baking", {}, "grading or for clustering"),
        ("grading", {"seed": -1}, "seed"),
        ("grading", {"seed": 2**31}, "seed"),
        ("clustering", {"groups": 0}, "number of groups"),
    ],
)
def test_bad_options_are_refused(assignment, kind, options, cause):
    with pytest.raises(Refused, match=cause):
        start_run(assignment, kind, **options)


@pytest.mark.parametrize(
    ("fields", "kind", "cause"),
    [
        ({"phase": "submitting"}, "clustering", "no final answers"),
        ({}, "grading", "Nobody has finished a review"),
        ({"mode": "staff"}, "grading", "Staff grade this assignment"),
        ({"encoder": "fasttext"}, "clustering", "ENCODER_MODELS=fasttext=FILE"),
        ({"encoder": "../a-folder"}, "clustering", "cannot compare answers with"),
    ],
)
def test_a_run_that_cannot_work_is_refused_with_the_reason(course, student, fields, kind, cause):
    assignment = make_assignment(course, **{"phase": "grading"} | fields)
    make_submission(assignment, student)
    with pytest.raises(Refused, match=cause):
        start_run(assignment, kind)


def test_an_archived_course_gets_no_runs(assignment):
    assignment.course.archived_at = timezone.now()
    with pytest.raises(Refused, match="archived"):
        start_run(assignment, "grading")
