import pytest
from django.utils import timezone

from peerassess.runs import attempts
from peerassess.runs.attempts import PATIENCE, claim, recover_runs
from peerassess.runs.control import cancel_run, retry_run, start_run
from peerassess.runs.execution import execute, work
from peerassess.runs.models import AnswerResult, Part, Run
from tests.runs.classes import fall_silent


def fresh(run):
    run.refresh_from_db()
    return run


def test_a_run_is_claimed_once(assignment):
    run = start_run(assignment, "grading")
    assert claim(run.pk).number == 1
    assert claim(run.pk) is None


def test_a_worker_given_up_for_dead_can_change_nothing(assignment):
    run = start_run(assignment, "grading")
    ghost = claim(run.pk)
    fall_silent(run)
    recover_runs()
    successor = claim(run.pk)

    work(ghost, prepare=True)
    ghost.fail("Too late.")
    ghost.break_off("Too late.")
    assert (fresh(run).state, run.attempt, run.parts.count()) == ("running", 2, 0)

    work(successor, prepare=True)
    assert (fresh(run).state, run.error, run.answer_results.count()) == ("finished", "", 12)


def test_a_run_with_a_question_to_go_is_not_published(assignment):
    run = start_run(assignment, "grading")
    attempt = claim(run.pk)
    assert not attempt.publish()
    Run.objects.update(snapshot_at=timezone.now())
    run.parts.create(question=assignment.questions.get(), state=Part.State.TAKEN)
    assert not attempt.publish()
    run.parts.update(state=Part.State.DONE)
    assert attempt.publish()


def test_silent_workers_get_three_attempts_and_a_retry_gives_three_more(assignment, sent):
    run, states = start_run(assignment, "grading"), []
    for _ in range(6):
        if run.state == "failed":
            assert run.error == "The worker stopped responding. It was tried 3 times."
            retry_run(run)
        claim(run.pk)
        fall_silent(run)
        recover_runs()
        states.append(fresh(run).state)
    assert states == ["queued", "queued", "failed"] * 2
    assert len(sent) == 6


def test_a_run_that_a_worker_vouches_for_is_left_alone(assignment, time_machine):
    run = start_run(assignment, "grading")
    attempt = claim(run.pk)
    time_machine.move_to(timezone.now() + 100 * PATIENCE)
    attempt.beat()
    recover_runs()
    assert (fresh(run).state, run.attempt) == ("running", 1)


@pytest.mark.parametrize(("workers_are_busy", "outcome"), [(False, "failed"), (True, "queued")])
def test_an_unanswered_run_fails_unless_it_waits_behind_another(assignment, sent, workers_are_busy, outcome):
    if workers_are_busy:
        claim(start_run(assignment, "clustering").pk)
    run = start_run(assignment, "grading")
    for _ in range(attempts.MAX_RESENDS + 1):
        fall_silent(run)
        recover_runs()
    assert fresh(run).state == outcome
    assert ("No worker took up" in run.error) == (outcome == "failed")
    assert sent.count(run.pk) > attempts.MAX_RESENDS


def test_only_the_results_that_nobody_can_read_are_discarded(assignment):
    kept, abandoned = (execute(start_run(assignment, "grading")) for _ in range(2))
    Run.objects.filter(pk=abandoned.pk).update(state=Run.State.RUNNING)
    cancel_run(abandoned)
    attempts.discard_abandoned_results()
    assert set(AnswerResult.objects.values_list("run", flat=True)) == {kept.pk}
    assert Part.objects.get().run == kept
