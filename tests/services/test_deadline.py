"""What reached a real server before the deadline is on time."""

import os
import signal
import time
from contextlib import closing
from http import HTTPStatus
from random import Random

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.urls import reverse
from django.utils import timezone

from peerassess.assignments.models import Assignment
from peerassess.submissions.models import Version
from tests.factories import make_assignment, make_course, make_students
from tests.services.posting import FormInTransit
from tests.services.site import Site
from tests.submissions.files import photo

MORE_THAN_THREADS = 12


@pytest.fixture(scope="module", params=["waitress on SQLite", "gunicorn on PostgreSQL"])
def site(request, tmp_path_factory, django_db_blocker):
    server, database = request.param.split(" on ")
    database_url = request.getfixturevalue("postgres").new_database() if database == "PostgreSQL" else ""
    site = Site(tmp_path_factory.mktemp("deadline"), database_url)
    site.use_server(server)
    with closing(site), django_db_blocker.unblock(), site.shared():
        site.serve("--only", "web", "--processes", "2")
        yield site


class LastSeconds:
    """A class that is handing in. The test says when the deadline is, so a slow machine changes nothing."""

    def __init__(self, site, size):
        self.site, self.assignment = site, make_assignment(make_course())
        self.assignment.questions.update(takes_attachments=True)
        self.question = self.assignment.questions.get()
        self.students = make_students(self.assignment.course, size)
        self.sessions = {each: site.cookie_of(each.user)["value"] for each in self.students}

    def hand_in(self, student, file=None, **how):
        fields = {f"answer-{self.question.pk}": f"Answer {student.pk}.", "revision": 0, "action": "hand-in"}
        if file:
            fields[f"files-{self.question.pk}"] = SimpleUploadedFile("proof.jpg", file)
        page = reverse("work", args=[self.assignment.public_id])
        return FormInTransit(self.site, page, self.sessions[student], fields, **how)

    def let_deadline_pass(self, seconds):
        time.sleep(0.2)
        self.assignment.submit_by = timezone.now()
        self.assignment.save()
        time.sleep(seconds)

    def on_time(self):
        versions = Version.objects.filter(
            submission__assignment=self.assignment, handed_in_at__lte=self.assignment.submit_by
        )
        return {each.handed_in_by: each for each in versions}


def test_hand_ins_that_wait_for_a_lock_and_for_a_thread_are_on_time(site):
    night = LastSeconds(site, MORE_THAN_THREADS + 1)
    *punctual, late = night.students
    with transaction.atomic(), connection.cursor() as cursor:  # On SQLite, that alone takes the write lock.
        if connection.vendor == "postgresql":
            cursor.execute(f"LOCK TABLE {Assignment._meta.db_table} IN ACCESS EXCLUSIVE MODE")
        forms = [night.hand_in(student) for student in punctual]
        night.let_deadline_pass(0.5)
        too_late = night.hand_in(late)
        assert not night.assignment.submissions.exists()
    assert [form.status() for form in forms] == [HTTPStatus.FOUND] * len(punctual)
    assert too_late.status() == HTTPStatus.BAD_REQUEST
    stored = {student: [*version.texts.values()] for student, version in night.on_time().items()}
    assert stored == {student: [f"Answer {student.pk}."] for student in punctual}


def test_a_hand_in_is_on_time_though_the_server_gets_no_processor_until_after_the_deadline(site):
    night, group = LastSeconds(site, 2), site.servings[0].process.pid
    punctual, late = night.students
    os.killpg(group, signal.SIGSTOP)
    try:
        in_time = night.hand_in(punctual)
        night.let_deadline_pass(0.5)
        too_late = night.hand_in(late)
    finally:
        os.killpg(group, signal.SIGCONT)
    assert (in_time.status(), too_late.status()) == (HTTPStatus.FOUND, HTTPStatus.BAD_REQUEST)
    assert list(night.on_time()) == [punctual]


def test_an_upload_counts_from_its_start_but_a_form_gains_nothing_by_stalling(site):
    night = LastSeconds(site, 4)
    *uploaders, staller, forger = night.students
    picture = photo() + Random(0).randbytes(300_000)
    uploads = [night.hand_in(student, picture, held_back=280_000) for student in uploaders]
    stalled = night.hand_in(staller, held_back=100)
    night.let_deadline_pass(1.5)
    for form in (*uploads, stalled):
        form.send_rest()
    earlier = f"t={night.assignment.opens_at.timestamp()}"
    forged = night.hand_in(forger, headers={"X-Request-Start": earlier, "Peerassess.request-times": earlier})
    assert [form.status() for form in uploads] == [HTTPStatus.FOUND] * 2
    assert stalled.status() == forged.status() == HTTPStatus.BAD_REQUEST
    files = {student: version.attachments.get().name for student, version in night.on_time().items()}
    assert files == dict.fromkeys(uploaders, "proof.jpg")
