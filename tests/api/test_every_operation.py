"""What holds for every operation, so also for the next one that is added."""

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import resolve
from rest_framework.test import APIClient

from peerassess.courses.lifecycle import set_archived
from peerassess.runs.schedules import start_due_runs
from peerassess.workflows.timing import extend_by_days
from tests.api.clients import error_of, operations
from tests.api.world import undone
from tests.factories import make_course, make_member, make_question


def rule_of(name, call):
    method, path, _ = operations()[name]
    return resolve(path.format(**call.ids)).func.rules[method]


def test_each_admits_those_whom_its_rule_names_and_nobody_else(world):
    assert world.calls.keys() == operations().keys()
    for name, call in world.calls.items():
        rule = rule_of(name, call)
        admitted = {"admins": {"admin"}, "signed in": {call.role}}.get(rule.name, rule.roles)
        assert call.role in admitted, name
        for role in admitted:
            status = call.sent_by(world.callers[role], name).status_code
            is_anothers_step = name in ("undo_step", "redo_step") and role != call.role
            assert status == 409 if is_anothers_step else status < 300, (name, role)
        for role in world.callers.keys() - admitted if rule.name != "signed in" else ():
            assert error_of(call.sent_by(world.callers[role], name)) == (404, "not_found"), (name, role)
        method, path, _ = operations()[name]
        assert error_of(APIClient().generic(method, path.format(**call.ids))) == (401, "unauthenticated")


def test_an_id_opens_nothing_from_another_course(world):
    outsider, elsewhere = world.callers["outsider"], world.callers["outsider"].do("list_courses")[0]["id"]
    new = world.calls["create_assignment"].body
    own = {
        "course_id": elsewhere,
        "assignment_id": outsider.do("create_assignment", new, course_id=elsewhere)["id"],
    }
    for name, call in world.calls.items():
        if call.role in ("instructor", "assistant") and call.ids.keys() - own.keys():
            call.ids |= own
            assert error_of(call.sent_by(outsider, name)) == (404, "not_found"), name


def test_an_archived_course_can_be_read_but_not_changed(world):
    set_archived(world.instructor, True)
    untouched = {"create_course", "create_course_for", "archive_course", "reopen_course"}
    for_admins = {"appoint_instructor", "cancel_site_run"}
    for name, call in world.calls.items():
        response = call.sent_by(world.callers[call.role], name)
        if operations()[name][0] == "GET" or name in untouched | for_admins:
            assert response.status_code < 300, name
        elif "schedule" in name:
            assert error_of(response) == (404, "not_found"), name
        else:
            assert "archived" in response.json()["message"], name


def test_reading_writes_nothing(world):
    for name, call in world.calls.items():
        if operations()[name][0] == "GET":
            with CaptureQueriesContext(connection) as queries:
                assert world.callers[call.role].send(name, **call.ids).status_code == 200
            assert all(query["sql"].startswith("SELECT") for query in queries), name


def test_a_student_learns_no_peers_identity(world):
    secrets = [
        secret
        for peer in world.peers
        for secret in (*peer.name.split(), peer.email, peer.login, peer.student_id, f":{peer.pk}")
    ]

    def found_by(role):
        responses = [call.sent_by(world.callers[role], name) for name, call in world.calls.items()]
        seen = "".join(f"{each.headers}{each.getvalue()}" for each in responses if not each.streaming)
        return [secret for secret in secrets if secret in seen]

    assert found_by("student") == []
    assert found_by("instructor") == secrets


def test_a_list_makes_as_many_queries_for_one_row_as_for_many(world):
    _add_second_rows(world)
    for name, call in world.calls.items():
        if name.startswith("list_"):
            caller, counts = world.callers[call.role], []
            for size in (1, 100):
                with undone(), CaptureQueriesContext(connection) as queries:
                    rows = caller.do(name, {"page_size": size}, **call.ids)
                counts.append(len(queries))
            assert len(rows) > 1, name
            assert counts[0] == counts[1], name


def _add_second_rows(world):
    def do(name, body=None, role=None):
        call = world.calls[name]
        world.callers[role or call.role].do(name, body or call.body, **call.ids)

    make_member(make_course(), user=world.student.user)
    make_member(world.course, status="pending")
    make_question(world.open, rubric=True)
    extend_by_days(world.instructor, world.peers[0].extensions.get().assignment, world.student, review_days=1)
    example = world.reviewing.questions.get().examples.get()
    example.question.examples.create(text="Another.", value=1, comment="Weak.")
    start_due_runs()
    for name in ("practise", "finish_review", "start_review", "raise_appeal", "release_grades"):
        do(name)
    do("add_item")
    do("change_item")
