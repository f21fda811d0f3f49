"""The schema is valid, and the API keeps to it whatever it is sent."""

import os
from typing import get_args

import pytest
import requests
import schemathesis
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.errors import FailureGroup
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from peerassess.api.anchors import ShownAnchorField
from peerassess.api.authentication import Throttle
from peerassess.submissions import anchors
from tests.api.clients import Caller, schema
from tests.api.world import undone

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 15))  # For each operation.


@pytest.fixture
def api(monkeypatch):
    monkeypatch.setattr(Throttle, "rate", "100000/second")
    return schemathesis.openapi.from_dict(schema())


def test_the_schema_is_valid_and_has_no_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")


def test_each_success_is_as_the_schema_says(world, api):
    for name, call in world.calls.items():
        response = call.sent_by(world.callers[call.role], name)
        assert response.status_code < 300, name
        check(api.find_operation_by_id(name).Case(path_parameters=call.ids), response)


@pytest.mark.parametrize("roles", ["student", "assistant", "instructor", "admin outsider"])
def test_no_request_causes_a_server_error_or_departs_from_the_schema(world, api, roles):
    statuses = []
    for name, call in world.calls.items():
        operation = api.find_operation_by_id(name)
        if call.role in roles.split() and (operation.query or operation.body):
            statuses += fuzz(operation, call, world.callers[call.role])
    assert sum(status < 300 for status in statuses) > len(statuses) / 5


def test_a_departure_would_be_noticed(student, api):
    response = Caller(student).send("get_account")
    response.content = response.content.replace(b"false", b"null")
    with pytest.raises(FailureGroup, match="violates schema"):
        check(api.find_operation_by_id("get_account").Case(), response)


@pytest.mark.parametrize("kind", get_args(anchors.AnyAnchor))
def test_each_kind_of_anchor_is_given_whole_and_as_the_schema_says(db, kind):
    anchor = kind(**dict.fromkeys(kind.__struct_fields__, 1) | {"attachment": ""})
    given = ShownAnchorField().to_representation(anchor)
    assert given == {name: value for name, value in anchor.as_json().items() if name != "checksum"}
    assert given.keys() == set(schema()["components"]["schemas"][kind.__name__]["required"])


def fuzz(operation, call, caller):
    """With real ids in the path. Of the body, some fields come from one that works, to get past the rest."""
    working = {
        field: value.open().read() if isinstance(value, SimpleUploadedFile) else value
        for field, value in (call.body or {}).items()
    }
    ids = {field: value for field, value in call.ids.items() if f"{{{field}}}" in operation.path}
    # The caller adds the token. This one only keeps generation from being spent on the header.
    fixed = {"path_parameters": ids, "headers": {"Authorization": "Bearer given"}}
    cases = [operation.as_strategy(generation_mode=mode, **fixed) for mode in schemathesis.GenerationMode]
    statuses = []

    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(st.one_of(cases), st.fixed_dictionaries(dict.fromkeys(working, st.booleans())))
    def send(case, is_fuzzed):
        case.path_parameters = ids
        if isinstance(case.body, dict):
            case.body |= {field: value for field, value in working.items() if not is_fuzzed[field]}
        sent = requests.Request(**case.as_transport_kwargs(base_url="http://testserver")).prepare()
        with undone():
            response = caller.generic(
                sent.method, sent.path_url, sent.body or "", sent.headers.get("Content-Type")
            )
        check(case, response)
        statuses.append(response.status_code)

    send()
    return statuses


def check(case, response):
    headers = {name: [value] for name, value in response.items()}
    request = requests.Request(case.method, response.wsgi_request.build_absolute_uri()).prepare()
    seen = schemathesis.Response(response.status_code, headers, response.getvalue(), request, 0, verify=False)
    case.validate_response(seen, checks=CHECKS)
