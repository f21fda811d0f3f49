"""One try at a run. Every write is conditional on its number, so a worker given up for dead does no harm."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from importlib.metadata import version
from itertools import islice
from operator import attrgetter

from django.db import connection, transaction
from django.db.models import Exists, F, Model, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from peerassess.runs.control import send
from peerassess.runs.models import AnswerResult, Cluster, GraderResult, Part, Run

logger = logging.getLogger(__name__)

BATCH = 2000
MAX_ATTEMPTS = 3
MAX_RESENDS = 15
PATIENCE = timedelta(seconds=60)


class Superseded(Exception):
    """The run was cancelled, or has been handed to another worker."""


@dataclass(frozen=True)
class Attempt:
    run_id: int
    number: int

    @property
    def _run(self) -> QuerySet[Run]:
        return Run.objects.filter(pk=self.run_id, attempt=self.number, state=Run.State.RUNNING)

    @property
    def waiting_parts(self) -> QuerySet[Part]:
        return Part.objects.filter(run__in=self._run.exclude(snapshot_at=None), state=Part.State.WAITING)

    def beat(self) -> bool:
        """Vouch for the attempt. False once it is over."""
        return bool(self._run.update(heartbeat_at=timezone.now()))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A short transaction, during which the attempt cannot be ended."""
        with transaction.atomic():
            if not self.beat():
                raise Superseded
            yield

    def store(self, rows: Iterable[Model]) -> None:
        """Save rows of one model that hold only numbers, in short batches."""
        remaining = iter(rows)
        while batch := list(islice(remaining, BATCH)):
            with self.writing():
                _insert(batch)

    def take_part(self) -> Part | None:
        """A question that nobody works on yet, the largest first."""
        with self.writing():
            part = self.waiting_parts.select_related("run", "question").order_by("-answers", "pk").first()
            if part:
                part.state = Part.State.TAKEN
                part.save(update_fields=["state"])
        return part

    def publish(self) -> bool:
        """Make the results visible, all at once, if every question is done."""
        unfinished = Part.objects.filter(run=OuterRef("pk")).exclude(state=Part.State.DONE)
        complete = self._run.exclude(snapshot_at=None).filter(~Exists(unfinished))
        return self._end(complete, state=Run.State.FINISHED, error="", finished_at=timezone.now())

    def fail(self, error: str) -> None:
        self._end(self._run, state=Run.State.FAILED, error=error, finished_at=timezone.now())

    def break_off(self, cause: str) -> None:
        """Queue the run again, unless it has had its attempts."""
        if self._run.filter(setbacks__gte=MAX_ATTEMPTS - 1).exists():
            self.fail(_("%(cause)s It was tried %(times)s times.") % {"cause": cause, "times": MAX_ATTEMPTS})
        else:
            self.hand_back(error=cause, setbacks=F("setbacks") + 1)

    def hand_back(self, **changes: object) -> None:
        if self._end(self._run, state=Run.State.QUEUED, started_at=None, **changes):
            send(self.run_id)

    def _end(self, run: QuerySet[Run], *, state: Run.State, **changes: object) -> bool:
        if ended := run.update(state=state, heartbeat_at=timezone.now(), **changes):
            logger.info("Run %s, attempt %s: %s", self.run_id, self.number, state)
        return bool(ended)


def claim(run_id: int) -> Attempt | None:
    """Begin a new attempt at a waiting run. Of several workers that try, one succeeds."""
    now = timezone.now()
    with transaction.atomic():
        claimed = Run.objects.filter(pk=run_id, state=Run.State.QUEUED).update(
            state=Run.State.RUNNING,
            attempt=F("attempt") + 1,
            version=version("peerassess"),
            started_at=now,
            heartbeat_at=now,
            snapshot_at=None,
            resends=0,
        )
        return under_way(run_id) if claimed else None


def under_way(run_id: int) -> Attempt | None:
    run = Run.objects.filter(pk=run_id, state=Run.State.RUNNING).first()
    return Attempt(run.pk, run.attempt) if run else None


def discard_results(run_id: int) -> None:
    for model in (AnswerResult, GraderResult, Cluster, Part):
        model.objects.filter(run_id=run_id).delete()


def recover_runs() -> None:
    """Requeue the runs whose workers fell silent, and send again those that the broker may have lost."""
    now = timezone.now()
    silent = Run.objects.filter(heartbeat_at__lt=now - PATIENCE)
    with transaction.atomic():
        # A worker that hangs while it writes must not hold up the sweep, and with it mail and schedules.
        for run in silent.filter(state=Run.State.RUNNING).select_for_update(skip_locked=True):
            Attempt(run.pk, run.attempt).break_off(_("The worker stopped responding."))

    # Waiting behind a run that is under way is no fault.
    workers_are_idle = not Run.objects.filter(state=Run.State.RUNNING).exists()
    unanswered = silent.filter(state=Run.State.QUEUED)
    unanswered.filter(resends__gte=MAX_RESENDS).update(
        state=Run.State.FAILED,
        finished_at=now,
        error=_("No worker took up this run. An admin can see on the status page whether one is running."),
    )
    for run in unanswered:
        if unanswered.filter(pk=run.pk).update(heartbeat_at=now, resends=run.resends + workers_are_idle):
            send(run.pk)


def discard_abandoned_results() -> None:
    """Free the space of what failed and cancelled runs had stored, which nobody can read."""
    abandoned = Run.objects.filter(state__in=[Run.State.FAILED, Run.State.CANCELLED])
    for run_id in abandoned.filter(parts__isnull=False).distinct().values_list("pk", flat=True):
        with transaction.atomic():
            if abandoned.filter(pk=run_id).update(snapshot_at=None):  # Locks out a retry meanwhile.
                discard_results(run_id)


def _insert(rows: list[Model]) -> None:
    """`bulk_create` prepares each value by itself, which costs almost half as much as computing it."""
    meta, quote = rows[0]._meta, connection.ops.quote_name
    names = [field.attname for field in meta.fields if not field.primary_key]
    table = f"{quote(meta.db_table)} ({', '.join(map(quote, names))})"
    values = list(map(attrgetter(*names), rows))
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in values:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(names))})", values)
