from datetime import datetime, timedelta

import pytest
from django.urls import reverse

from peerassess.assignments.models import Assignment
from peerassess.assignments.rubrics import rubric_of
from peerassess.assignments.timeline import class_timeline
from peerassess.courses.models import Course
from tests.factories import AGE_IN_PHASE, make_assignment, make_review, make_students, make_submission
from tests.forms import form_data


@pytest.fixture
def client(instructor, client_of):
    return client_of(instructor)


def at(route, assignment, *more):
    return reverse(route, args=[assignment.public_id, *more])


def submit(client, url, containing, **typed):
    return client.post(url, form_data(client.get(url), containing) | typed, follow=True)


def test_title_and_question_are_enough_to_open_an_assignment(client, course, student, client_of):
    submit(client, at("staff-assignments-new", course), "title", title="Search", prompt="Why is A* optimal?")
    assignment = course.assignments.get()
    assert len(rubric_of(assignment.questions.get())) == 3
    assert client_of(student).get(at("work", assignment)).status_code == 404

    client.post(at("staff-setup-publish", assignment))

    assert "Why is A* optimal?" in client_of(student).get(at("work", assignment)).text


def test_dates_out_of_order_are_refused_and_the_writing_is_kept(client, course):
    page = submit(
        client,
        at("staff-assignments-new", course),
        "title",
        title="T",
        prompt="Kept",
        review_by="2020-01-01T10:00",
    )
    assert "Reviewing needs a deadline, after the hand-in deadline." in page.text
    assert "Kept" in page.text
    assert not course.assignments.exists()


def test_assignment_without_a_question_cannot_be_published(client, course):
    assignment = make_assignment(course, "draft", questions=0)
    assert "Add a question first." in client.post(at("staff-setup-publish", assignment)).content.decode()


def test_moving_the_deadline_moves_the_work_that_waits_for_it(client, course, student):
    assignment = make_assignment(course)
    submission = make_submission(assignment, student)
    later = (
        (assignment.submit_by + timedelta(days=2)).astimezone(course.zone).replace(second=0, microsecond=0)
    )

    submit(client, at("staff-setup-basics", assignment), "title", submit_by=f"{later:%Y-%m-%dT%H:%M}")

    submission.refresh_from_db()
    assert submission.final_at == later
    assert "submit_by" in course.events.get(action="changed the set-up").after


def test_what_work_depends_on_cannot_change(client, course):
    assignment = make_assignment(course, "reviewing", questions=2)
    author, grader = make_students(course, 2)
    make_review(make_submission(assignment, author), grader)
    basics = at("staff-setup-basics", assignment)

    assert "too late to change whether teams" in submit(client, basics, "title", in_teams="on").text
    assert "too late to change who grades" in submit(client, basics, "title", mode="staff").text
    assert (
        "would lack this question"
        in submit(client, at("staff-setup-question-new", assignment), "prompt").text
    )
    for url in (
        at("staff-setup-unpublish", assignment),
        at("staff-setup-delete", assignment),
        at("staff-setup-question-delete", assignment, assignment.questions.first().pk),
    ):
        assert client.post(url).status_code == 400
    assert class_timeline(Assignment.objects.get()).phase == "reviewing"
    assert assignment.questions.count() == 2


def test_set_up_warns_when_few_reviews_carry_much_weight(client, course):
    url = at("staff-setup-reviewing", make_assignment(course))
    assert "notice warning" not in client.get(url).text
    assert "notice warning" in submit(client, url, "grader_weight", reviews_required=2, grader_weight=50).text


def test_preset_picks_both_papers_methods(client, course):
    client.post(at("staff-setup-as-published", make_assignment(course)))
    chosen = Assignment.objects.values_list("method", "encoder", "algorithm").get()
    assert chosen == ("factorization", "xlm-r-finetuned", "spectral")


def test_rubric_editor_saves_nothing_until_asked(client, course):
    assignment = make_assignment(course, rubric=True)
    question = assignment.questions.get()
    url, before = at("staff-setup-question", assignment, question.pk), rubric_of(question)
    typed = form_data(client.get(url), "prompt") | {"prompt": "Half-written"}

    for edit in ("remove-criterion 0", "remove-level 0 1", "add-level 0", "remove-level 7 x"):
        typed = form_data(client.post(url, typed | {"edit": edit}), "prompt")
    assert rubric_of(question) == before

    client.post(url, typed | {"criteria-0-levels-2-title": "Beyond", "criteria-0-levels-2-points": "4"})
    (criterion,) = rubric_of(question)
    assert (criterion.title, [level.title for level in criterion.levels]) == (
        "Clarity",
        ["Missing", "Fully", "Beyond"],
    )
    assert assignment.questions.get().prompt == "Half-written"


def test_questions_can_be_reordered(client, course):
    assignment = make_assignment(course, questions=3)
    client.post(at("staff-setup-question-up", assignment, assignment.questions.last().pk))
    assert [question.title[-1] for question in assignment.questions.all()] == ["1", "3", "2"]


def test_course_copy_shifts_dates_and_leaves_people_behind(client, course, instructor, student):
    instructor.user.can_teach = True
    instructor.user.save()
    for week in (0, 2):
        opens_at = datetime(2026, 9, 7 + 7 * week, 9, tzinfo=course.zone)
        dates = {"submit_by": opens_at + timedelta(days=7), "review_by": opens_at + timedelta(days=9)}
        original = make_assignment(course, "released", rubric=True, opens_at=opens_at, points=30, **dates)
        make_submission(original, student)

    submit(client, at("staff-course-copy", course), "first_day", term="Spring", first_day="2027-02-01")

    copy = Course.objects.get(term="Spring")
    first, second = copy.assignments.all()
    assert [each.opens_at for each in (first, second)] == [
        datetime(2027, 2, day, 9, tzinfo=copy.zone) for day in (1, 15)
    ]
    assert (class_timeline(second).phase, second.points, second.submissions.count()) == ("draft", 30, 0)
    assert rubric_of(second.questions.get()) == rubric_of(original.questions.get())
    assert [member.user for member in copy.members.all()] == [instructor.user]


def test_viewing_as_a_student_shows_their_pages_and_saves_nothing(client, course, student):
    assignment = make_assignment(course, "reviewing")
    make_submission(assignment, student, text="My own words")
    assert client.get(at("work", assignment)).status_code == 404

    assert (
        "My own words"
        in client.post(at("staff-view-as", assignment), {"member": student.pk}, follow=True).text
    )
    assert "nothing is saved" in client.post(at("work", assignment)).text

    client.post(at("staff-view-as-end", assignment))
    assert client.get(at("work", assignment)).status_code == 404


@pytest.mark.parametrize("phase", AGE_IN_PHASE)
def test_every_phase_can_be_viewed_before_there_are_students(client, course, phase):
    assignment = make_assignment(course, phase)
    client.post(at("staff-view-as", assignment))
    for route in ("work", "reviews", "result", "privacy"):
        assert "viewing this as a new student" in client.get(at(route, assignment)).text


@pytest.mark.parametrize(
    ("phase", "step"),
    [
        ("draft", "Finish the set-up"),
        ("submitting", "See who has handed in"),
        ("reviewing", "Follow the reviews"),
        ("grading", "Work out the grades"),
        ("released", "See and download the grades"),
    ],
)
def test_overview_says_what_to_do_next(client, course, student, phase, step):
    assert step in client.get(at("staff-overview", make_assignment(course, phase))).text
