from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from peerassess.courses.models import Mail
from peerassess.jobs.attempts import claim_job
from peerassess.jobs.models import BackgroundProcess
from peerassess.jobs.presence import SILENCE, record_presence
from peerassess.runs.control import start_run
from peerassess.runs.models import Schedule
from peerassess.runs.schedules import start_due_runs
from tests.factories import make_assignment, make_course
from tests.pages import rows_of, text_of
from tests.runs.classes import make_class


@pytest.fixture
def site(client_of, admin):
    return client_of(admin)


def test_an_admin_follows_cancels_and_retries_any_courses_run(site, course):
    run = start_run(make_class(course), "grading")
    attempt = claim_job("run", run.pk)
    run.question_runs.create(question=run.assignment.questions.get(), progress=0.4)
    (row,) = rows_of(site.get(reverse("admin-runs")))
    assert row[1:3] == ["Informed search Intelligent Systems", "Running 40%"]
    assert row[4].endswith(" s")

    attempt.fail("The disk is full.")
    assert rows_of(site.get(reverse("admin-runs"), {"state": "failed"}))[0][2] == "Failed The disk is full."
    assert "No calculation matches" in text_of(site.get(reverse("admin-runs"), {"q": "biology"}))
    for action, state in (("retry", "Waiting"), ("cancel", "Cancelled")):
        assert rows_of(site.post(reverse(f"admin-runs-{action}", args=[run.pk]), follow=True))[0][2] == state
    assert site.post(reverse("admin-runs-cancel", args=[run.pk])).status_code == 409


def test_an_admin_schedules_on_the_courses_clock_then_pauses_and_deletes(site, course, time_machine):
    time_machine.move_to(datetime(timezone.now().year - 1, 1, 10, tzinfo=UTC))
    assignment, year = make_assignment(course, "released"), timezone.now().year
    fields = {"assignment": assignment.public_id, "kind": "grading", "every": 24 * 60}
    refused = site.post(reverse("admin-schedules-new"), fields | {"at": f"{year}-01-01T07:00"})
    assert "That time has passed" in text_of(refused)

    listed = site.post(reverse("admin-schedules-new"), fields | {"at": f"{year}-01-20T07:00"}, follow=True)
    schedule = Schedule.objects.get()
    assert (schedule.at, schedule.every) == (datetime(year, 1, 20, 6, tzinfo=UTC), timedelta(days=1))
    assert rows_of(listed)[0][1:3] == ["Grading", "Every day"]
    assert rows_of(listed)[0][3].endswith("20 Jan, 07:00 CET")

    pause = reverse("admin-schedules-pause", args=[schedule.pk])
    assert rows_of(site.post(pause, follow=True))[0][3] == "Paused"
    assert rows_of(site.post(pause, {"resume": ""}, follow=True)) == rows_of(listed)
    assert rows_of(site.post(reverse("admin-schedules-delete", args=[schedule.pk]), follow=True)) == []


@pytest.mark.parametrize("route", ["admin-runs", "admin-schedules", "admin-schedules-new"])
def test_lists_make_the_same_queries_whatever_their_length(site, route):
    counts = []
    for _ in range(2):
        make_class(make_course(), 3)
        start_due_runs()
        with CaptureQueriesContext(connection) as queries:
            assert "Informed search" in text_of(site.get(reverse(route)))
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_the_status_page_names_the_process_that_is_missing(site):
    for role in BackgroundProcess.Role:
        record_presence(role)
    assert "Everything is running" in text_of(site.get(reverse("admin-status")))

    BackgroundProcess.objects.filter(role="scheduler").update(seen_at=timezone.now() - 2 * SILENCE)
    page = site.get(reverse("admin-status"))
    assert "A background process is not running" in text_of(page)
    assert [row[1] for row in rows_of(page)[:3]] == ["1 running", "1 running", "Not running"]


def test_failed_mail_is_listed_with_its_cause_and_can_be_sent_again(site, deliver):
    Mail.objects.create(
        key="key",
        address="ana@example.edu",
        subject="Your grade",
        state=Mail.State.FAILED,
        error="Mailbox full",
        expires_at=timezone.now() + timedelta(days=1),
    )
    address, subject, _, cause = rows_of(site.get(reverse("admin-status")))[-1]
    assert (address, subject, cause) == ("ana@example.edu", "Your grade", "Mailbox full")
    assert "1 message is queued again" in text_of(site.post(reverse("admin-status-resend"), follow=True))
    assert [mail.to for mail in deliver()] == [["ana@example.edu"]]
