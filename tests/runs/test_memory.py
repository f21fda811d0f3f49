from dataclasses import astuple

import numpy as np
from django.urls import reverse

from peerassess.jobs.attempts import claim_job
from peerassess.jobs.supervision import work_as_child
from peerassess.runs.control import start_run
from tests.groups.classes import make_quiz
from tests.pages import text_of


def test_a_run_that_lacks_memory_says_so(course, assistant, client_of, monkeypatch, caplog):
    monkeypatch.setattr("clustering.encoders.lexical._gram", lambda matrix: np.empty(2**58))
    # The test's transaction lives in this connection.
    monkeypatch.setattr("django.db.connection.close", lambda: None)
    assignment = make_quiz(course, groups=None, encoder="lexical").assignment
    run = start_run(assignment, "clustering")
    while attempt := claim_job("run", run.pk):
        work_as_child(*astuple(attempt))

    page = client_of(assistant).get(reverse("staff-runs-run", args=[assignment.public_id, run.pk]))
    assert "The job ran out of memory." in text_of(page)
    assert "It was tried 3 times." in text_of(page)
    assert "ran out of memory" in caplog.text
    assert "Traceback" not in caplog.text
