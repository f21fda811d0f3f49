"""Writing a run's results, which nobody reads until it has finished, and removing them if it never does."""

from collections.abc import Iterable
from operator import attrgetter

from django.db import transaction
from django.db.models import Model

from peerassess.batches import in_batches, insert_values
from peerassess.jobs.attempts import Attempt
from peerassess.runs.models import AnswerResult, Cluster, GraderResult, QuestionRun, Run

BATCH = 2000


def store(attempt: Attempt, rows: Iterable[Model]) -> None:
    """Save rows of one model that hold only numbers, in short batches."""
    for batch in in_batches(rows, BATCH):
        with attempt.writing():
            _insert(batch)


def discard_results(run_id: int) -> None:
    for model in (AnswerResult, GraderResult, Cluster, QuestionRun):
        model.objects.filter(run_id=run_id).delete()


def discard_abandoned_results() -> None:
    """Free the space of what failed and cancelled runs had stored, which nobody can read."""
    abandoned = Run.objects.filter(state__in=[Run.State.FAILED, Run.State.CANCELLED])
    for run_id in abandoned.filter(question_runs__isnull=False).distinct().values_list("pk", flat=True):
        with transaction.atomic():
            if abandoned.filter(pk=run_id).update(snapshot_at=None):  # Locks out a retry meanwhile.
                discard_results(run_id)


def _insert(rows: list[Model]) -> None:
    names = [field.attname for field in rows[0]._meta.fields if not field.primary_key]
    insert_values(type(rows[0]), names, map(attrgetter(*names), rows))
