"""Deadlines that pass, move and are extended, as staff and students meet them."""

from datetime import datetime, timedelta

import pytest
import time_machine
from django.utils import timezone
from lxml import html

from peerassess import clock
from peerassess.assignments.models import Extension
from peerassess.grades.computed import grades_of
from peerassess.reviews.allocation.leases import lease_review
from peerassess.workflows.timing import change_assignment, extend_by_days
from tests.api.clients import Caller
from tests.factories import make_assignment, make_member
from tests.forms import form_data
from tests.reviews.classes import reviewing_class
from tests.reviews.pages import ask, review_all, send, url
from tests.scenarios.dates import DAY, hand_in, home_of, text_of


def local(moment, course):
    return f"{moment.astimezone(course.zone):%Y-%m-%dT%H:%M}"


def preview(client, address, containing, **typed):
    return client.post(address, form_data(client.get(address), containing) | typed)


def confirm(client, page, containing):
    [seen] = html.fromstring(page.text).xpath("//button[@name='effects_seen']/@value")
    return client.post(
        page.wsgi_request.get_full_path(), form_data(page, containing) | {"effects_seen": seen}
    )


def affected(page):
    """The names on the page, by what it says will happen to them."""
    items = html.fromstring(page.text).xpath("//*[@aria-labelledby='affected']//li")
    return {" ".join(each[0].text_content().split()): each[-1].text_content().strip() for each in items}


def who(page, words):
    [names] = [names for effect, names in affected(page).items() if words in effect]
    return set(names.split(", "))


@pytest.mark.parametrize(
    ("due", "handed_in", "days"),
    [
        ("2027-10-31 00:13+02:00", "2027-10-31 23:43+01:00", "1 day late"),  # A day of 25 hours.
        ("2027-03-28 00:13+01:00", "2027-03-29 00:43+02:00", "2 days late"),  # And one of 23.
    ],
)
def test_late_days_follow_the_clock_of_the_course(course, student, client_of, due, handed_in, days):
    due = datetime.fromisoformat(due)
    with time_machine.travel(datetime.fromisoformat(handed_in).timestamp()):
        assignment = make_assignment(
            course, opens_at=due - DAY, submit_by=due, late_until=due + 3 * DAY, late_penalty=10
        )
        client = client_of(student)
        hand_in(client, assignment, "Late.")
        assert days in text_of(client.get(url("work", assignment)))


def test_in_the_grace_period_no_page_asks_for_work_by_a_time_that_has_passed(course, student, client_of):
    due = datetime(2027, 5, 4, 12, 0, tzinfo=course.zone)
    with time_machine.travel((due + timedelta(minutes=5)).timestamp()):
        assignment, client = make_assignment(course, submit_by=due, grace_minutes=30), client_of(student)
        for words in ("Hand in by", "until"):
            for text in (home_of(client), text_of(client.get(url("work", assignment)))):
                assert f"{words} Tue 4 May, 12:30" in text
                assert f"{words} Tue 4 May, 12:00" not in text
            hand_in(client, assignment, "Just in time.")


def test_a_request_counts_from_five_minutes_before_its_end_at_most(course, student, client_of):
    assignment = make_assignment(course, submit_by=timezone.now() - timedelta(minutes=6))
    began_at = assignment.submit_by - timedelta(seconds=1)
    for received_at, status in [(timezone.now(), 400), (None, 400), (began_at + timedelta(minutes=4), 302)]:
        times = clock.RequestTimes(began_at, received_at)
        assert hand_in(client_of(student), assignment, "Slow.", times).status_code == status


@pytest.mark.parametrize("is_slow", [False, True])
def test_a_hand_in_that_a_reviewer_overtakes_counts_and_the_reviewer_reads_again(course, client_of, is_slow):
    assignment, (author, reviewer) = reviewing_class(
        course, 2, submit_by=timezone.now() - timedelta(minutes=1)
    )
    review, sent_at = ask(client_of(reviewer), assignment), assignment.submit_by - timedelta(seconds=1)

    times = clock.RequestTimes(sent_at, timezone.now() if is_slow else sent_at)
    hand_in(client_of(author), assignment, "My last word.", times)

    again = text_of(send(client_of(reviewer), review))
    assert "Read it again" in again
    assert "My last word." in again
    assert "Your review is saved" in send(client_of(reviewer), review).text
    assert grades_of(assignment)[author.pk].late_penalty == 0


def test_holding_a_hand_in_open_while_reading_the_work_of_others_gains_nothing(course, assistant, client_of):
    assignment, (author, other) = reviewing_class(course, 2, submit_by=timezone.now() - timedelta(minutes=1))
    assert ask(client_of(other), assignment)
    assert ask(client_of(author), assignment)
    times = clock.RequestTimes(assignment.submit_by - timedelta(seconds=1), timezone.now())
    hand_in(client_of(author), assignment, "Copied.", times)
    assert author.submissions.get().answers.get().text != "Copied."
    page = text_of(client_of(assistant).get(url("staff-progress-student", assignment, author.pk)))
    assert ("Copied." in page, "able to read their classmates’ answers" in page) == (True, True)
    assert "Accept this" not in page


@pytest.mark.parametrize("reads_others", [False, True])
def test_a_slow_first_hand_in_is_on_time_unless_its_author_read_others_meanwhile(
    course, client_of, reads_others
):
    assignment, _others = reviewing_class(course, 2, submit_by=timezone.now() - timedelta(minutes=1))
    author = make_member(course)
    if reads_others:
        assert ask(client_of(author), assignment)
    times = clock.RequestTimes(assignment.submit_by - timedelta(seconds=1), timezone.now())
    hand_in(client_of(author), assignment, "At last.", times)
    assert (author.submissions.exists(), assignment.kept_texts.exists()) == (not reads_others, reads_others)


def test_moving_the_deadline_in_mid_review_names_who_stays_final_and_they_go_on(instructor, client_of):
    course, staff = instructor.course, client_of(instructor)
    assignment, students = reviewing_class(course, 5, reviews_required=3)
    reviewer = client_of(students[0])
    review = ask(reviewer, assignment)
    frozen, due = {students[0].name, review.submission.authors.get().name}, assignment.submit_by

    page = preview(
        staff, url("staff-setup-basics", assignment), "title", submit_by=local(due + 3 * DAY, course)
    )

    assert who(page, "stays final") == frozen
    assert who(page, "can change again") == {each.name for each in students} - frozen
    assert course.assignments.get().submit_by == due
    assert assignment.submissions.in_pool().count() == 5
    assert confirm(staff, page, "title").status_code == 302
    assert "Your review is saved" in send(reviewer, review).text
    assert "1 of 3 written" in text_of(reviewer.get(url("reviews", assignment)))
    assert "Come back after" in text_of(reviewer.get(url("reviews", assignment)))
    assert "Go to your reviews" in reviewer.get(url("work", assignment)).text
    with time_machine.travel(due + 3 * DAY):
        assert "2 reviews to write" in home_of(reviewer)
        assert len(review_all(reviewer, assignment)) == 2


def test_a_preview_that_is_out_of_date_is_shown_again(instructor, client_of):
    course, staff = instructor.course, client_of(instructor)
    assignment, students = reviewing_class(course, 4)
    later = local(assignment.submit_by + 3 * DAY, course)
    page = preview(staff, url("staff-setup-basics", assignment), "title", submit_by=later)
    lease_review(students[0], assignment)
    assert students[0].name in who(confirm(staff, page, "title"), "stays final")
    assert course.assignments.get().submit_by == assignment.submit_by


def test_an_extension_for_work_under_review_says_so_and_keeps_its_author_reviewing(instructor, client_of):
    assignment, (author, *_) = reviewing_class(instructor.course, 4, reviews_required=3)
    staff, review = client_of(instructor), ask(client_of(author), assignment)
    page = preview(
        staff, url("staff-progress-extension", assignment, author.pk), "hand_in_days", hand_in_days=3
    )
    assert who(page, "stays final") == {author.name}
    assert not assignment.extensions.exists()
    confirm(staff, page, "hand_in_days")
    assert assignment.extensions.exists()
    assert "Your review is saved" in send(client_of(author), review).text
    assert len(review_all(client_of(author), assignment)) == 2


@time_machine.travel("2027-03-20 12:00 +0000")
def test_an_extension_keeps_its_length_when_the_deadline_moves(instructor, student, client_of):
    course, staff = instructor.course, client_of(instructor)
    assignment = make_assignment(course, submit_by=datetime(2027, 3, 24, 23, 59, tzinfo=course.zone))
    extend_by_days(instructor, assignment, student, hand_in_days=3)
    page = preview(staff, url("staff-setup-basics", assignment), "title", submit_by="2027-03-26T23:59")
    assert who(page, "keep the same number of extra days") == {student.name}
    confirm(staff, page, "title")
    assert "Hand in by Mon 29 Mar, 23:59 CEST" in home_of(client_of(student))


def test_only_students_get_extensions(instructor, assistant, client_of):
    assignment = make_assignment(instructor.course)
    address = url("staff-progress-extension", assignment, assistant.pk)
    assert client_of(instructor).post(address, {"hand_in_days": 30, "review_days": 30}).status_code == 404


def test_an_extension_left_with_a_member_of_staff_hides_no_reference_answer(student, assistant, client_of):
    assignment = make_assignment(student.course, "reviewing")
    assignment.questions.update(reference="Admissibility.")
    Extension.objects.create(assignment=assignment, member=assistant, submit_by=timezone.now() + DAY)
    assert "Admissibility." in client_of(student).get(url("work", assignment)).text


def test_students_keep_their_work_when_the_opening_moves_later(instructor, student, client_of):
    assignment, client = make_assignment(instructor.course), client_of(student)
    hand_in(client, assignment, "Written early.")
    change_assignment(instructor, assignment, opens_at=timezone.now() + DAY)
    page = text_of(client.get(url("work", assignment)))
    assert "Written early." in page
    assert "opens again" in page
    assert "opens again" in home_of(client)
    assert (
        client.get(
            url("work-receipt", assignment, student.submissions.get().versions.get().public_id)
        ).status_code
        == 200
    )
    assert hand_in(client, assignment, "Changed.").status_code == 400
    assert client_of(make_member(instructor.course)).get(url("work", assignment)).status_code == 404


@pytest.mark.parametrize("opened_days_ago", [-3, 1, 30])
def test_staff_view_a_draft_as_it_will_open(instructor, client_of, opened_days_ago):
    opens_at, client = timezone.now() - opened_days_ago * DAY, client_of(instructor)
    assignment = make_assignment(instructor.course, "draft", opens_at=opens_at, submit_by=opens_at + 2 * DAY)
    page = client.post(url("staff-view-as", assignment), follow=True)
    assert f"answer-{assignment.questions.get().pk}" in form_data(page, "revision")
    assert instructor.course.assignments.get().published_at is None


def test_the_api_tells_whom_new_dates_would_affect_and_changes_nothing(instructor):
    assignment, (author, other) = reviewing_class(instructor.course, 2)
    lease_review(author, assignment)
    caller, ids = Caller(instructor.user), {"assignment_id": assignment.public_id}
    dates = caller.do("preview_dates", {"submit_by": (timezone.now() + DAY).isoformat()}, **ids)
    extension = caller.do("preview_extension", {"hand_in_days": 3}, member_id=author.pk, **ids)
    assert [(each["effect"], set(each["members"])) for each in dates["groups"]] == [
        ("stays-final", {author.pk, other.pk})
    ]
    assert extension["groups"] == [{"effect": "stays-final", "members": [author.pk]}]
    assert instructor.course.assignments.get().submit_by == assignment.submit_by
    assert not assignment.extensions.exists()
