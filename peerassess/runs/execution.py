"""The body of a run: a snapshot, then one question at a time, then publication."""

from collections.abc import Callable
from time import monotonic

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from clustering import ClusteringError
from peerassess.runs.attempts import Attempt, Superseded, claim, discard_results
from peerassess.runs.encoders import FINETUNED, delete_unused_models
from peerassess.runs.engines import cluster_part, fine_tune, grade_part
from peerassess.runs.models import Kind, Part, Run
from peerassess.runs.snapshots import inputs_of, take_snapshots

REPORT_SECONDS = 1.0
# Rough shares of the time, for the progress bar.
TRAINING = 0.6
STORING = 0.1


def execute(run: Run) -> Run:
    """Carry out a waiting run in this process, and return it as it ended."""
    if attempt := claim(run.pk):
        work(attempt, prepare=True)
    run.refresh_from_db()
    return run


def work(attempt: Attempt, *, prepare: bool) -> None:
    """Compute questions until none is waiting. Whoever finishes the last one publishes the run."""
    run = Run.objects.select_related("assignment").get(pk=attempt.run_id)
    try:
        if prepare:
            _prepare(attempt, run)
        while part := attempt.take_part():
            _compute(attempt, part)
    except Superseded:
        return
    except ClusteringError as error:
        attempt.fail(str(error))
    if attempt.publish():
        delete_unused_models(run.assignment)


def _prepare(attempt: Attempt, run: Run) -> None:
    moment, snapshots = take_snapshots(run.assignment)
    if not snapshots:
        attempt.fail(_("There are no final answers to work on."))
    with attempt.writing():
        if attempt.number > 1:
            discard_results(run.pk)
        for snapshot in snapshots:
            snapshot.part.run, snapshot.part.state = run, Part.State.WAITING
            snapshot.part.save()
            snapshot.save(force_insert=True)
    if run.method == FINETUNED:
        fine_tune(attempt, run, _reporter(attempt, run.parts.all(), 0, TRAINING))
    with attempt.writing():
        # Only now may other workers take questions.
        Run.objects.filter(pk=run.pk).update(snapshot_at=moment)


def _compute(attempt: Attempt, part: Part) -> None:
    inputs = inputs_of(part)
    engine = grade_part if part.run.kind == Kind.GRADING else cluster_part
    report = _reporter(attempt, Part.objects.filter(pk=part.pk), part.progress, 1 - STORING)
    engine(attempt, part, inputs, report)
    part.state, part.progress, part.text_digest = Part.State.DONE, 1, inputs.text_digest
    with attempt.writing():
        part.save()


def _reporter(attempt: Attempt, parts: QuerySet[Part], start: float, end: float) -> Callable[[float], None]:
    reported_at = monotonic()

    def report(share: float) -> None:
        nonlocal reported_at
        if monotonic() - reported_at >= REPORT_SECONDS:
            with attempt.writing():
                parts.update(progress=start + share * (end - start))
            reported_at = monotonic()

    return report
