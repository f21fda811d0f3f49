import pytest
from django.db.models import Count

from peerassess.courses.models import Section, Team
from tests.factories import make_assignment, make_course, make_member, make_students, make_submission
from tests.forms import form_data
from tests.pages import rows_of, text_of
from tests.reviews.pages import url


@pytest.fixture
def staff(instructor, client_of):
    return client_of(instructor)


def add(staff, course, **typed):
    return staff.post(
        url("staff-roster-add", course), {"name": "Ada", "role": "student"} | typed, follow=True
    )


def change(staff, course, people, action, name=""):
    form = {"member": [each.pk for each in people], "action": action, "name": name}
    return staff.post(url("staff-roster-change", course), form)


def test_a_person_is_added_once_and_can_be_found(course, student, staff):
    page = add(staff, course, name="<b>Ada</b>", email="Ada@example.edu", section="Lab 1", team="Owls")
    assert "Give them a personal link" in text_of(page)
    assert "would belong to both <b>Ada</b> and Eve" in text_of(
        add(staff, course, name="Eve", email="ada@example.edu")
    )
    found = rows_of(staff.get(url("staff-roster", course), {"q": "owls\0"}))
    assert found == [["", "<b>Ada</b> ada@example.edu", "Not joined", "Lab 1", "Owls"]]


def test_the_log_says_what_changed_but_keeps_no_name(course, student, staff):
    address = url("staff-roster-person", course, student.pk)
    staff.post(address, form_data(staff.get(address), "email") | {"name": "Ada", "team": "Owls"})
    (line,) = rows_of(staff.get(url("staff-log", course), {"member": student.pk}))
    assert line[2:] == ["Changed roster details name", "Ada", "Team: none → became Owls"]
    assert "Ada" not in str(course.events.values().get())


def test_ticked_people_change_together_and_only_in_this_course(course, staff):
    students = make_students(course, 2)
    change(staff, course, students, "section", "Lab 1")
    assert Section.objects.get().members.count() == 2
    assert change(staff, course, [*students, make_member(make_course())], "drop").status_code == 400
    assert course.members.students().count() == 2


@pytest.mark.parametrize(
    ("in_sections", "sizes"), [((7,), [2, 2, 3]), ((4, 3), [2, 2, 3]), ((1, 6), [1, 3, 3])]
)
def test_teams_are_drawn_evenly_within_sections(course, staff, in_sections, sizes):
    for number, size in enumerate(in_sections):
        make_students(course, size, section=Section.objects.create(course=course, name=f"Lab {number}"))
    staff.post(url("staff-roster-teams-draw", course), {"size": 3})
    teams = course.teams.annotate(size=Count("members"), sections=Count("members__section", distinct=True))
    assert sorted(teams.values_list("size", "sections")) == [(size, 1) for size in sizes]


def test_a_teams_work_stays_until_its_last_author_drops(course, staff):
    team = make_students(course, 2, team=Team.objects.create(course=course, name="Owls"))
    assignment = make_assignment(course, "reviewing", in_teams=True)
    make_submission(assignment, *team)
    for member, left_in_pool in zip(team, (1, 0), strict=True):
        change(staff, course, [member], "drop")
        assert assignment.submissions.in_pool().count() == left_in_pool


@pytest.mark.parametrize("route", ["staff-roster-drop", "staff-roster-disconnect", "staff-roster-person"])
def test_the_last_instructor_cannot_leave(course, instructor, staff, route):
    make_member(course, "instructor", user=None)
    address, form = url(route, course, instructor.pk), {"name": "Grace", "role": "assistant"}
    assert "A course needs an instructor" in staff.post(address, form).text
    make_member(course, "instructor")
    assert staff.post(address, form).url == "/"


def test_a_disconnected_place_keeps_its_work(course, student, staff, client_of):
    assignment = make_assignment(course, "reviewing")
    make_submission(assignment, student)
    staff.post(url("staff-roster-disconnect", course, student.pk))
    assert client_of(student).get(url("work", assignment)).status_code == 404
    assert student.submissions.in_pool().exists()


def test_assistants_read_the_roster_but_get_no_link_and_change_nothing(course, assistant, student, client_of):
    client = client_of(assistant)
    page = client.get(url("staff-roster", course))
    assert (student.name in text_of(page), course.join_code in page.text) == (True, False)
    assert change(client, course, [student], "drop").status_code == 404


@pytest.mark.parametrize(
    ("host", "is_warned"), [("127.0.0.1:8000", True), ("[::1]", True), ("testserver", False)]
)
def test_a_join_link_that_no_student_could_open_has_a_warning(course, staff, host, is_warned):
    page = staff.get(url("staff-roster", course), headers={"host": host})

    assert ("work only on this computer" in text_of(page)) is is_warned
