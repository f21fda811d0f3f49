import pytest
from django.utils import timezone

from peerassess.jobs.attempts import PATIENCE, claim_job
from peerassess.jobs.sweeping import MAX_RESENDS, sweep_jobs
from peerassess.runs.control import cancel_run, retry_run, start_run
from peerassess.runs.execution import execute, publish
from peerassess.runs.models import AnswerResult, QuestionRun, Run
from peerassess.runs.storing import discard_abandoned_results
from tests.jobs.helpers import fall_silent


def fresh(run):
    run.refresh_from_db()
    return run


def test_a_run_is_claimed_once(assignment):
    run = start_run(assignment, "grading")
    assert claim_job("run", run.pk).number == 1
    assert claim_job("run", run.pk) is None


def test_a_worker_given_up_for_dead_can_change_nothing(assignment):
    run = start_run(assignment, "grading")
    ghost = claim_job("run", run.pk)
    fall_silent("run", run.pk)
    sweep_jobs()
    successor = claim_job("run", run.pk)

    ghost.perform()
    ghost.fail("Too late.")
    ghost.break_off("Too late.")
    assert (fresh(run).state, run.attempt, run.question_runs.count()) == ("running", 2, 0)

    successor.perform()
    assert (fresh(run).state, run.error, run.answer_results.count()) == ("finished", "", 12)


def test_a_run_with_a_question_to_go_is_not_published(assignment):
    run = start_run(assignment, "grading")
    attempt = claim_job("run", run.pk)
    assert not publish(attempt)
    Run.objects.update(snapshot_at=timezone.now())
    run.question_runs.create(question=assignment.questions.get(), state=QuestionRun.State.TAKEN)
    assert not publish(attempt)
    run.question_runs.update(state=QuestionRun.State.DONE)
    assert publish(attempt)


def test_silent_workers_get_three_attempts_and_a_retry_gives_three_more(assignment, sent):
    run, states = start_run(assignment, "grading"), []
    for _ in range(6):
        if run.state == "failed":
            assert run.error == "The worker stopped responding. It was tried 3 times."
            retry_run(run)
        claim_job("run", run.pk)
        fall_silent("run", run.pk)
        sweep_jobs()
        states.append(fresh(run).state)
    assert states == ["queued", "queued", "failed"] * 2
    assert len(sent) == 6


def test_a_run_that_a_worker_vouches_for_is_left_alone(assignment, time_machine):
    run = start_run(assignment, "grading")
    attempt = claim_job("run", run.pk)
    time_machine.move_to(timezone.now() + 100 * PATIENCE)
    attempt.beat()
    sweep_jobs()
    assert (fresh(run).state, run.attempt) == ("running", 1)


@pytest.mark.parametrize(("workers_are_busy", "outcome"), [(False, "failed"), (True, "queued")])
def test_an_unanswered_run_fails_unless_it_waits_behind_another(assignment, sent, workers_are_busy, outcome):
    if workers_are_busy:
        claim_job("run", start_run(assignment, "clustering").pk)
    run = start_run(assignment, "grading")
    for _ in range(MAX_RESENDS + 1):
        fall_silent("run", run.pk)
        sweep_jobs()
    assert fresh(run).state == outcome
    assert ("The job never started" in run.error) == (outcome == "failed")
    assert sent.count(run.pk) > MAX_RESENDS


def test_only_the_results_that_nobody_can_read_are_discarded(assignment):
    kept, abandoned = (execute(start_run(assignment, "grading")) for _ in range(2))
    Run.objects.filter(pk=abandoned.pk).update(state=Run.State.RUNNING)
    cancel_run(abandoned)
    discard_abandoned_results()
    assert set(AnswerResult.objects.values_list("run", flat=True)) == {kept.pk}
    assert QuestionRun.objects.get().run == kept
