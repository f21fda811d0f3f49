"""What students, files and programs get to see of items."""

import csv
import json
from decimal import Decimal
from io import BytesIO
from zipfile import ZipFile

import pytest
from django.urls import reverse

from peerassess.grades.appeals import raise_appeal
from peerassess.grades.computed import grades_of
from peerassess.grades.models import GradeComponent
from peerassess.grades.overrides import override_grade
from peerassess.grades.releasing.preview import preview_release
from peerassess.lms.transfers.exports import exported_file, start_grades_export
from peerassess.privacy.export import export_own_data
from peerassess.privacy.person import DataSubject
from peerassess.privacy.rewriting import blank, rewrite_work
from peerassess.workflows.item_changes import change_item, delete_item
from tests.api.clients import Caller, error_of
from tests.factories import make_assignment, make_submission
from tests.forms import form_data
from tests.grades.classes import release
from tests.items.classes import make_items, tick, value_of
from tests.pages import text_of


@pytest.fixture
def answer(question, student):
    return make_submission(question.assignment, student).answers.get()


@pytest.fixture
def items(question, answer, instructor):
    items = make_items(instructor, question, -1, -0.5, -2)
    tick(instructor, answer, *items[:2])
    release(instructor, question.assignment)
    question.assignment.refresh_from_db()
    return items


@pytest.fixture
def result(question, student, client_of):
    return lambda: text_of(client_of(student).get(reverse("result", args=[question.assignment.public_id])))


def test_a_student_sees_their_items_as_released(question, items, instructor, result):
    first = "Full marks 3 Fault 1 −1 Fault 2 −0.5 Points 1.5 of 3"
    assert first in result()
    assert "Fault 3" not in result()
    change_item(instructor, items[0], text="Omits ductility", points=Decimal(-4))
    delete_item(instructor, items[1])
    assert first in result()
    release(instructor, question.assignment)
    assert "Full marks 3 Omits ductility −4 Points (never below 0) 0 of 3" in result()


def test_new_words_wait_for_a_release_and_move_no_grade(question, items, instructor):
    change_item(instructor, items[2], text="Nobody has this")
    assert preview_release(question.assignment).changes == []
    change_item(instructor, items[0], text="Omits ductility")
    assert [each.moves_grade for each in preview_release(question.assignment).changes] == [False]


def test_an_appeal_is_decided_with_items(question, answer, items, student, instructor, client_of, result):
    appeal = raise_appeal(student, question.assignment, question.pk, "See line two.")
    client = client_of(instructor)
    address = reverse("staff-queue-appeal", args=[question.assignment.public_id, appeal.pk])
    decision = {"reply": "True.", "outcome": "changed", f"q{question.pk}-items": items[1].pk}
    assert client.post(address, form_data(client.get(address), "reply") | decision).status_code == 302
    assert "Full marks 3 Fault 2 −0.5 Points 2.5 of 3" in result()
    assert preview_release(question.assignment).changes == []
    change_item(instructor, items[1], points=Decimal(-3))
    assert value_of(answer) == 0


def test_exports_have_the_items_as_they_stand_or_as_released(question, items, student, instructor):
    change_item(instructor, items[0], text="=Omits")

    def cell(released):
        file = exported_file(start_grades_export(instructor, question.assignment, "csv", released=released))
        rows = csv.DictReader(bytes(file.content).decode("utf-8-sig").splitlines())
        return next(row for row in rows if row["name"] == student.name)[f"items: {question}"]

    assert cell(released=True) == "Fault 1 (-1); Fault 2 (-0.5)"
    assert cell(released=False) == "'=Omits (-1); Fault 2 (-0.5)"


def test_a_students_own_data_has_them_and_erasure_keeps_the_sum(question, answer, items, student, instructor):
    def exported(member):
        export_own_data(DataSubject(member.user, [member]), file := BytesIO())
        return json.loads(ZipFile(file).read("data.json"))["courses"][0]["assignments"][0]

    expected = [{"text": "Fault 1", "points": "-1.00"}, {"text": "Fault 2", "points": "-0.50"}]
    assert exported(student)["result"]["answers"][0]["from_staff"][0]["items"] == expected
    assert exported(instructor)["scores_given_as_staff"][0]["items"] == expected
    rewrite_work(answer.submission, blank)
    assert preview_release(question.assignment).changes == []


def test_a_program_grades_with_items(question, answer, student, instructor):
    api, ids = Caller(instructor), {"assignment_id": question.assignment.public_id}
    asked, scored = ids | {"question_id": question.pk}, ids | {"answer_id": answer.pk}
    api.do("change_question_points", {"points": 4}, **asked)
    first, second = (api.do("add_item", {"text": text, "points": -1}, **asked)["id"] for text in "AB")
    assert api.do("get_question", **asked)["points"] == 4
    assert api.do("score_answer", {"items": [first, second], "value": 9}, **scored)["staff_score"] == 5
    assert [each["uses"] for each in api.do("list_items", **asked)] == [1, 1]

    deletion = api.do("delete_item", **asked, item_id=second)["change"]
    assert api.do("get_answer", **scored)["staff_scores"][0]["items"] == [first]
    assert error_of(api.send("score_answer", {"items": [second]}, **scored))[0] == 409
    api.do("undo_item_change", **asked, change_id=deletion["id"])
    assert api.do("change_item", {"points": -2}, **asked, item_id=first)["change"]["moved"] == 1
    assert len(api.do("list_item_changes", **asked)) == 4

    release(instructor, question.assignment)
    (feedback,) = Caller(student).do("get_result", **ids)["feedback"][0]["staff"]
    items = [{"text": "A", "points": -2}, {"text": "B", "points": -1}]
    assert feedback["tally"] == {"start": 4, "items": items, "earned": 1, "out_of": 4}


def test_points_reach_the_gradebook_as_they_were_given(course, student, instructor):
    assignment = make_assignment(course, "grading", questions=3, mode="staff", points=15)
    answers = make_submission(assignment, student).answers.order_by("pk")
    for answer, points in zip(answers, [-1, -1, 0], strict=True):
        tick(instructor, answer, *make_items(instructor, answer.question, points))
    release(instructor, assignment)
    assert assignment.released_grades.values_list("final", "points").get() == (Decimal("8.67"), 13)
    file = exported_file(start_grades_export(instructor, assignment, "csv", released=True))
    (row,) = csv.DictReader(bytes(file.content).decode("utf-8-sig").splitlines())
    assert Decimal(row["points"]) == 13

    override_grade(instructor, assignment, student, GradeComponent.FINAL, Decimal(9), "Oral.")
    assert grades_of(assignment)[student.pk].points == Decimal("13.5")
