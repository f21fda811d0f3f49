"""What tests of real processes do and look at, over and over."""

from http import HTTPStatus

import psutil
from django.urls import reverse

from peerassess.runs.models import Run
from tests.factories import make_assignment, make_course, make_member
from tests.runs.classes import make_class
from tests.services.servers import wait_for


def quiet_class(**fields):
    """Twelve students in an assignment that is released, so that no run starts by itself."""
    return make_class(make_course(), phase="released", **fields)


def hand_in_at(site, text):
    """A new student hands in through the page, and gets an acknowledgement. Returns student and page."""
    assignment = make_assignment(make_course())
    student, page = make_member(assignment.course), reverse("work", args=[assignment.public_id])
    fields = {f"answer-{assignment.questions.get().pk}": text, "revision": 0, "action": "hand-in"}
    assert site.post(page, student.user, fields) == HTTPStatus.FOUND
    return student, page


def computations(worker):
    """They are the children of its fork server, which is its own child."""

    def living():
        forked = [each for child in worker.children() for each in child.children()]
        return ([each for each in forked if each.status() != psutil.STATUS_ZOMBIE],)

    return wait_for(living, ignoring=[psutil.NoSuchProcess])[0]


def loaded_by(processes, *packages):
    """Those of the packages whose compiled parts are in the memory of any of the processes."""
    paths = " ".join(library.path for each in processes for library in each.memory_maps())
    return [name for name in packages if f"/{name}/" in paths]


def ended(run):
    return wait_for(Run.objects.filter(pk=run.pk, finished_at__isnull=False).first)


def assert_graded_once(run, attempts=1):
    run = ended(run)
    rows = 12 * run.assignment.questions.count()
    assert (run.state, run.attempt, run.error) == ("finished", attempts, "")
    assert (run.answer_results.count(), run.grader_results.count()) == (rows, rows)
