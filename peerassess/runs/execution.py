"""The body of a run: a snapshot, then the questions, then publication."""

from collections.abc import Callable
from importlib.metadata import version
from time import monotonic

from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from clustering import ClusteringError
from peerassess.jobs.attempts import Attempt, do_job_now
from peerassess.refusals import Refused
from peerassess.runs.encoders import FINETUNED, delete_unused_models
from peerassess.runs.engines import cluster_question, fine_tune, grade_questions
from peerassess.runs.models import QuestionRun, Run, RunKind
from peerassess.runs.snapshots import inputs_of, take_snapshots
from peerassess.runs.storing import discard_results

REPORT_SECONDS = 1.0
# Rough shares of the time, for the progress bar.
TRAINING = 0.6
STORING = 0.1


def execute(run: Run) -> Run:
    """Carry out a waiting run in this process, and return it as it ended."""
    do_job_now("run", run.pk)
    run.refresh_from_db()
    return run


def work(attempt: Attempt) -> None:
    """Compute questions until none is waiting. Whoever finishes the last one publishes the run."""
    run = Run.objects.select_related("assignment").get(pk=attempt.subject_id)
    try:
        if not attempt.is_helping:
            _prepare(attempt, run)
        while taken := _take_questions(attempt, run):
            _compute(attempt, run, taken)
    except ClusteringError as error:
        raise Refused(str(error)) from None
    if publish(attempt):
        delete_unused_models(run.assignment)


def publish(attempt: Attempt) -> bool:
    """Make the results visible, all at once, if every question is done."""
    unfinished = QuestionRun.objects.filter(run=OuterRef("pk")).exclude(state=QuestionRun.State.DONE)
    complete = _prepared(attempt.subject_id).filter(~Exists(unfinished))
    with attempt.writing():
        return bool(complete.update(state=Run.State.FINISHED, error="", finished_at=timezone.now()))


def waiting_questions(run_id: int) -> QuerySet[QuestionRun]:
    return QuestionRun.objects.filter(run__in=_prepared(run_id), state=QuestionRun.State.WAITING)


def mark_running(run_id: int) -> None:
    afresh = {"version": version("peerassess"), "started_at": timezone.now(), "snapshot_at": None}
    _active(run_id).update(state=Run.State.RUNNING, attempt=F("attempt") + 1, **afresh)


def mark_waiting(run_id: int, cause: str) -> None:
    _active(run_id).update(state=Run.State.QUEUED, error=cause, started_at=None)


def mark_failed(run_id: int, cause: str) -> None:
    _active(run_id).update(state=Run.State.FAILED, error=cause, finished_at=timezone.now())


def _active(run_id: int) -> QuerySet[Run]:
    return Run.objects.active().filter(pk=run_id)


def _prepared(run_id: int) -> QuerySet[Run]:
    return Run.objects.filter(pk=run_id, state=Run.State.RUNNING).exclude(snapshot_at=None)


def _take_questions(attempt: Attempt, run: Run) -> list[QuestionRun]:
    """Of those that nobody works on yet, all for grading, and the largest for grouping."""
    waiting = waiting_questions(run.pk).select_related("run", "question").order_by("-answers", "pk")
    with attempt.writing():
        taken = list(waiting if run.kind == RunKind.GRADING else waiting[:1])
        _rows_of(taken).update(state=QuestionRun.State.TAKEN)
    return taken


def _rows_of(question_runs: list[QuestionRun]) -> QuerySet[QuestionRun]:
    return QuestionRun.objects.filter(pk__in=[each.pk for each in question_runs])


def _prepare(attempt: Attempt, run: Run) -> None:
    moment, snapshots = take_snapshots(run.assignment)
    if not snapshots:
        raise Refused(_("There are no final answers yet."))
    with attempt.writing():
        if run.attempt > 1:
            discard_results(run.pk)
        for snapshot in snapshots:
            snapshot.question_run.run, snapshot.question_run.state = run, QuestionRun.State.WAITING
            snapshot.question_run.save()
            snapshot.save(force_insert=True)
    if run.method == FINETUNED:
        fine_tune(attempt, run, _reporter(attempt, run.question_runs.all(), 0, TRAINING))
    with attempt.writing():
        # Only now may other workers take questions.
        Run.objects.filter(pk=run.pk).update(snapshot_at=moment)


def _compute(attempt: Attempt, run: Run, taken: list[QuestionRun]) -> None:
    inputs = {question_run: inputs_of(question_run) for question_run in taken}
    report = _reporter(attempt, _rows_of(taken), taken[0].progress, 1 - STORING)
    if run.kind == RunKind.GRADING:
        grade_questions(attempt, run, inputs, report)
    else:
        cluster_question(attempt, taken[0], inputs[taken[0]], report)
    with attempt.writing():
        for question_run, given in inputs.items():
            question_run.state, question_run.progress = QuestionRun.State.DONE, 1
            question_run.text_digest = given.text_digest
            question_run.save()


def _reporter(
    attempt: Attempt, question_runs: QuerySet[QuestionRun], start: float, end: float
) -> Callable[[float], None]:
    reported_at = monotonic()

    def report(share: float) -> None:
        nonlocal reported_at
        if monotonic() - reported_at >= REPORT_SECONDS:
            with attempt.writing():
                question_runs.update(progress=start + share * (end - start))
            reported_at = monotonic()

    return report
