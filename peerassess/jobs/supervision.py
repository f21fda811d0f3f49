"""A worker's side of a job: it works in a child process, vouches for it, and kills it when it must."""

import logging
import os
import sys
import threading
from dataclasses import astuple
from multiprocessing.process import BaseProcess
from time import monotonic
from typing import Any

from django.db import Error as DatabaseError
from django.db import connection
from django.utils.translation import gettext as _

from peerassess.disk import full_disk_behind
from peerassess.jobs.attempts import Attempt, claim_job, send_job
from peerassess.jobs.models import Job
from peerassess.processes import spawn

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 1.0
SECONDS_TO_STOP = 2.0  # For a child whose attempt is over, to end the step that it is in.
# A process takes seconds to start, in which one that is running gets through many small pieces.
SECONDS_BEFORE_HELP = 4.0
NICENESS = 10  # When the processors are busy, students' requests come first.
worker_is_stopping = threading.Event()


def take_on(kind: str, subject_id: int) -> None:
    """Begin the job or, if it is under way and can be shared, help with it."""
    if attempt := claim_job(kind, subject_id):
        _supervise(attempt)
    elif job := Job.objects.filter(kind=kind, subject_id=subject_id, state=Job.State.RUNNING).first():
        attempt = Attempt.at(job, is_helping=True)
        if _wants_help(attempt):
            _supervise(attempt)


def work_as_child(*fields: Any) -> None:
    attempt = Attempt(*fields)
    try:
        attempt.perform()
    except Exception as error:
        if isinstance(error, MemoryError):
            logger.error("Job %s %s ran out of memory", attempt.kind_name, attempt.subject_id)
            cause = _("The job ran out of memory. Whoever runs this site can give the worker more.")
        elif full_disk_behind(error):
            logger.exception("Job %s %s met a full disk", attempt.kind_name, attempt.subject_id)
            cause = _("The server’s disk is full. Whoever runs this site has to make room.")
        else:
            logger.exception("Job %s %s broke off", attempt.kind_name, attempt.subject_id)
            cause = _("The job met an error (%(kind)s); the worker's log has the details.") % {
                "kind": type(error).__name__
            }
        # Its frames hold the arrays that filled the memory.
        error.__traceback__ = None
        try:
            connection.close()
            attempt.break_off(cause)
        except DatabaseError:
            sys.exit(1)


def _supervise(attempt: Attempt) -> None:
    child = spawn(f"{__name__}.work_as_child", *astuple(attempt))
    try:
        if attempt.kind.is_long and sys.platform != "win32" and child.pid:
            os.setpriority(os.PRIO_PROCESS, child.pid, os.nice(0) + NICENESS)
        _vouch_for(attempt, child)
        if worker_is_stopping.is_set() and child.exitcode != 0:
            attempt.hand_back()
        child.join(SECONDS_TO_STOP)
    finally:
        child.kill()
        child.join()
    if child.exitcode:
        attempt.break_off(_("The job was killed, perhaps for lack of memory."))


def _vouch_for(attempt: Attempt, child: BaseProcess) -> None:
    """Until the child, the attempt or this worker comes to an end."""
    ask_for_help_at = monotonic() + SECONDS_BEFORE_HELP
    while child.is_alive() and not worker_is_stopping.is_set():
        try:
            if not attempt.beat():
                return
            if monotonic() > ask_for_help_at and _wants_help(attempt):
                send_job(attempt.kind_name, attempt.subject_id)
                ask_for_help_at = float("inf")
        except DatabaseError:
            connection.close()  # The database may be restarting, which a computation can sit out.
        child.join(HEARTBEAT_SECONDS)


def _wants_help(attempt: Attempt) -> bool:
    return bool(attempt.kind.has_spare_work and attempt.kind.has_spare_work(attempt.subject_id))
