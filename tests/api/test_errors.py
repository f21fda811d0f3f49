"""Bad requests get one format, and a message that names the cause."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from peerassess.api.authentication import Throttle
from tests.api.clients import Caller, error_of
from tests.factories import make_assignment, make_submission


@pytest.fixture
def caller(instructor):
    return Caller(instructor)


@pytest.mark.parametrize("path", ["", "v2/me/", "v1/me", "v1/nothing/", "v1/courses/%00/", "v1/%0A%ff"])
@pytest.mark.parametrize("method", ["GET", "POST"])
def test_an_unknown_route(db, path, method):
    response = APIClient(enforce_csrf_checks=True).generic(method, f"/api/{path}")
    assert error_of(response) == (404, "not_found")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"name": ', "truncated"),
        (b'{"name": "\xff"}', "UTF-8"),
        (b'{"name": "\\ud800\\u0041"}', "surrogate"),
        (b'{"name": "a\\u0000"}', "name: Null characters"),
        (b'{"\\u0000": 1}', "no such field"),
        (b'{"name": NaN}', "JSON"),
        (b'{"name": 1e999}', "out of range"),
        pytest.param(b'{"name": ' + b"9" * 5000 + b"}", "out of range", id="long number"),
        pytest.param(b"[" * 100_000, "nested too deeply", id="deep"),
        (b"null", "Expected a dictionary"),
        (b"[]", "Expected a dictionary"),
        (b'{"nmae": "Logic"}', "nmae: There is no such field."),
    ],
)
def test_a_body_that_cannot_be_used(caller, course, body, cause):
    response = caller.patch(f"/api/v1/courses/{course.public_id}/", body, content_type="application/json")
    assert error_of(response) == (400, "invalid")
    assert cause in response.json()["message"]


def test_the_wrong_method_type_or_size(caller):
    assert error_of(caller.delete("/api/v1/me/")) == (405, "method_not_allowed")
    assert error_of(caller.post("/api/v1/schema/")) == (405, "method_not_allowed")
    assert error_of(caller.generic("POST", "/api/v1/courses/", "a", "text/csv")) == (
        415,
        "unsupported_media_type",
    )
    assert error_of(caller.send("create_course", {"name": "a" * 3_000_000})) == (413, "too_large")
    assert error_of(caller.get("/api/v1/courses/?" + "a=1&" * 2000)) == (400, "invalid")
    assert caller.get("/api/v1/me/", HTTP_ACCEPT="text/html").json()["is_admin"] is False


def test_a_broken_upload(caller, course):
    path = f"/api/v1/courses/{course.public_id}/imports/roster/"
    assert error_of(caller.generic("POST", path, b"--", "multipart/form-data")) == (400, "invalid")
    for content in (b"name\nA\0da\n", b"na\0me,email\nAda,a@example.edu\n", b"PK\3\4 and no more"):
        response = caller.post(path, {"roster": SimpleUploadedFile("class.csv", content)})
        assert response.status_code == 201


def test_huge_numbers_and_odd_queries(caller, course):
    ids, huge = {"assignment_id": make_assignment(course).public_id}, 10**30
    assert error_of(caller.send("get_run", run_id=huge, **ids)) == (404, "not_found")
    assert error_of(caller.send("list_runs", {"page": huge}, **ids)) == (404, "not_found")
    assert caller.do("list_runs", {"page_size": huge}, **ids) == []
    for query in ({"grader": huge}, {"submission": "a\0"}, {"state": "\0"}):
        assert caller.send("list_reviews", query, **ids).json()["details"].keys() == query.keys()
    for change in ({"points": huge}, {"grace_minutes": huge}, {"submit_by": "2030-01-01T00:00"}):
        assert caller.send("change_assignment", change, **ids).json()["details"].keys() == change.keys()
    refused = caller.send("change_assignment", {"review_by": "9999-12-31T23:59:00Z"}, **ids)
    assert error_of(refused) == (400, "refused")


def test_a_fault_deep_inside_is_named_by_its_path(caller, course):
    assignment = make_assignment(course)
    ids = {"assignment_id": assignment.public_id, "question_id": assignment.questions.get().pk}
    rubric = [{"title": "Clear", "levels": [{"title": "No", "points": 0}, {"title": "Yes"}]}]
    details = caller.send("change_question", {"rubric": rubric}, **ids).json()["details"]
    assert details == {"rubric.0.levels.1.points": "This field is required."}


@pytest.mark.parametrize("mark", [{"value": -1}, {"value": 11}, {"value": "NaN"}, {"levels": [99]}, {}])
def test_a_score_out_of_range(caller, course, student, mark):
    assignment = make_assignment(course, "grading")
    answer = make_submission(assignment, student).answers.get()
    response = caller.send("score_answer", mark, assignment_id=assignment.public_id, answer_id=answer.pk)
    assert response.status_code == 400
    assert not answer.staff_scores.exists()


def test_a_fault_of_ours_is_logged_and_tells_the_caller_nothing(caller, monkeypatch, caplog):
    monkeypatch.delattr("peerassess.courses.lifecycle.create_course")
    response = caller.send("create_course", {"name": "Logic"})
    assert error_of(response) == (500, "server_error")
    assert "create_course" in caplog.text
    assert "create_course" not in response.text


def test_too_many_requests_hold_up_only_their_own_account(caller, instructor, student, monkeypatch):
    monkeypatch.setattr(Throttle, "rate", "2/hour")
    caller.do("get_account")
    caller.do("list_courses")
    response = Caller(instructor).send("get_account")
    assert error_of(response) == (429, "throttled")
    assert 0 < int(response["Retry-After"]) <= 3600
    assert Caller(student).do("get_account")["name"] == student.name
