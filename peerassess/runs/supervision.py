"""A worker's side of a run: it computes in a child process, vouches for it, and kills it when it must."""

import logging
import os
import sys
import threading
from time import monotonic

from django.db import Error as DatabaseError
from django.db import connection
from django.utils.translation import gettext as _

from peerassess.processes import spawn
from peerassess.runs.attempts import Attempt, claim, under_way
from peerassess.runs.control import send
from peerassess.runs.execution import work

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 1.0
# A process takes seconds to start, in which one that is running gets through many small questions.
SECONDS_BEFORE_HELP = 4.0
NICENESS = 10  # When the processors are busy, students' requests come first.
worker_is_stopping = threading.Event()


def take_on(run_id: int) -> None:
    """Begin the run or, if it is under way, help with its remaining questions."""
    if attempt := claim(run_id):
        _supervise(attempt, prepare=True)
    elif (attempt := under_way(run_id)) and attempt.waiting_parts.exists():
        _supervise(attempt, prepare=False)


def compute(run_id: int, number: int, prepare: bool) -> None:
    """The child process."""
    try:
        work(Attempt(run_id, number), prepare=prepare)
    except Exception as error:
        logger.exception("Run %s, attempt %s broke off", run_id, number)
        cause = _("The computation met an error (%(kind)s); the worker's log has the details.")
        try:
            connection.close()
            Attempt(run_id, number).break_off(cause % {"kind": type(error).__name__})
        except DatabaseError:
            sys.exit(1)


def _supervise(attempt: Attempt, *, prepare: bool) -> None:
    child = spawn(f"{__name__}.compute", attempt.run_id, attempt.number, prepare)
    ask_for_help_at = monotonic() + SECONDS_BEFORE_HELP
    try:
        if sys.platform != "win32" and child.pid:
            os.setpriority(os.PRIO_PROCESS, child.pid, os.nice(0) + NICENESS)
        while child.is_alive() and not worker_is_stopping.is_set():
            try:
                if not attempt.beat():
                    child.join(HEARTBEAT_SECONDS)  # It may have just published, and be tidying up.
                    return
                if monotonic() > ask_for_help_at and attempt.waiting_parts.exists():
                    send(attempt.run_id)
                    ask_for_help_at = float("inf")
            except DatabaseError:
                connection.close()  # The database may be restarting, which a computation can sit out.
            child.join(HEARTBEAT_SECONDS)
    finally:
        child.kill()
        child.join()
    if child.exitcode and worker_is_stopping.is_set():
        attempt.hand_back()
    elif child.exitcode:
        attempt.break_off(_("The computation was killed, perhaps for lack of memory."))
