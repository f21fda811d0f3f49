"""Each purpose's assignment, with nothing changed, from its first hand-in to its released grades."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from peerassess.runs.control import start_run
from peerassess.runs.execution import execute
from peerassess.workflows.advice import advice_on
from peerassess.workflows.purposes import PURPOSES
from tests.api.clients import Caller
from tests.factories import make_students, serial
from tests.submissions.files import pdf, program
from tests.submissions.pages import after

pytestmark = pytest.mark.slow

FILES = {"documents": ("work.pdf", pdf("A page.")), "code": ("work.py", program())}


def good_levels(question):
    return [each.levels.get(title="Good").pk for each in question.criteria.all()]


def new_words(count):
    return " ".join(f"word{next(serial)}" for _ in range(count))


def hand_in(student, assignment):
    question, ids = assignment.questions.get(), {"assignment_id": assignment.public_id}
    if question.accepts and not assignment.revises:
        file = SimpleUploadedFile(*FILES[question.accepts[0]])
        student.do("attach_file", {"question": question.pk, "file": file}, **ids)
    student.do("hand_in", {"answers": [{"question": question.pk, "text": new_words(5)}]}, **ids)


def review_all(student, assignment):
    question, ids = assignment.questions.get(), {"assignment_id": assignment.public_id}
    for _ in range(assignment.reviews_required):
        review = student.do("start_review", {}, **ids)["review"]
        mark = {
            "question": question.pk,
            "levels": good_levels(question),
            "comment": new_words(assignment.min_comment_words),
        }
        asked = [{"prompt": each.pk, "text": new_words(5)} for each in question.comment_prompts.all()]
        student.do("finish_review", {"marks": [mark], "asked_comments": asked}, review_id=review["id"], **ids)


def play(assignment, teacher, students):
    ids = {"assignment_id": assignment.public_id}
    assert advice_on(assignment) == []
    teacher.do("publish_assignment", **ids)
    with after(assignment.opens_at):
        for student in students[:: 2 if assignment.in_teams else 1]:
            hand_in(student, assignment)
    with after(assignment.submit_by, hours=1):
        for student in students if assignment.is_peer_reviewed else ():
            review_all(student, assignment)
        for student in students if assignment.in_teams else ():
            team = student.do("get_teammate_ratings", **ids)["ratings"]
            fair = [{"member": each["member"], "value": 3} for each in team]
            student.do("rate_teammates", {"ratings": fair}, **ids)


@pytest.mark.parametrize("purpose", PURPOSES)
def test_good_work_ends_with_8_of_10(course, instructor, purpose):
    teacher, now = Caller(instructor), timezone.now()
    dates = {
        name: now + timedelta(weeks=weeks)
        for weeks, name in enumerate(["opens_at", "submit_by", "review_by"])
    }
    settings = {"title": "T", "purpose": purpose, "encoder": "lexical", **dates}
    teacher.do("create_assignment", settings, course_id=course.public_id)
    rounds = list(course.assignments.all())
    graded = rounds[-1]
    if graded.in_teams:
        members = [
            m for name in "ABCD" for m in make_students(course, 2, team=course.teams.create(name=name))
        ]
    else:
        members = make_students(course, graded.reviews_required + 1)
    students = [Caller(each) for each in members]
    for each in rounds:
        play(each, teacher, students)

    ids = {"assignment_id": graded.public_id}
    with after(graded.review_by or graded.submit_by, weeks=1):
        if graded.is_peer_graded:
            assert execute(start_run(graded, "grading")).state == "finished"
        else:
            question = graded.questions.get()
            scored = {"answers": [each.pk for each in question.answers.all()], "mark": {"value": 8}}
            teacher.do("score_together", scored, question_id=question.pk, **ids)
        teacher.do(
            "release_grades", {"fingerprint": teacher.do("preview_release", **ids)["fingerprint"]}, **ids
        )
        grades = [each.do("get_result", **ids)["grade"] for each in students]
    assert [each["author"] for each in grades] == [8] * len(students)
    assert all(each["final"] is not None for each in grades)
