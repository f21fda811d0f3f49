from django.test import Client

from peerassess.grades.models import Override
from tests.factories import make_assignment, make_course, make_member
from tests.grades.classes import release
from tests.lms.lti.stand_in import Moodle
from tests.lms.lti.visits import connect, place, register
from tests.services.servers import wait_for


def test_workers_fetch_the_roster_and_send_released_grades_unasked(one_machine, settings):
    one_machine.serve()
    course, browser = make_course(), Client()
    instructor, assignment = make_member(course, "instructor"), make_assignment(course, "grading", points=20)
    browser.force_login(instructor.user)
    with Moodle(settings.SITE_URL) as lms:
        register(lms).enrol("Ana Li")
        place(lms, connect(lms, instructor, browser), assignment)
        ana = wait_for(course.members.students().first)
        Override.objects.create(assignment=assignment, member=ana, part="final", value=8)
        release(instructor, assignment)
        wait_for(lambda: lms.gradebook == {assignment.title: {"Ana Li": 16}})
