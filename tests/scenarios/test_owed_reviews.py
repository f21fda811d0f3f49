"""Which reviews are owed or waited for when work comes late or reviewing ends early."""

from datetime import datetime, timedelta

import pytest
import time_machine
from django.utils import timezone

from peerassess.assignments.deadlines import deadlines_for
from peerassess.grades.computed import grades_of
from peerassess.reviews.allocation.batch_allocation import allocate_in_advance
from peerassess.reviews.allocation.leases import lease_review
from peerassess.reviews.allocation.quota import progress_for
from peerassess.reviews.writing import decline_review
from peerassess.workflows.reminders import queue_reminders
from peerassess.workflows.timing import change_assignment, extend_by_days
from tests.api.clients import Caller
from tests.factories import make_submission
from tests.grades.classes import give_score, make_run
from tests.reviews.classes import assert_sound, finish, loads, review_everything, reviewing_class
from tests.reviews.pages import ask, review_all, url
from tests.scenarios.dates import DAY, hand_in, home_of, text_of


@pytest.mark.parametrize(("hours_left", "weight"), [(-24, 0), (0.2, 0), (5, 20)])
def test_late_work_owes_reviews_only_if_there_is_time_to_write_them(
    course, student, client_of, hours_left, weight
):
    assignment, _ = reviewing_class(course, 3, late_until=timezone.now() + 10 * DAY, late_penalty=5)
    with time_machine.travel(assignment.review_by - timedelta(hours=hours_left)):
        hand_in(client_of(student), assignment, "Late.")
    with time_machine.travel(assignment.late_until + DAY):
        grade = grades_of(assignment)[student.pk]
    assert grade.late_penalty > 0
    assert grade.grader_weight == weight


@pytest.mark.parametrize("ending", ["released_at", "review_by"])
def test_staff_cannot_ask_for_a_review_that_can_no_longer_be_written(instructor, client_of, ending):
    assignment, (reviewer, idle, *_) = reviewing_class(instructor.course, 4)
    report, staff = lease_review(reviewer, assignment), client_of(instructor)
    decline_review(reviewer, report, "Off-topic.")
    work = reviewer.submissions.get()

    def offers():
        pages = {
            ">Choose a reviewer<": url("staff-reviews-allocate", assignment),
            'name="student"': url("staff-reviews-allocate-work", assignment, work.public_id),
            "Send it back to be": url("staff-reviews-read", assignment, report.public_id),
            "Send it back to the": url("staff-answer", assignment, report.submission.answers.get().pk),
        }
        return [offer in staff.get(address).text for offer, address in pages.items()]

    assert offers() == [True] * 4
    setattr(assignment, ending, timezone.now())
    assignment.save()
    assert offers() == [False] * 4
    for address, fields in [
        (
            url("staff-reviews-allocate-work", assignment, reviewer.submissions.get().public_id),
            {"student": idle.pk},
        ),
        (url("staff-reviews-report", assignment, report.public_id), {"send_back": ""}),
    ]:
        assert "can no longer write reviews" in staff.post(address, fields).text
    assert [each.state for each in assignment.reviews.all()] == ["declined"]
    extend_by_days(instructor, assignment, reviewer, review_days=2)
    assert offers() == [True, False, True, True]


@pytest.fixture
def awaited(instructor, student):
    """Six students who have handed in, and one whose two-day extension has a day to run."""
    assignment, students = reviewing_class(instructor.course, 6, reviews_required=2)
    extend_by_days(instructor, assignment, student, hand_in_days=2)
    for each in students:
        each.email = f"student{each.pk}@example.edu"
        each.save()
    return assignment, students


def letters(deliver, words):
    queue_reminders()
    return {letter.to[0] for letter in deliver() if words in letter.subject}


@pytest.mark.parametrize("in_advance", [False, True])
def test_work_under_an_extension_gets_its_reviews_though_the_class_is_quick(
    awaited, student, client_of, deliver, in_advance
):
    assignment, students = awaited
    if in_advance:
        allocate_in_advance(assignment)
    written = {each: len(review_everything(each, assignment)) for each in students}
    assert sorted(written.values()) == [1, 1, 2, 2, 2, 2]
    students.sort(key=written.get)
    if in_advance:
        allocate_in_advance(assignment)
    waiting = client_of(students[0])
    assert ask(waiting, assignment) is None
    assert "Come back after" in text_of(waiting.get(url("reviews", assignment)))
    assert "More work to review comes in" in home_of(waiting)
    assert letters(deliver, "review") == set()
    hand_in(client_of(student), assignment, "With more time.")

    with time_machine.travel(deadlines_for(assignment, student).closes_at + timedelta(minutes=5)):
        assert "1 review to write" in home_of(waiting)
        assert letters(deliver, "more work has come in") == {each.email for each in students[:2]}
        assert len(review_everything(student, assignment)) == 2
        for each in students[:2]:
            assert student.submissions.get() in review_all(client_of(each), assignment)
        assert student.submissions.get().reviews.done().count() == 2
        assert min(loads(assignment)) >= 1
    assert_sound(assignment)


def test_nobody_waits_for_an_extension_that_was_ended(awaited, instructor, student):
    assignment, (waiting, *_) = awaited
    assert len(review_everything(waiting, assignment)) == 1
    extend_by_days(instructor, assignment, student)
    assert len(review_everything(waiting, assignment)) == 1


@pytest.mark.parametrize("ending", ["released_at", "review_by"])
def test_a_review_that_was_held_back_is_not_owed_if_reviewing_is_cut_short(awaited, instructor, ending):
    assignment, (waiting, idle, *_) = awaited
    review_everything(waiting, assignment)
    if ending == "review_by":
        assignment = change_assignment(instructor, assignment, review_by=timezone.now())
    else:
        assignment.released_at = timezone.now()
    assert progress_for(assignment, waiting).share == 1
    assert progress_for(assignment, idle).required == (2 if ending == "review_by" else 0)


@pytest.mark.parametrize(("has_first_rules", "finals"), [(False, [7.4, 7]), (True, [6.5, 5.6])])
def test_an_early_release_costs_nobody_the_reviews_that_they_had_time_left_for(
    instructor, has_first_rules, finals
):
    assignment, students = reviewing_class(
        instructor.course, 4, reviews_required=2, has_first_rules=has_first_rules
    )
    finish(students[0], lease_review(students[0], assignment))
    make_run(assignment)
    for student in students:
        give_score(instructor, student.submissions.get().answers.get(), 7)
    staff, ids = Caller(instructor), {"assignment_id": assignment.public_id}

    for _release in range(2):
        staff.do("release_grades", {"fingerprint": staff.do("preview_release", **ids)["fingerprint"]}, **ids)

    pinned = assignment.released_grades.current().filter(member__in=students[:2]).order_by("member")
    assert [float(each.final) for each in pinned] == finals
    with time_machine.travel(assignment.review_by + DAY):
        assert staff.do("preview_release", **ids)["changed"] == []


@pytest.mark.parametrize(("has_first_rules", "days", "owed"), [(False, 1, 0), (True, 2, 2)])
def test_what_the_first_release_graded_keeps_its_late_days_and_its_quota(
    course, student, has_first_rules, days, owed
):
    due, late = map(datetime.fromisoformat, ["2025-10-26 00:13+02:00", "2025-10-26 23:43+01:00"])
    dates = {
        "opens_at": due - DAY,
        "submit_by": due,
        "review_by": late + DAY / 48,
        "late_until": due + 3 * DAY,
    }
    assignment, _ = reviewing_class(
        course, 3, **dates, reviews_required=2, late_penalty=10, has_first_rules=has_first_rules
    )
    make_submission(assignment, student, handed_in_at=late, final_at=late)
    grade = grades_of(assignment)[student.pk]
    assert (grade.late_penalty, grade.reviews_required) == (10 * days, owed)


def leave_out(way, instructor, assignment, student):
    ids = {"assignment_id": assignment.public_id, "course_id": instructor.course.public_id}
    Caller(instructor).do(way, member_id=student.pk, **ids)


@pytest.mark.parametrize("way", ["excuse_student", "drop_member"])
def test_nobody_waits_for_a_student_who_is_left_out(awaited, instructor, student, way):
    assignment, (waiting, other, *_) = awaited
    assert len(review_everything(waiting, assignment)) == 1
    leave_out(way, instructor, assignment, student)
    assert [len(review_everything(each, assignment)) for each in (waiting, other)] == [1, 2]


@pytest.mark.parametrize("way", ["excuse_student", "drop_member"])
def test_another_waits_in_place_of_a_reviewer_who_is_left_out(awaited, instructor, way):
    assignment, students = awaited
    assert [len(review_everything(each, assignment)) for each in students[:2]] == [1, 1]
    leave_out(way, instructor, assignment, students[0])
    assert [len(review_everything(each, assignment)) for each in students[2:4]] == [1, 2]


def test_late_work_that_nobody_expected_is_asked_for_at_home_and_by_mail(
    awaited, instructor, student, client_of, deliver
):
    assignment, students = awaited
    extend_by_days(instructor, assignment, student)
    for each in students:
        review_everything(each, assignment)
    assert "one more" not in home_of(client_of(students[0]))
    work = make_submission(assignment, student, final_at=timezone.now())
    assert "Could you write one more" in home_of(client_of(students[0]))
    with time_machine.travel(timezone.now() + timedelta(hours=7), tick=False):
        assert len(letters(deliver, "one more review")) == 4
        assert letters(deliver, "one more review") == set()
        assert [review_all(client_of(each), assignment) for each in students[:3]] == [[work], [work], []]
        assert "one more" not in home_of(client_of(students[3]))
