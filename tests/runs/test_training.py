"""The fine-tuned encoder waits for its scores, however the grouping is asked for."""

import pytest
from django.urls import reverse

from peerassess.assignments.marks import plain_mark
from peerassess.groups.scoring import score_by_hand
from peerassess.refusals import Refused
from peerassess.runs.control import retry_run, run_settings_for
from peerassess.runs.schedules import start_due_runs
from tests.groups.classes import RIGHT, make_quiz
from tests.pages import text_of

WAITING = "The method that you chose learns from staff scores"


@pytest.fixture
def question(course, monkeypatch):
    for module in ("groups.training", "runs.control"):
        monkeypatch.setattr(f"peerassess.{module}.why_unavailable", lambda name: None)
    return make_quiz(course, RIGHT[:4], groups=None, encoder="xlm-r-finetuned")


def test_the_deadline_starts_no_run_and_the_last_score_does(question, assistant, client_of):
    assignment, site = question.assignment, client_of(assistant)
    page = reverse("staff-runs", args=[assignment.public_id])
    start_due_runs()
    assert WAITING in assignment.schedules.get().skipped_because

    for value, answer in enumerate(question.answers.all()):
        assert WAITING in text_of(site.get(page))
        assert not assignment.runs.exists()
        score_by_hand(assistant, answer, plain_mark(value))
    assert assignment.runs.get().state == "queued"
    assert WAITING not in text_of(site.get(page))


def test_equal_scores_for_every_answer_start_no_run(question, assistant):
    for answer in question.answers.all():
        score_by_hand(assistant, answer, plain_mark(7))
    assert not question.assignment.runs.exists()


def test_a_stale_button_says_what_the_grouping_waits_for(question, assistant, client_of):
    assignment = question.assignment
    address = reverse("staff-runs-start", args=[assignment.public_id])
    response = client_of(assistant).post(address, {"kind": "clustering"})
    assert (response.status_code, WAITING in response.text) == (400, True)
    assert not assignment.runs.exists()

    failed = assignment.runs.create(state="failed", **run_settings_for(assignment, "clustering"))
    with pytest.raises(Refused, match=WAITING):
        retry_run(failed)
