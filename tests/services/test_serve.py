import json
import os
import re
import signal
import socket
import subprocess
import sys
from datetime import timedelta
from urllib.error import HTTPError

import pytest
from django.utils import timezone

from peerassess.runs.models import Run
from peerassess.submissions.models import Version
from tests.factories import make_course, make_user
from tests.runs.classes import make_class
from tests.services.observing import hand_in_at
from tests.services.servers import free_port, own_mounts, wait_for


def test_serve_runs_a_whole_site_and_stops_it(either_site):
    site = either_site
    site.needs_tables = False  # `serve` must make them itself.
    serving = site.serve()
    invitation = re.search(rf"first admin at {site.url}(\S+)", serving.output)[1]
    assert 'type="password"' in site.get(invitation)

    # Nobody starts this run: the scheduler sees that hand-in has closed.
    assignment = make_class(make_course(), phase="reviewing", submit_by=timezone.now() - timedelta(seconds=1))
    run = wait_for(assignment.runs.filter(state=Run.State.FINISHED).first)
    assert (run.kind, run.attempt, run.clusters.exists()) == ("clustering", 1, True)
    admin = make_user(is_admin=True)
    wait_for(lambda: "Everything is running" in site.get("/admin/status/", admin))

    with pytest.raises(HTTPError):
        site.get("/no/such/s3cret")
    if site.broker_url.startswith("sqla"):
        os.killpg(serving.process.pid, signal.SIGINT)  # As a terminal does on Ctrl-C.
        assert serving.process.wait(300) == 0
    else:
        assert serving.stop(signal.SIGTERM) == 0
    wait_for(lambda: not serving.family())
    lines = [json.loads(line) for line in serving.output.splitlines() if line.startswith("{")]
    complaints = [line["message"] for line in lines if line["level"] != "INFO"]
    assert [message for message in complaints if "superuser privileges" not in message] == ["Not Found"]
    assert "Traceback" not in serving.output
    assert "s3cret" not in serving.output


def test_a_dead_child_is_restarted_and_a_killed_serve_leaves_only_its_data(one_machine):
    serving = one_machine.serve()
    scheduler = serving.process_for("scheduler")
    scheduler.kill()
    wait_for(lambda: serving.process_for("scheduler") != scheduler)
    assert "The scheduler ended with status -9" in serving.output
    assert len(serving.family()) >= 5

    student, page = hand_in_at(one_machine, "Kept on disk.")
    serving.stop(signal.SIGKILL)
    wait_for(lambda: not serving.family())
    one_machine.serve("--only", "web")
    assert "Kept on disk." in one_machine.get(page, student.user)
    assert Version.objects.count() == 1


def test_a_taken_port_is_named(one_machine):
    with socket.create_server(("127.0.0.1", one_machine.port)):
        serving = one_machine.launch()
        assert serving.process.wait(300) == 1
    assert serving.output.startswith(f"Error: Cannot listen on 127.0.0.1, port {one_machine.port}")


def test_a_timeout_that_would_stop_every_request_is_named(one_machine):
    one_machine.environment["REQUEST_TIMEOUT"] = "0"
    serving = one_machine.launch()
    assert serving.process.wait(300) == 1
    assert serving.output.startswith("Error: REQUEST_TIMEOUT is a number of seconds")


@pytest.mark.parametrize(("quota", "most"), [("max", 8), ("100000", 1)])
def test_there_is_a_web_process_for_each_core_that_a_container_may_use(quota, most):
    container = 'mount -t tmpfs limits /sys/fs/cgroup && echo $0 100000 > /sys/fs/cgroup/cpu.max && exec "$@"'
    ask = "from peerassess.cli.serve import one_for_each_core; print(one_for_each_core())"
    said = subprocess.check_output([*own_mounts(), "sh", "-c", container, quota, sys.executable, "-c", ask])
    assert int(said) == min(len(os.sched_getaffinity(0)), most)


def test_an_unreachable_database_is_named_without_its_password(one_machine):
    one_machine.environment["DATABASE_URL"] = f"postgres://app:hunter2@127.0.0.1:{free_port()}/app"
    serving = one_machine.launch()
    assert serving.process.wait(300) == 1
    assert serving.output.startswith("Error: Cannot reach the database")
    assert "hunter2" not in serving.output
