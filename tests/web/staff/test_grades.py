"""The answer page, the queue, the Grades tab, release, appeals and the gradebook."""

from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from peerassess.grades.appeals import raise_appeal
from peerassess.grades.computed import grades_of
from peerassess.grades.models import GradeComponent, ReleasedGrade
from peerassess.grades.overrides import override_grade
from peerassess.grades.releasing import releases
from peerassess.jobs.attempts import do_job_now
from peerassess.reviews.feedback import flag_review
from peerassess.reviews.staff_scores import calibrating_scores
from tests.factories import make_assignment, make_course, make_member, make_submission
from tests.forms import form_data
from tests.grades.classes import give_score, make_class, make_run, release
from tests.pages import rows_of, text_of


@pytest.fixture
def group(course):
    return make_class(course)


def url(route, group, *ids):
    return reverse(route, args=[group.assignment.public_id, *ids])


def test_answer_page_explains_the_runs_grade_and_takes_a_score(group, assistant, client_of):
    group.set_result(grade=6.5, for_graders=-0.75, for_scale=0.25)
    client, page = client_of(assistant), url("staff-answer", group, group.answer().pk)
    assert [row[1] for row in rows_of(client.get(page))] == ["7", "-0.75", "+0.25", "6.5"]
    field = f"q{group.answer().question_id}"
    refused = client.post(page, {f"{field}-value": "11", f"{field}-comment": "Keep this."})
    assert "from 0 to 10" in text_of(refused)
    assert "Keep this." in text_of(refused)
    assert "Staff scores: 4 counts" in text_of(client.post(page, {f"{field}-value": "4"}, follow=True))
    client.post(page, {"withdraw": ""})
    assert not group.answer().staff_scores.exists()


def test_confirmed_estimate_is_a_grade_but_calibrates_nothing(group, assistant, client_of):
    group.set_result(is_estimate=True, mean=None, grade=6.4)
    client, page = client_of(assistant), url("staff-answer", group, group.answer().pk)
    assert 'name="estimate" value="6.40"' in client.get(page).text
    assert client.post(page, {"estimate": "9"}).status_code == 409
    client.post(page, {"estimate": "6.40"})
    assert grades_of(group.assignment)[group.students[0].pk].author == Decimal("6.4")
    assert calibrating_scores(group.answer().question) == {}


def test_excluding_a_flagged_review_returns_to_the_answer(group, assistant, client_of):
    flag_review(group.students[0], group.submissions[0].reviews.first(), "It calls me names.")
    client, page = client_of(assistant), url("staff-queue-answer", group, group.answer().pk)
    before = client.get(page)
    assert "Flagged by the author: It calls me names." in text_of(before)
    exclude = url("staff-reviews-exclude", group, group.submissions[0].reviews.first().public_id)
    assert exclude in before.text
    after = client.post(exclude, form_data(before, "reason"), follow=True)
    assert after.redirect_chain == [(page, 302)]
    assert "Restore" in text_of(after)


def test_another_assignments_answer_is_not_found(course, group, assistant, client_of):
    foreign = make_submission(make_assignment(course, "grading")).answers.get()
    assert client_of(assistant).get(url("staff-answer", group, foreign.pk)).status_code == 404


def test_hidden_names_stay_out_of_the_queue_and_the_answer(course, assistant, client_of):
    assignment = make_assignment(course, "grading")
    make_submission(assignment, make_member(course, name="Zofia Quill"), text="By Zofia Quill.")
    client, queue = client_of(assistant), reverse("staff-queue", args=[assignment.public_id])
    assert "Zofia Quill" in client.get(queue).text
    assert "Quill" not in client.post(queue + "names/", {"names": "hide"}, follow=True).text
    answer = client.post(queue + "next/", follow=True)
    assert "Your score" in answer.text
    assert "Quill" not in answer.text


def test_an_assistants_share_follows_them_through_the_queue(course, instructor, assistant, client_of):
    assignment = make_assignment(course, "grading", mode="staff", questions=2)
    for _ in range(2):
        make_submission(assignment)
    question, client = assignment.questions.last(), client_of(assistant)
    queue = reverse("staff-queue", args=[assignment.public_id])
    page = client.post(f"{queue}next/?question={question.pk}").url
    assert f"{assistant} is working on it" in text_of(client_of(instructor).get(queue))
    for _ in range(2):
        page = client.post(page, {f"q{question.pk}-value": "5"}).url
    assert page == f"{queue}?question={question.pk}"
    assert len(calibrating_scores(question)) == 2
    assert "2 answers need a look" in text_of(client.get(queue + "?question=junk&reason=0"))


def test_override_shows_beside_the_computed_grade(group, instructor, assistant, client_of):
    student, client = group.students[0], client_of(instructor)
    page, data = (
        url("staff-grades-override", group, student.pk),
        {"part": "final", "value": "3", "reason": "Copied."},
    )
    assert client_of(assistant).post(page, data).status_code == 404
    assert "required" in text_of(client.post(page, data | {"reason": ""}))
    assert rows_of(client.post(page, data, follow=True))[2][:3] == ["Final grade", "7.4", "3 Remove"]
    listed = rows_of(client.get(url("staff-grades", group) + "?show=overridden"))
    assert listed == [[student.name, "7", "9", "3 computed: 7.4", "3", "Overridden"]]
    record = client.get(reverse("staff-gradebook-student", args=[student.course.public_id, student.pk]))
    assert "Overrode the final grade" in text_of(record)
    client.post(url("staff-grades-override-remove", group, student.pk), {"part": "final"})
    assert not group.assignment.overrides.exists()


def test_release_page_says_what_is_amiss(course, group, instructor, client_of):
    make_member(course, name="Idle Ida")
    client, page = client_of(instructor), url("staff-grades-release", group)
    before = text_of(client.get(page))
    assert "Nothing was handed in: Idle Ida" in before
    assert "have not been calibrated to yours" in before
    assert "The grades are up to date" in before
    give_score(instructor, group.answer(), 5)
    after = text_of(client.get(page))
    assert "The grades are out of date" in after
    assert "Score the sample" not in after


def test_release_of_a_stale_page_is_refused(group, instructor, client_of):
    client, page = client_of(instructor), url("staff-grades-release", group)
    seen = form_data(client.get(page), "seen")
    make_run(group.assignment, grade=2)
    assert "changed after you looked" in text_of(client.post(page, seen, follow=True))
    assert not ReleasedGrade.objects.exists()


def test_big_release_shows_progress_until_the_worker_is_done(group, instructor, client_of, monkeypatch):
    monkeypatch.setattr(releases, "MAX_STUDENTS_AT_ONCE", 3)
    client, page = client_of(instructor), url("staff-grades-release", group)
    assert "Releasing the grades" in text_of(
        client.post(page, form_data(client.get(page), "seen"), follow=True)
    )
    assert "Waiting to start" in client.get(page + "progress/").text
    do_job_now("release", group.assignment.releases.get().pk)
    assert client.get(page + "progress/").headers["HX-Refresh"] == "true"
    assert "Students see these grades" in text_of(client.get(url("staff-grades", group)))


def test_assignment_without_peer_review_is_released_from_staff_scores(course, instructor, student, client_of):
    assignment = make_assignment(course, "grading", mode="staff")
    give_score(instructor, make_submission(assignment, student).answers.get(), 8, "Tidy.")
    client, page = client_of(instructor), reverse("staff-grades-release", args=[assignment.public_id])
    preview = client.get(page)
    assert "worked out" not in text_of(preview)
    client.post(page, form_data(preview, "seen"))
    result = text_of(client_of(student).get(reverse("result", args=[assignment.public_id])))
    assert "Final grade 8 of 10" in result
    assert "Feedback from staff Tidy." in result
    assert "peers" not in result


def test_appeals_head_the_queue_and_are_decided_in_turn(group, instructor, assistant, client_of):
    release(instructor, group.assignment)
    question_id = group.answer().question_id
    first = raise_appeal(group.students[0], group.assignment, question_id, "See my second line.")
    second = raise_appeal(group.students[1], group.assignment, None, "I reviewed with care.")
    client, pages = (
        client_of(instructor),
        [url("staff-queue-appeal", group, each.pk) for each in (first, second)],
    )
    assert "2 appeals wait" in text_of(client.get(url("staff-queue", group)))
    assert client_of(assistant).get(pages[0]).status_code == 404
    assert "See my second line." in text_of(client.get(pages[0]))
    assert "Agreed." in text_of(client.post(pages[0], {"outcome": "changed", "reply": "Agreed."}))
    changed = {"outcome": "changed", "reply": "Agreed.", f"q{question_id}-value": "9"}
    assert "I reviewed with care." in text_of(client.post(pages[0], changed, follow=True))
    assert client.post(pages[1], {"outcome": "upheld", "reply": "It stands."}).url == url(
        "staff-queue", group
    )
    assert [each.final for each in ReleasedGrade.objects.current().order_by("member")[:2]] == [
        9,
        Decimal("7.4"),
    ]


def test_gradebook_totals_leave_out_what_is_excused(course, group, instructor, client_of):
    student, client = group.students[0], client_of(instructor)
    essay = make_assignment(course, "grading", mode="staff", points=40)
    override_grade(instructor, essay, student, GradeComponent.FINAL, Decimal(5), "On paper.")
    release(instructor, group.assignment)
    page = reverse("staff-gradebook", args=[course.public_id], query={"q": student.name})
    assert rows_of(client.get(page)) == [[student.name, "7.4", "20 not released", "27.4 / 50 55%"]]
    client.post(reverse("staff-grades-excuse", args=[essay.public_id, student.pk]), {"excused": "yes"})
    assert rows_of(client.get(page)) == [[student.name, "7.4", "Excused", "7.4 / 10 74%"]]


@pytest.mark.parametrize("route", ["staff-queue", "staff-grades", "staff-grades-release", "staff-gradebook"])
def test_queries_do_not_grow_with_the_rows(db, client_of, route):
    counts = []
    for size in (3, 5):
        course = make_course()
        group, client = make_class(course, size), client_of(make_member(course, "instructor"))
        for work in group.submissions:  # Every answer gets a random check.
            group.assignment.submissions.filter(pk=work.pk).update(public_id=f"a{work.pk}")
        owner = course if route == "staff-gradebook" else group.assignment
        with CaptureQueriesContext(connection) as queries:
            assert group.students[-1].name in client.get(reverse(route, args=[owner.public_id])).text
        counts.append(len(queries))
    assert counts[0] == counts[1]
