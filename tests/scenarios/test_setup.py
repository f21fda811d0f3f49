from datetime import datetime

import time_machine
from django.urls import reverse

from peerassess.assignments.deadlines import deadlines_for
from peerassess.assignments.marks import make_mark
from peerassess.assignments.rubrics import rubric_of
from peerassess.reviews.staff_scores import score_answer
from tests.factories import make_assignment, make_submission
from tests.forms import form_data


def test_rubric_freezes_once_used(course, instructor, student, client_of):
    assignment = make_assignment(course, "reviewing", rubric=True)
    question, answer = assignment.questions.get(), make_submission(assignment, student).answers.get()
    levels = [criterion.levels.last().pk for criterion in question.criteria.all()]
    score_answer(instructor, answer, make_mark(question, levels=levels))
    client, url = (
        client_of(instructor),
        reverse("staff-setup-question", args=[assignment.public_id, question.pk]),
    )
    page = client.get(url)
    assert "You can change its wording, but not its criteria or points" in page.text
    typed, before = form_data(page, "prompt"), rubric_of(question)

    for change in (
        {"criteria-0-levels-2-points": "5"},
        {"criteria-0-weight": "2"},
        {"criteria-TOTAL_FORMS": "1"},
        {"criteria-1-levels-TOTAL_FORMS": "2"},
    ):
        assert (
            "its wording can change but not its criteria or points" in client.post(url, typed | change).text
        )
        assert rubric_of(question) == before

    assert client.post(url, typed | {"criteria-0-levels-2-title": "Flawless"}).status_code == 302
    assert question.criteria.first().levels.get(pk=levels[0]).title == "Flawless"


@time_machine.travel("2027-03-20 12:00 +0000")
def test_extension_keeps_the_hour(course, instructor, student, client_of):
    """Madrid's clocks go forward on 28 March 2027."""
    assignment = make_assignment(
        course,
        submit_by=datetime(2027, 3, 25, 23, 59, tzinfo=course.zone),
        review_by=datetime(2027, 4, 8, 23, 59, tzinfo=course.zone),
    )
    assignment.refresh_from_db()
    url = reverse("staff-progress-extension", args=[assignment.public_id, student.pk])

    page = client_of(instructor).post(url, {"hand_in_days": 7, "review_days": 0}, follow=True)

    assert deadlines_for(assignment, student).submit_by == datetime(2027, 4, 1, 23, 59, tzinfo=course.zone)
    assert "Thu 25 Mar, 23:59 CET" in page.text
    assert form_data(page, "hand_in_days")["hand_in_days"] == "7"
    for url in (reverse("home"), reverse("work", args=[assignment.public_id])):
        assert "Thu 1 Apr, 23:59 CEST" in client_of(student).get(url).text
