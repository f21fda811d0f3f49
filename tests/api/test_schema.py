"""The schema is valid, and the API keeps to it whatever it is sent."""

import os

import pytest
import schemathesis
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.handlers.wsgi import WSGIHandler
from django.core.management import call_command
from django.core.signals import request_finished, request_started
from django.db import close_old_connections
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from peerassess.api.authentication import Throttle
from tests.api.clients import operations, schema
from tests.api.world import undone

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 15))  # For each operation.


@pytest.fixture
def api(monkeypatch):
    monkeypatch.setattr(Throttle, "rate", "100000/second")
    loaded = schemathesis.openapi.from_dict(schema())
    loaded.app = WSGIHandler()
    # As Django's test client does, so that requests stay inside the test's transaction.
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield loaded
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def test_the_schema_is_valid_and_has_no_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")


def test_each_success_is_as_the_schema_says(world, api):
    for name, call in world.calls.items():
        method, path, _ = operations()[name]
        response = call.sent_by(world.callers[call.role], name)
        assert response.status_code < 300, name
        body, headers = response.getvalue(), {key: [value] for key, value in response.items()}
        seen = schemathesis.Response(response.status_code, headers, body, None, 0, verify=False)
        api[path][method].Case(path_parameters=call.ids).validate_response(seen, checks=CHECKS)


@pytest.mark.parametrize("role", ["student", "assistant", "instructor", "admin"])
def test_no_request_causes_a_server_error_or_departs_from_the_schema(world, api, role):
    statuses = []
    for name, call in world.calls.items():
        if call.role == role or (role, call.role) == ("admin", "outsider"):
            statuses += fuzz(api, name, call, world.callers[role].key)
    print(role, len(statuses), sorted((each, statuses.count(each)) for each in set(statuses)))
    assert sum(status < 300 for status in statuses) > len(statuses) / 5


def fuzz(api, name, call, key):
    """With real ids in the path. Of the body, some fields come from one that works, to get past the rest."""
    method, path, described = operations()[name]
    operation, statuses = api[path][method], []
    has_query = any(each["in"] == "query" for each in described.get("parameters", []))
    if not (has_query or "requestBody" in described):
        return []
    working = {
        field: value.open().read() if isinstance(value, SimpleUploadedFile) else value
        for field, value in (call.body or {}).items()
    }
    ids = {field: value for field, value in call.ids.items() if f"{{{field}}}" in path}
    cases = [
        operation.as_strategy(
            generation_mode=mode, path_parameters=ids, headers={"Authorization": f"Bearer {key}"}
        )
        for mode in schemathesis.GenerationMode
    ]

    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(st.one_of(cases), st.lists(st.booleans(), min_size=len(working), max_size=len(working)))
    def send(case, replaced):
        case.path_parameters = ids
        if isinstance(case.body, dict):
            case.body |= {
                field: working[field] for field, fuzzed in zip(working, replaced, strict=True) if not fuzzed
            }
        with undone():
            response = case.call(headers={"Authorization": f"Bearer {key}"})
        case.validate_response(response, checks=CHECKS)
        statuses.append(response.status_code)

    send()
    return statuses
