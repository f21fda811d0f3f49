import pytest
from django.urls import reverse

from tests.lms.lti.stand_in import Canvas, Moodle
from tests.lms.lti.visits import connect, register, work


@pytest.fixture
def lms(request, db, settings):
    """A registered Canvas, unless the test is marked `on_both`."""
    with {"canvas": Canvas, "moodle": Moodle}[getattr(request, "param", "canvas")](settings.SITE_URL) as lms:
        yield register(lms)


@pytest.fixture
def staff(instructor, client_of):
    return client_of(instructor)


@pytest.fixture
def teacher(lms, instructor, staff):
    """The instructor as the platform knows them, once they have connected the course."""
    return connect(lms, instructor, staff)


@pytest.fixture
def sync(teacher, course, staff):
    """Press the button, let the worker run, and get the Platform tab."""

    def synced():
        staff.post(reverse("staff-platform-sync", args=[course.public_id]))
        work()
        return staff.get(reverse("staff-platform", args=[course.public_id]))

    return synced
