import signal

import psutil

from peerassess.runs.control import cancel_run, retry_run, start_run
from peerassess.runs.models import Part, Run
from tests.factories import make_course, make_user
from tests.runs.classes import make_class
from tests.services.servers import wait_for


def computations(worker):
    return [child for child in worker.children() if child.status() != psutil.STATUS_ZOMBIE]


def state_of(run):
    run.refresh_from_db()
    return run.state


def test_a_long_run_on_real_workers(university, redis_server):
    university.serve("--only", "web", "--processes", "2")
    workers = university.serve("--only", "worker")
    worker = university.process_for("runs")
    # With the grid search, this would take minutes.
    run = start_run(make_class(make_course(), 2000, questions=4), "grading", grid_search=True)

    wait_for(lambda: run.parts.filter(state=Part.State.TAKEN).count() == 2)
    assert len(computations(worker)) == 2
    # A stopped process cannot notice anything itself, so this shows that it is killed.
    computations(worker)[0].send_signal(signal.SIGSTOP)
    cancel_run(run)
    wait_for(lambda: not computations(worker), 30, ignoring=[psutil.NoSuchProcess])
    assert state_of(run) == Run.State.CANCELLED
    assert Run.objects.current(run.assignment, "grading") is None

    retry_run(run)
    wait_for(lambda: computations(worker))[0].kill()
    wait_for(lambda: state_of(run) == Run.State.RUNNING and run.attempt == 3)
    assert "killed" in run.error

    assert workers.stop() == 0
    assert (state_of(run), run.setbacks) == (Run.State.QUEUED, 1)
    wait_for(lambda: not workers.family(), 20)

    redis_server.stop()
    assert "cannot be reached" in university.get("/admin/status/", make_user(is_admin=True))
    assert start_run(run.assignment, "clustering").state == Run.State.QUEUED
