"""Rounds without grades."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.urls import reverse
from django.utils import timezone

from peerassess.assignments.models import Level
from peerassess.grades.appeals import override_on_appeal, raise_appeal
from peerassess.grades.computed import grades_of
from peerassess.grades.gradebook import gradebook_assignments
from peerassess.grades.models import GradeComponent
from peerassess.grades.queue import waiting
from peerassess.grades.releasing.preview import preview_release
from peerassess.lms.transfers.grade_tables import GradeTable
from peerassess.reviews.allocation.batch_allocation import due_for_allocation
from peerassess.reviews.models import Score
from peerassess.runs.models import Run
from peerassess.runs.schedules import start_due_runs
from peerassess.workflows.reminders import queue_reminders
from tests.api.clients import Caller, error_of
from tests.factories import make_assignment, make_member, make_students, make_submission, serial
from tests.forms import form_data
from tests.grades.classes import release
from tests.pages import text_of
from tests.reviews.commenting import on_words, staff_comment
from tests.reviews.pages import ask, url
from tests.submissions.pages import after, autosave, hand_in


class Round:
    """A class in a round without grades, through the API."""

    def __init__(self, course, size, phase="reviewing", **fields):
        self.assignment = make_assignment(
            course, phase, **{"mode": "feedback", "reviews_required": 2} | fields
        )
        self.question, self.students = self.assignment.questions.first(), make_students(course, size)
        self.ids, self.callers = {"assignment_id": self.assignment.public_id}, {}
        if phase != "submitting":
            self.work = [make_submission(self.assignment, each) for each in self.students]

    def send(self, person, operation, body=None, **ids):
        if person not in self.callers:
            self.callers[person] = Caller(person)
        return self.callers[person].send(operation, body, **self.ids, **ids)

    def do(self, person, operation, body=None, **ids):
        response = self.send(person, operation, body, **ids)
        assert response.status_code < 300, response.content
        return response.json() if response.content else None

    def finish_early(self, student):
        self.do(student, "hand_in", {"answers": [{"question": self.question.pk, "text": "My essay."}]})
        self.do(student, "make_final")

    def review(self, student, comment=None):
        """Whether there was anything to review."""
        started = self.send(student, "start_review", {})
        if started.status_code == 200:
            marks = [
                {"question": self.question.pk, "comment": comment or f"Point {next(serial)} is unclear."}
            ]
            self.do(student, "finish_review", {"marks": marks}, review_id=started.json()["review"]["id"])
        return started.status_code == 200

    def review_all(self, *students):
        for student in students:
            while self.review(student):
                pass

    def can_read(self, student):
        return self.send(student, "get_result").status_code == 200

    def reviews_received(self):
        return [each.reviews.done().count() for each in self.assignment.submissions.order_by("pk")]


def test_an_author_reads_comments_as_they_arrive_once_their_own_reviews_are_done(course, client_of):
    round_ = Round(course, 6, reviews_required=5)
    ada, *others = round_.students
    round_.review_all(others[0])
    round_.review(ada)
    assert not round_.can_read(ada)
    page = text_of(client_of(ada).get(url("result", round_.assignment)))
    assert "You have written 1 of 5" in page
    assert "is unclear" not in page

    round_.review_all(ada)
    seen = []
    for other in others:
        round_.review_all(other)
        result = round_.do(ada, "get_result")
        assert [each["id"] for each in result["reviews"]][:-1] == seen
        seen = [each["id"] for each in result["reviews"]]
    assert (result["grade"], result["reviews"][0]["marks"][0]["value"]) == (None, None)
    page = text_of(client_of(ada).get(url("result", round_.assignment)))
    assert page.count("is unclear") == 5
    assert "grade" not in page.lower()
    round_.do(ada, "rate_review", {"helpfulness": 3}, review_id=seen[0])

    first = round_.assignment.reviews.get(public_id=seen[0])
    marks = [{"question": round_.question.pk, "comment": "On second thoughts, fine."}]
    round_.do(first.grader, "finish_review", {"marks": marks}, review_id=first.public_id)
    assert [each["id"] for each in round_.do(ada, "get_result")["reviews"]] == seen


def test_moving_the_deadline_into_the_past_does_not_open_the_comments(course, instructor):
    round_ = Round(course, 3, "submitting")
    for student in round_.students:
        round_.do(student, "hand_in", {"answers": [{"question": round_.question.pk, "text": "My essay."}]})
    round_.do(instructor, "change_assignment", {"submit_by": timezone.now() - timedelta(hours=1)})
    ada = round_.students[0]
    assert not round_.can_read(ada)
    round_.review(ada)
    assert not round_.can_read(ada)
    round_.review(ada)
    assert round_.can_read(ada)


def test_comments_open_at_the_deadline_and_when_nothing_is_left_and_late_work_does_not_close_them(course):
    round_ = Round(course, 2, reviews_required=3)
    ada, ben = round_.students
    round_.review_all(ada)
    assert round_.can_read(ada)
    make_submission(round_.assignment, make_member(course), final_at=timezone.now())
    assert round_.do(ada, "get_standing")["reviews_required"] == 2
    assert round_.can_read(ada)
    assert not round_.can_read(ben)
    with after(round_.assignment.review_by):
        assert len(round_.do(ben, "get_result")["reviews"]) == 1
        assert round_.do(ben, "get_standing")["phase"] == "finished"


def test_each_member_of_a_team_earns_the_comments_with_their_own_reviews(course):
    round_ = Round(course, 1, in_teams=True)
    ada, ben = make_students(course, 2, team=course.teams.create(name="Owls"))
    make_submission(round_.assignment, ada, ben, team=ada.team)
    round_.review_all(ada, *round_.students)
    assert (round_.can_read(ada), round_.can_read(ben)) == (True, False)


def test_a_review_needs_no_score_and_no_level_but_must_say_something(course, client_of):
    round_ = Round(course, 2, rubric=True)
    client = client_of(round_.students[0])
    address = url("reviews-write", round_.assignment, ask(client, round_.assignment).public_id)
    form = form_data(client.get(address), "revision")
    assert "this review has nothing in it" in text_of(client.post(address, form))
    level, form = Level.objects.first(), form_data(client.get(address), "revision")
    chosen = {f"q{round_.question.pk}-criterion-{level.criterion_id}": level.pk}
    assert client.post(address, form | chosen).status_code == 302
    assert list(Score.objects.values_list("value", "levels")) == [(None, [level.pk])]

    review_id = round_.do(round_.students[1], "start_review", {})["review"]["id"]
    for levels in ([10**6], list(level.criterion.levels.values_list("pk", flat=True))):
        marks = [{"question": round_.question.pk, "levels": levels, "comment": "Fine."}]
        refused = round_.send(round_.students[1], "finish_review", {"marks": marks}, review_id=review_id)
        assert error_of(refused) == (400, "refused")


def test_nothing_asks_for_a_score_a_run_or_a_release(course, instructor, client_of):
    round_ = Round(course, 3, allocation="in-advance")
    assignment = round_.assignment
    assert list(due_for_allocation()) == [assignment]
    round_.review_all(round_.students[0])
    with after(assignment.review_by):
        start_due_runs()
        assert not Run.objects.exists()
        assert not waiting(assignment).exists()
        assert gradebook_assignments(course) == []
        answer, review = round_.question.answers.first(), assignment.reviews.first()
        for operation, body, ids in [
            ("start_run", {"kind": "grading"}, {}),
            ("release_grades", {"fingerprint": "0" * 64}, {}),
            ("score_answer", {"value": 5}, {"answer_id": answer.pk}),
        ]:
            assert error_of(round_.send(instructor, operation, body, **ids)) == (400, "refused")
        staff = client_of(instructor)
        assert "nothing to grade or release" in text_of(staff.get(url("staff-overview", assignment)))
        for page in [
            url("staff-reviews", assignment),
            url("staff-reviews-read", assignment, review.public_id),
            url("staff-answer", assignment, review.submission.answers.get().pk),
        ]:
            assert "No grade" not in text_of(staff.get(page)), page
        assert "Read your feedback" in text_of(client_of(round_.students[1]).get(reverse("home")))


def test_credit_for_taking_part_reaches_the_gradebook_and_its_export_without_a_release(course, client_of):
    round_ = Round(course, 3, gives_credit=True, points=5, grader_weight=40)
    (keen, half, idle), absent = round_.students, make_member(course)
    round_.review_all(keen)
    round_.review(half)
    assert round_.do(keen, "get_result")["grade"]["points"] == 5
    assert grades_of(round_.assignment)[half.pk].points is None
    with after(round_.assignment.review_by):
        grades = grades_of(round_.assignment)
        assert [grades[each.pk].points for each in (keen, half, idle, absent)] == [5, 4, 3, 0]
        assert gradebook_assignments(course) == [round_.assignment]
        exported = GradeTable(course, None, released=True, on_progress=lambda share: None).gradebook()
        assert sorted(marks for _person, marks in exported[1]) == [[Decimal(each)] for each in (0, 3, 4, 5)]
        assert "You have earned 4 of 5" in text_of(client_of(half).get(url("result", round_.assignment)))


def test_credit_can_be_released_so_that_it_is_sent_to_a_platform(course, instructor):
    round_ = Round(course, 3, gives_credit=True)
    round_.review_all(*round_.students)
    with after(round_.assignment.review_by):
        round_.do(
            instructor,
            "release_grades",
            {"fingerprint": round_.do(instructor, "preview_release")["fingerprint"]},
        )
        assert [each.points for each in round_.assignment.released_grades.all()] == [10, 10, 10]
        assert len(round_.do(round_.students[0], "get_result")["reviews"]) == 2


def test_an_appeal_about_reviewing_keeps_the_credit_for_handing_in(course, instructor):
    round_ = Round(course, 3, "grading", gives_credit=True, grader_weight=40)
    release(instructor, round_.assignment)
    appeal = raise_appeal(round_.students[0], round_.assignment, None, "I was ill in the week of reviewing.")
    override_on_appeal(instructor, appeal, GradeComponent.GRADER, Decimal(5), "Half, as agreed.")
    released = round_.assignment.released_grades.current().get(member=round_.students[0])
    assert (released.author, released.grader, released.points) == (10, 5, 8)
    assert preview_release(round_.assignment).changes == []


def test_the_mode_changes_only_until_someone_has_reviewed_or_scored(course, instructor):
    round_ = Round(course, 2)
    round_.do(instructor, "change_assignment", {"mode": "staff"})
    round_.do(instructor, "score_answer", {"value": 5}, answer_id=round_.question.answers.first().pk)
    assert "Grading has begun" in round_.send(instructor, "change_assignment", {"mode": "feedback"}).text


@pytest.mark.parametrize("mode", ["peers", "staff"])
def test_work_that_was_made_final_early_opens_again_if_it_is_to_be_graded(course, instructor, mode):
    round_ = Round(course, 2, "submitting")
    early, commented_on = round_.students
    round_.finish_early(early)
    assert not round_.review(early)
    round_.finish_early(commented_on)
    answer = round_.question.answers.get(submission__authors=commented_on)
    staff_comment(instructor, answer, "Which?", on_words("essay"))
    round_.do(instructor, "change_assignment", {"mode": mode})
    assert [round_.do(each, "get_standing")["can_hand_in"] for each in round_.students] == [True, False]
    round_.do(early, "hand_in", {"answers": [{"question": round_.question.pk, "text": "A better essay."}]})


def test_a_script_runs_a_round_with_no_rubric_no_points_and_no_release(course, instructor):
    teacher, students, now = Caller(instructor), make_students(course, 2), timezone.now()
    dates = {"opens_at": now, "submit_by": now + timedelta(days=1), "review_by": now + timedelta(days=2)}
    body = {"title": "Draft", "mode": "feedback", "min_comment_words": 6, "reviews_required": 1} | dates
    ids = {"assignment_id": teacher.do("create_assignment", body, course_id=course.public_id)["id"]}
    question = teacher.do("add_question", {"title": "Essay"}, **ids)["id"]
    teacher.do("publish_assignment", **ids)
    callers = list(map(Caller, students))
    for each in callers:
        each.do("hand_in", {"answers": [{"question": question, "text": "My essay."}]}, **ids)

    def review(caller, comment):
        review_id = caller.do("start_review", {}, **ids)["review"]["id"]
        marks = [{"question": question, "comment": comment}]
        return caller.send("finish_review", {"marks": marks}, review_id=review_id, **ids).status_code

    with after(dates["submit_by"]):
        assert [
            review(callers[0], each) for each in ("好好好好好好好", "论点 is 很好", "论点 is 很清楚")
        ] == [400, 400, 200]
        assert error_of(callers[1].send("get_result", **ids)) == (404, "not_found")
        assert review(callers[1], "เขียนได้ชัดเจน") == 200
        result = callers[1].do("get_result", **ids)
    (mark,) = result["reviews"][0]["marks"]
    assert (result["grade"], mark["value"], mark["comment"]) == (None, None, "论点 is 很清楚")
    address = f"/api/v1/assignments/{ids['assignment_id']}/revision/"
    for kind, nothing in [("application/json", ""), ("application/json", "{}"), ("text/plain", "")]:
        made = teacher.generic("POST", address, nothing, kind).json()
        assert (made["revises"], made["phase"], made["min_comment_words"]) == (
            ids["assignment_id"],
            "draft",
            6,
        )


def test_a_script_reads_the_credit_of_someone_who_only_reviewed(course):
    round_ = Round(course, 2, gives_credit=True, points=5, grader_weight=40)
    reviewer = make_member(course)
    assert round_.review(reviewer)
    assert round_.send(reviewer, "get_result").status_code == 404
    assert round_.review(reviewer)
    result = round_.do(reviewer, "get_result")
    assert (result["grade"]["points"], result["reviews"]) == (2, [])


def test_work_is_made_final_on_the_page_and_is_then_frozen(course, student, client_of):
    assignment, client = make_assignment(course, mode="feedback"), client_of(student)
    stale = form_data(hand_in(client, assignment, "One."), "receipt")
    autosave(client, assignment, "Two.")
    final = url("work-final", assignment)
    client.defaults["HTTP_REFERER"] = url("work", assignment)
    assert "changes that are not handed in" in client.post(final, stale, follow=True).text
    form = form_data(hand_in(client, assignment, "Two."), "receipt")
    assert "A newer version" in client.post(final, stale, follow=True).text
    assert not assignment.submissions.in_pool().exists()

    assert "You are ahead of the class" in text_of(client.post(final, form, follow=True))
    assert "Your work is final" in text_of(client.get(url("work", assignment)))
    answers = [{"question": assignment.questions.get().pk, "text": "Three."}]
    assert (
        Caller(student).send("hand_in", {"answers": answers}, assignment_id=assignment.public_id).status_code
        == 400
    )
    assert assignment.submissions.in_pool().get().answers.get().text == "Two."
    assert "ahead of the class" in text_of(client.get(reverse("home")))


def test_work_with_grades_cannot_be_made_final_early(course, student):
    assignment = make_assignment(course)
    make_submission(assignment, student)
    assert error_of(Caller(student).send("make_final", assignment_id=assignment.public_id)) == (
        400,
        "refused",
    )


@pytest.mark.parametrize(("early", "size", "quota"), [(6, 7, 2), (4, 7, 3), (6, 6, 2), (4, 5, 1)])
def test_the_first_and_the_last_to_finish_get_their_share_of_reviews(course, early, size, quota):
    round_ = Round(course, size, "submitting", reviews_required=quota)
    for number, student in enumerate(round_.students[:early], 1):
        round_.finish_early(student)
        round_.review_all(*round_.students[:number])
        assert max(round_.reviews_received()) <= quota
    assert round_.reviews_received()[0] == quota
    for student in round_.students[early:]:
        round_.do(student, "hand_in", {"answers": [{"question": round_.question.pk, "text": "Mine."}]})
    with after(round_.assignment.review_by, hours=-1):
        round_.review_all(*round_.students)
        assert all(map(round_.can_read, round_.students))
    received = round_.reviews_received()
    assert min(received) >= max(1, quota - 1)
    assert max(received) <= quota + 1


def test_someone_whose_last_review_is_kept_for_the_deadline_reads_their_feedback_meanwhile(
    course, instructor
):
    round_ = Round(course, 4, "submitting")
    ada, ben, *_others = round_.students
    round_.finish_early(ada)
    assert not round_.can_read(ada)
    round_.finish_early(ben)
    round_.review_all(ada, ben)
    assert len(round_.do(ada, "get_result")["reviews"]) == 1
    round_.do(instructor, "change_assignment", {"submit_by": round_.assignment.submit_by + timedelta(days=1)})
    assert round_.can_read(ada)


def test_the_first_to_finish_is_told_once_each_time_that_work_arrives(course, deliver):
    round_ = Round(course, 5, "submitting", reviews_required=4)
    ada, ben, cy, *_others = round_.students
    course.members.filter(pk=ada.pk).update(email="ada@example.edu")

    def letters():
        queue_reminders()
        return [each.subject for each in deliver() if "review" in each.subject]

    round_.finish_early(ada)
    assert letters() == []
    round_.finish_early(ben)
    assert ["work has come in" in each for each in letters()] == [True]
    assert letters() == []
    round_.review_all(ada)
    assert letters() == []
    round_.finish_early(cy)
    assert len(letters()) == 1
    with after(round_.assignment.submit_by):
        assert ["reviewing has begun" in each for each in letters()] == [True]
