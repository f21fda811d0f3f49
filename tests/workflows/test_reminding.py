"""“Remind these students”, from each list of those who are behind."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.urls import reverse
from django.utils import timezone
from lxml import html

from peerassess.accounts.models import User
from peerassess.assignments.marks import plain_mark
from peerassess.assignments.models import Excusal
from peerassess.courses.lifecycle import set_archived
from peerassess.courses.models import Mail, Team
from peerassess.grades.teammates.rating import rate_teammates
from peerassess.reviews.models import Example
from peerassess.reviews.practice import save_example
from peerassess.submissions.models import Draft
from peerassess.workflows.reminders import queue_reminders
from peerassess.workflows.timing import extend_by_days
from tests.api.clients import Caller, error_of
from tests.factories import dates_in, make_assignment, make_member, make_review, make_submission
from tests.pages import text_of
from tests.reviews.pages import url

ADA, BEN = "ada@example.edu", "ben@example.edu"


@pytest.fixture
def ada(course):
    """She is behind, wherever a test does not say otherwise."""
    return make_member(course, name="Ada Okoye", email=ADA)


@pytest.fixture
def ben(course):
    return make_member(course, name="Ben Lind", email=BEN)


@pytest.fixture
def staff(instructor, client_of):
    return client_of(instructor)


@pytest.fixture
def remind_from(staff, deliver):
    """Follows a list's one button and sends. It gives the letters by their address."""

    def sent(address):
        page = html.fromstring(staff.get(address).text)
        (link,) = page.xpath("//a[starts-with(normalize-space(), 'Remind th')]/@href")
        assert text_of(staff.get(link))
        assert staff.post(link).status_code == 302
        return {each.to[0]: each.body for each in deliver()}

    return sent


def students_tab(assignment, show):
    return f"{url('staff-progress', assignment)}?show={show}"


def half_reviewed(course, ada, ben, phase="reviewing", **fields):
    """Ben has reviewed Ada's work, and she not his."""
    assignment = make_assignment(course, phase, reviews_required=1, **fields)
    make_submission(assignment, ben)
    make_review(make_submission(assignment, ada), ben)
    return assignment


def test_not_handed_in(course, ada, ben, remind_from):
    assignment = make_assignment(course)
    make_submission(assignment, ben)
    Excusal.objects.create(assignment=assignment, member=make_member(course, email="excused@example.edu"))
    letters = remind_from(students_tab(assignment, "missing"))
    assert list(letters) == [ADA]
    assert "not yet handed in “Informed search”" in letters[ADA]
    assert url("work", assignment) in letters[ADA]


def test_with_a_draft(course, ada, ben, remind_from):
    assignment = make_assignment(course)
    texts = {str(assignment.questions.get().pk): "Half a thought"}
    Draft.objects.create(assignment=assignment, member=ada, texts=texts, revision=1)
    assert list(remind_from(students_tab(assignment, "drafts"))) == [ADA]


def test_reviews_to_write(course, ada, ben, remind_from):
    assert list(remind_from(students_tab(half_reviewed(course, ada, ben), "owing"))) == [ADA]


def test_practice_to_do(course, instructor, ada, ben, remind_from):
    assignment = half_reviewed(course, ada, ben)
    save_example(
        instructor, Example(question=assignment.questions.get()), "Fast.", plain_mark(3, "No reason.")
    )
    assert list(remind_from(students_tab(assignment, "practice"))) == [ADA]


def test_comments_to_rate(course, ada, ben, remind_from):
    assignment = half_reviewed(course, ada, ben, "grading", helpfulness_weight=30, rating_days=3)
    assert list(remind_from(students_tab(assignment, "rate-reviews"))) == [ADA]


@pytest.mark.parametrize("route", ["staff-progress", "staff-grades-teammates"])
def test_teammates_to_rate(course, ada, ben, remind_from, route):
    assignment = make_assignment(course, "reviewing", in_teams=True, rates_teammates=True, teammate_days=3)
    team = Team.objects.create(course=course, name="Red")
    course.members.students().update(team=team)
    make_submission(assignment, ada, ben, team=team)
    rate_teammates(ben, assignment, {ada.pk: 3, ben.pk: 3})
    assert list(remind_from(f"{url(route, assignment)}?show=rate-teammates")) == [ADA]


def test_not_joined(course, ben, remind_from):
    make_member(course, user=None, email=ADA)
    roster = reverse("staff-roster", args=[course.public_id]) + "?show=unclaimed"
    assert list(remind_from(roster)) == [ADA]
    assert remind_from(roster) == {}


def test_no_grade_reaches_those_who_still_can_with_their_own_deadline(
    course, instructor, ada, ben, remind_from
):
    assignment = make_assignment(course, "grading", mode="staff")
    extend_by_days(instructor, assignment, ada, hand_in_days=10)
    letters = remind_from(url("staff-grades", assignment) + "?show=missing")
    due = assignment.extensions.get().submit_by.astimezone(course.zone)
    assert list(letters) == [ADA]
    assert f"until {due:%a} {due.day} {due:%b}" in letters[ADA]


def test_students_who_are_slipping_are_reminded_of_what_is_open_now(course, ada, ben, remind_from):
    for _ in range(3):
        make_submission(make_assignment(course, "grading", mode="staff"), ben)
    make_assignment(course, "draft")
    make_assignment(course, title="This week")
    letters = remind_from(reverse("staff-term-slipping", args=[course.public_id]))
    assert list(letters) == [ADA]
    assert "This week" in letters[ADA]


def test_reviewers_who_keep_idling_are_reminded_of_the_reviews_that_are_open(course, ada, ben, remind_from):
    for _ in range(2):
        half_reviewed(course, ada, ben, "grading")
    current = make_assignment(course, "reviewing", reviews_required=1)
    for student in (ada, ben):
        make_submission(current, student)
    assert list(remind_from(reverse("staff-term-idling", args=[course.public_id]))) == [ADA]


def test_a_search_narrows_it(course, ada, ben, remind_from):
    assert list(remind_from(students_tab(make_assignment(course), "missing") + "&q=okoye")) == [ADA]


def test_nobody_gets_two_within_a_day_from_staff_or_from_the_site(course, ada, remind_from, deliver):
    dates = dates_in("reviewing") | {"submit_by": timezone.now() + timedelta(hours=5)}
    missing = students_tab(make_assignment(course, **dates), "missing")
    assert list(remind_from(missing)) == [ADA]
    queue_reminders()
    assert (deliver(), remind_from(missing)) == ([], {})

    make_member(course, email=BEN)
    queue_reminders()
    assert ([each.to for each in deliver()], remind_from(missing)) == ([[BEN]], {})
    Mail.objects.update(queued_at=F("queued_at") - timedelta(hours=25))
    assert remind_from(missing).keys() == {ADA, BEN}


def test_who_turned_mail_off_gets_none_and_is_not_offered_for_writing_by_hand(
    course, ada, ben, staff, remind_from
):
    assignment = make_assignment(course)
    User.objects.filter(pk=ben.user_id).update(wants_mail=False)
    make_member(course, user=None, email="cy@example.edu")
    assert list(remind_from(students_tab(assignment, "missing"))) == [ADA]
    page = text_of(staff.get(url("staff-progress-remind", assignment)))
    assert "Ben Lind Has turned mail off" in page
    assert ("cy@example.edu" in page, BEN in page) == (True, False)


def test_without_a_mail_server_it_gives_addresses_and_text(course, instructor, ada, staff):
    assignment = make_assignment(course)
    page = text_of(staff.get(url("staff-progress-remind", assignment)))
    assert all(each in page for each in ("cannot send mail", ADA, "not yet handed in"))
    refused = Caller(instructor).send(
        "remind_students", {"task": "hand-in"}, assignment_id=assignment.public_id
    )
    assert error_of(refused) == (400, "refused")


@pytest.mark.parametrize("phase", ["draft", "grading", "archived"])
def test_nobody_is_reminded_of_what_they_cannot_do(course, instructor, ada, staff, deliver, phase):
    assignment = make_assignment(course, phase.replace("archived", "submitting"))
    if phase == "archived":
        set_archived(instructor, True)
    staff.post(url("staff-progress-remind", assignment))
    assert deliver() == []


def test_through_the_api(course, assistant, ada, ben, deliver):
    caller, at = Caller(assistant), {"assignment_id": make_assignment(course).public_id}
    said = caller.do("remind_students", {"task": "hand-in", "members": [ada.pk, assistant.pk]}, **at)
    assert [(each["member"], each["outcome"]) for each in said["students"]] == [(ada.pk, "mailed")]
    assert [each.to for each in deliver()] == [[ADA]]
    assert [each["outcome"] for each in caller.do("list_students_behind", **at)] == ["reminded", "mailed"]
    assert caller.send("remind_to_join", {}, course_id=course.public_id).status_code == 404
