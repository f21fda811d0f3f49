import json
import logging

import pytest
from django.db import IntegrityError, OperationalError
from django.urls import reverse

from peerassess.celery import app
from peerassess.logs import JsonFormatter
from peerassess.web.student import work
from tests.factories import make_assignment

SECRET = "s3cret words"


@pytest.fixture
def logged(caplog):
    """Call it for the lines so far. None of them may hold the secret."""
    caplog.handler.setFormatter(JsonFormatter())

    def lines():
        assert "s3cret" not in caplog.text
        return [json.loads(line) for line in caplog.text.splitlines()]

    return lines


def fail(*arguments, **options):
    raise IntegrityError(f"Failing row contains ({SECRET}).")


def test_a_page_that_fails_is_logged_by_route_and_stack(client_of, student, logged, monkeypatch):
    monkeypatch.setattr(work.drafts, "save_draft", fail)
    client = client_of(student)
    client.raise_request_exception = False
    page = reverse("work", args=[make_assignment(student.course).public_id])
    client.post(f"{page}?key=s3cret", {"answer-1": SECRET, "revision": 0})

    (line,) = logged()
    assert (line["level"], line["status"], line["error"]) == ("ERROR", 500, "IntegrityError")
    assert (line["method"], line["route"]) == ("POST", "assignments/<slug:assignment_id>/")
    assert line["stack"][-1].endswith("in fail")


def test_refused_requests_are_logged_without_their_paths(db, client, logged):
    client.handler.enforce_csrf_checks = True
    client.get("/join/s3cret/nowhere/")
    client.post(reverse("work", args=["s3cret"]))
    client.get("/", headers={"Host": "s3cret.example"})
    assert [line["status"] for line in logged()] == [404, 403, 400]


def test_a_task_that_fails_is_logged_without_its_error_text(logged):
    app.task(fail, name="tests.fail", shared=False).apply()
    (line,) = logged()
    assert "tests.fail" in line["message"]
    assert line["error"] == "IntegrityError"


def test_an_error_about_the_machine_is_quoted_but_not_its_details(logged):
    error = OperationalError(f"deadlock detected\nDETAIL: {SECRET}")
    logging.getLogger("peerassess").error("It failed: %s", error, exc_info=error)
    assert logged()[0]["cause"] == "deadlock detected"


def test_the_web_server_does_not_log_paths(logged):
    logging.getLogger("waitress").error("Exception while serving %s", "/join/s3cret/")
    assert logged()[0]["message"] == "Exception while serving"
