import pytest
from django.urls import reverse

from peerassess.courses.models import Course
from tests.factories import make_assignment, make_user
from tests.forms import form_data
from tests.pages import rows_of, text_of
from tests.reviews.pages import url
from tests.submissions.pages import after, autosave, editor, hand_in, press
from tests.web.accounts.visits import register


@pytest.fixture
def staff(instructor, client_of):
    return client_of(instructor)


def test_only_appointed_instructors_create_courses(db, client_of):
    form = {"name": "Logic", "time_zone": "Asia/Tokyo"}
    assert client_of(make_user()).post(reverse("course-new"), form).status_code == 404
    teacher = client_of(make_user(can_teach=True))
    assert "valid choice" in text_of(teacher.post(reverse("course-new"), form | {"time_zone": "../etc"}))
    assert teacher.post(reverse("course-new"), form).url == url("staff-assignments", Course.objects.get())


def test_settings_are_logged_and_offer_a_copy(course, staff):
    page = staff.get(url("staff-course", course))
    assert url("staff-course-copy", course) in page.text
    staff.post(url("staff-course", course), form_data(page, "term") | {"admits_anyone": "on"})
    assert rows_of(staff.get(url("staff-log", course)))[0][-1] == "Admits anyone: no → became yes"


def test_an_archived_course_is_read_only_until_reopened(course, student, staff, client_of):
    assignment, client = make_assignment(course), client_of(student)
    hand_in(client, assignment, "First.")
    tab = editor(client, assignment, "Second.")

    staff.post(url("staff-course-archive", course), {"archived": "yes"})

    assert "First." in text_of(client.get(url("work", assignment)))
    assert "Archived courses" in text_of(staff.get("/"))
    assert "archived" in press(client, assignment, tab, "hand-in").text
    saved = client.post(url("work-autosave", assignment), tab, headers={"Accept": "text/plain"})
    assert (saved.status_code, saved.text) == (400, "This course is archived, so nothing in it can change.")
    assert staff.post(url("staff-roster-drop", course, student.pk)).status_code == 400
    assert register(reverse("join", args=[course.join_code])).status_code == 404

    staff.post(url("staff-course-archive", course), {"archived": "no"})
    press(client, assignment, tab, "hand-in")
    assert student.submissions.get().answers.get().text == "Second."


def test_viewing_as_a_student_shows_no_draft_before_its_deadline(course, student, staff, client_of):
    assignment = make_assignment(course)
    autosave(client_of(student), assignment, "Half-baked.")
    page = staff.get(url("staff-progress-student", assignment, student.pk))
    assert url("staff-view-as", assignment) in page.text

    page = staff.post(url("staff-view-as", assignment), {"member": student.pk}, follow=True)

    assert f"viewing this as {student}" in text_of(page)
    assert "Half-baked." not in page.text + staff.get(url("work-preview", assignment), follow=True).text
    with after(assignment.submit_by):
        assert "Half-baked." in staff.get(url("work", assignment)).text
