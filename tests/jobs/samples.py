"""Waiting work for each kind of job. The fault tests, here and in tests/services, use them all."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from unittest import mock

from django.conf import settings
from django.test import Client
from django.utils import timezone

from peerassess.assignments.marks import plain_mark
from peerassess.courses.lifecycle import set_archived
from peerassess.courses.mail import Letter, queue_letters
from peerassess.courses.models import Course, Mail
from peerassess.grades.models import AutoRelease, Override
from peerassess.grades.releasing import releases
from peerassess.groups.models import StoredSuggestion, Workspace
from peerassess.groups.scoring import score_by_hand
from peerassess.jobs.attempts import do_job_now
from peerassess.jobs.kinds import WHOLE_SITE
from peerassess.lms.lti.models import Connection
from peerassess.lms.transfers import imports, stages
from peerassess.runs.control import start_run
from peerassess.workflows.purge import request_purge
from tests.factories import make_assignment, make_course, make_member, make_user
from tests.grades.classes import make_class as make_graded_class
from tests.grades.classes import release
from tests.groups.classes import RIGHT, answer_of, make_quiz
from tests.lms.lti.stand_in import Canvas, Moodle
from tests.lms.lti.visits import connect, place, register
from tests.runs.classes import make_class


@dataclass
class WaitingWork:
    subject_id: int
    is_done_once: Callable[[], bool]
    has_failed: Callable[[], bool] | None = None  # By its own row. None: only the status page says so.


def _stored(row, field):
    return lambda: type(row).objects.values_list(field, flat=True).get(pk=row.pk)


def _gave_up(row, field):
    return lambda: "It was tried 3 times." in _stored(row, field)()


def _instructor():
    return make_member(make_course(), "instructor")


def _platform(request, stand_in):
    stack = ExitStack()
    request.addfinalizer(stack.close)
    return stack.enter_context(stand_in(settings.SITE_URL))


def _connected(lms, instructor):
    browser = Client()
    browser.force_login(instructor.user)
    register(lms).enrol("Ana Li")
    return connect(lms, instructor, browser), Connection.objects.get(course=instructor.course)


def a_run(request):
    run = start_run(make_class(make_course(), 4, phase="released"), "grading")
    return WaitingWork(
        run.pk,
        lambda: (_stored(run, "state")(), run.answer_results.count()) == ("finished", 4),
        _gave_up(run, "error"),
    )


def a_release(request):
    instructor = _instructor()
    with mock.patch.object(releases, "MAX_STUDENTS_AT_ONCE", 0):
        asked = release(instructor, make_graded_class(instructor.course).assignment)
    return WaitingWork(
        asked.pk,
        lambda: asked.grades.count() == asked.grades.current().count() == 4,
        lambda: _stored(asked, "state")() == "failed",
    )


def a_release_date(request):
    """Staff grade it, so that one turn of the job asks for the release."""
    course = make_course()
    assignment = make_assignment(course, "grading", mode="staff", auto_release_at=timezone.now())
    Override.objects.create(assignment=assignment, member=make_member(course), part="final", value=8)
    return WaitingWork(
        assignment.pk,
        lambda: assignment.releases.count() == 1,
        lambda: AutoRelease.objects.get(assignment=assignment).obstacles == ["release-failed"],
    )


def an_import(request):
    instructor = _instructor()
    checked = imports.start_roster_import(
        instructor, stages.TransferUpload("", "name,email\nAda Okoye,ada@example.edu")
    )
    with mock.patch.object(imports, "BIG_ROWS", 0):
        transfer = imports.confirm_import(checked)
    students = instructor.course.members.students()
    return WaitingWork(transfer.pk, lambda: students.count() == 1, _gave_up(transfer, "error"))


def suggestions(request):
    instructor = _instructor()
    question = make_quiz(instructor.course)
    score_by_hand(instructor, answer_of(question, RIGHT[0]), plain_mark(10))
    stored = StoredSuggestion.objects.filter(answer__question=question)
    return WaitingWork(question.pk, stored.exists, _gave_up(Workspace(pk=question.pk), "error"))


def a_purge(request):
    instructor = _instructor()
    make_graded_class(instructor.course)
    set_archived(instructor, True)
    request_purge(make_user(is_admin=True), instructor.course)
    course = Course.objects.filter(pk=instructor.course_id)
    return WaitingWork(instructor.course_id, lambda: not course.exists())


def a_letter(request):
    smtp = request.getfixturevalue("smtp")
    queue_letters([Letter("news", make_member(make_course(), email="news@example.edu"), "Subject", "Body")])
    letter = Mail.objects.get(key="news")
    return WaitingWork(WHOLE_SITE, lambda: len(smtp.of("news@example.edu")) == 1, _gave_up(letter, "error"))


def a_roster(request):
    instructor = _instructor()
    _, connection = _connected(_platform(request, Canvas), instructor)
    students = instructor.course.members.students()
    return WaitingWork(connection.pk, lambda: students.count() == 1, _gave_up(connection, "sync_error"))


def a_passback(request):
    lms, instructor = _platform(request, Moodle), _instructor()
    teacher, connection = _connected(lms, instructor)
    do_job_now("roster", connection.pk)
    assignment = make_assignment(instructor.course, "grading", points=20)
    place(lms, teacher, assignment)
    ana = instructor.course.members.students().get()
    Override.objects.create(assignment=assignment, member=ana, part="final", value=8)
    release(instructor, assignment)
    return WaitingWork(
        assignment.platform_column.pk,
        lambda: lms.gradebook == {assignment.title: {"Ana Li": 16}} and len(lms.requests_for("/scores")) == 1,
    )


SAMPLES = {
    "run": a_run,
    "release": a_release,
    "auto-release": a_release_date,
    "transfer": an_import,
    "suggestions": suggestions,
    "purge": a_purge,
    "mail": a_letter,
    "roster": a_roster,
    "passback": a_passback,
}
