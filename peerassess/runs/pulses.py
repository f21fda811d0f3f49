"""Signs of life from the workers and the scheduler, for the status page."""

import os
import socket
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import Error as DatabaseError
from django.db import connection
from django.db.models import Count, Max, Q
from django.utils import timezone

from peerassess.runs.models import Pulse

INTERVAL = timedelta(seconds=10)
SILENCE = 4 * INTERVAL
KEPT_FOR = timedelta(days=7)


@dataclass(frozen=True)
class Presence:
    job: Pulse.Job
    alive: int = 0
    seen_at: datetime | None = None


def presences() -> list[Presence]:
    recent = Q(seen_at__gte=timezone.now() - SILENCE)
    rows = Pulse.objects.values_list("job").annotate(alive=Count("pk", filter=recent), last=Max("seen_at"))
    found = {job: figures for job, *figures in rows}
    return [Presence(job, *found.get(job, ())) for job in Pulse.Job]


def is_alive_here(job: str) -> bool:
    recent = Pulse.objects.filter(job=job, seen_at__gte=timezone.now() - SILENCE)
    return recent.filter(process__startswith=f"{socket.gethostname()}:").exists()


def record_pulse(job: str) -> None:
    Pulse.objects.update_or_create(
        job=job, process=f"{socket.gethostname()}:{os.getpid()}", defaults={"seen_at": timezone.now()}
    )


def keep_pulsing(jobs: Iterable[str]) -> None:
    threading.Thread(target=_pulse, args=(list(jobs),), daemon=True).start()


def delete_old_pulses() -> None:
    Pulse.objects.filter(seen_at__lt=timezone.now() - KEPT_FOR).delete()


def _pulse(jobs: list[str]) -> None:
    while True:
        with suppress(DatabaseError):
            for job in jobs:
                record_pulse(job)
        connection.close()
        time.sleep(INTERVAL.total_seconds())
