import csv

import pytest
from django.urls import reverse
from django.utils import timezone

from peerassess.accounts.models import User
from tests.factories import make_member, make_user
from tests.forms import form_data
from tests.pages import text_of
from tests.reviews.pages import url
from tests.submissions.pages import after
from tests.web.accounts.visits import PASSWORD, link_in, register, sign_in, who_is_in


@pytest.fixture
def staff(instructor, client_of):
    return client_of(instructor)


@pytest.fixture
def row(course):
    return make_member(
        course, user=None, name="Lovelace, Ada", email="ada@example.edu", student_id="20261815"
    )


@pytest.fixture
def open_link(course):
    return reverse("join", args=[course.join_code])


def personal_link(staff, row):
    return link_in(staff.post(url("staff-roster-link", row.course, row.pk)).text)


def holder(row):
    row.refresh_from_db()
    return row.user


def decide(staff, course, applicants, action="approve"):
    """Tick them on the page of requests, leave its suggestions as they are, and press a button."""
    address = url("staff-roster-requests", course)
    form = form_data(staff.get(address), "member") | {"member": [each.pk for each in applicants]}
    return staff.post(address, form | {"action": action})


def test_a_newcomer_waits_until_approved(course, staff, open_link):
    page = register(open_link)
    assert "You have asked to join" in text_of(page)
    assert "Waiting for approval: an instructor" in text_of(page.client.get("/"))
    assert not course.members.students().exists()
    for address in ("/", url("staff-roster", course)):
        assert "1 person is waiting" in text_of(staff.get(address))

    decide(staff, course, who_is_in(page).memberships.all())

    assert f"You are a student in: {course}" in text_of(page.client.get("/"))


def test_a_declined_request_leaves_nothing(course, staff, open_link):
    page = register(open_link)
    decide(staff, course, who_is_in(page).memberships.all(), "decline")
    assert "You are not in a course yet" in text_of(page.client.get("/"))


def test_an_open_course_admits_at_once_but_not_in_anothers_name(course, row, open_link):
    course.admits_anyone = True
    course.save()
    assert f"You are in {course}" in text_of(register(open_link, "grace", name="Grace Hopper"))
    assert "You have asked to join" in text_of(register(open_link, "eve", email=row.email))
    assert "You have asked to join" in text_of(register(open_link, "mallory", student_id=row.student_id))
    assert holder(row) is None


def test_approval_suggests_the_roster_row(course, staff, row, open_link):
    ada = who_is_in(register(open_link))
    decide(staff, course, ada.memberships.all())
    assert (holder(row), course.members.students().count()) == (ada, 1)


def test_two_who_claim_one_row_need_the_instructors_choice(course, staff, row, open_link):
    ada, eve = (who_is_in(register(open_link, name, student_id=row.student_id)) for name in ("ada", "eve"))
    assert "Choose which student" in decide(staff, course, eve.memberships.all()).text

    staff.post(url("staff-roster-match", course, ada.memberships.get().pk), {"row": row.pk})
    decide(staff, course, eve.memberships.all())

    assert (holder(row), eve.memberships.active().get().student_id) == (ada, "")


def test_a_request_cannot_be_matched_to_staff(course, staff, open_link):
    colleague = make_member(course, "instructor", user=None)
    applicant = who_is_in(register(open_link)).memberships.get()
    form = {"only": applicant.pk, f"row-{applicant.pk}": colleague.pk}
    assert staff.post(url("staff-roster-requests", course), form).status_code == 400
    assert holder(colleague) is None


def test_confirming_a_roster_address_needs_no_approval(row, student, open_link, deliver, client_of):
    page = register(open_link, email="Ada@example.edu")
    link = link_in(deliver()[0].body)
    assert client_of(student).post(link).status_code == 404
    page.client.get(link)
    assert holder(row) is None

    page.client.post(link)

    assert who_is_in(page).memberships.get() == row


def test_signing_in_with_a_proved_address_claims_new_places(row):
    ada = make_user(email=row.email, email_is_verified=True, password=PASSWORD)
    sign_in(ada.username)
    assert holder(row) == ada


def test_the_open_link_ends_when_replaced_and_readmits_nobody(course, staff, student, open_link, client_of):
    staff.post(url("staff-roster-drop", course, student.pk))
    assert "You were dropped" in text_of(client_of(student).post(open_link))
    staff.post(url("staff-roster-join-link", course))
    assert "no longer works" in register(open_link).text
    assert not User.objects.filter(username="ada").exists()


def test_a_personal_link_lets_one_person_in_and_replaces_earlier_ones(staff, row, client):
    earlier, link = personal_link(staff, row), personal_link(staff, row)
    assert [client.get(each).status_code for each in (earlier, link)] == [404, 200]
    assert who_is_in(register(link)) == holder(row)
    assert register(link, "eve").status_code == 404
    assert row.events.last().action == "joined by a personal link"


def test_a_personal_link_lasts_thirty_days(staff, row, client):
    link = personal_link(staff, row)
    for days, status in [(29, 200), (30, 404)]:
        with after(timezone.now(), days=days, minutes=1):
            assert client.get(link).status_code == status


def test_a_classmate_cannot_take_a_second_place_or_spend_the_link(staff, row, student, client_of):
    link = personal_link(staff, row)
    assert "already has a place" in text_of(client_of(student).post(link))
    assert who_is_in(register(link)) == holder(row)


def test_a_students_link_does_not_open_the_place_once_it_is_staff(course, staff, row):
    link = personal_link(staff, row)
    staff.post(url("staff-roster-person", course, row.pk), {"name": row.name, "role": "instructor"})
    assert register(link).status_code == 404


def test_a_row_without_a_name_takes_its_holders(course, staff):
    row = make_member(course, user=None, name="ada@example.edu", email="ada@example.edu")
    register(personal_link(staff, row))
    assert course.members.students().get().name == "Ada Lovelace"


def test_the_table_of_links_has_only_students_who_have_not_joined(course, staff, row, student):
    make_member(course, "assistant", user=None)
    table = staff.post(url("staff-roster-links", course)).getvalue().decode("utf-8-sig")
    (line,) = csv.DictReader(table.splitlines())
    assert who_is_in(register(link_in(line["Link"]))) == holder(row)


def test_links_are_mailed_once_and_prove_the_address(course, staff, row, deliver):
    for _press in range(2):
        staff.post(url("staff-roster-links-mail", course))
    (letter,) = deliver()
    assert letter.to == [row.email]
    assert who_is_in(register(link_in(letter.body), email=row.email)).email_is_verified


def test_correcting_an_address_ends_the_link_that_went_astray(course, staff, row, deliver):
    staff.post(url("staff-roster-link-mail", course, row.pk))
    link, address = link_in(deliver()[0].body), url("staff-roster-person", course, row.pk)
    staff.post(address, form_data(staff.get(address), "email") | {"email": "ada@example.org"})
    assert register(link).status_code == 404
