"""The OpenAPI schema, and the page that shows it."""

from functools import cache
from typing import Any

from csp.decorators import csp_update
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from drf_spectacular.generators import SchemaGenerator
from rest_framework.decorators import api_view, authentication_classes, permission_classes, throttle_classes
from rest_framework.decorators import schema as described_by
from rest_framework.request import Request
from rest_framework.utils.encoders import JSONEncoder


@api_view(["GET", "HEAD"])
@authentication_classes([])
@permission_classes([])
@throttle_classes([])
@described_by(None)
def schema(request: Request) -> HttpResponse:
    return JsonResponse(_generated(), JSONEncoder)


@csp_update({"img-src": ["'self'", "data:"]})  # Swagger UI's stylesheet holds its icons.
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api/docs.html")


def tighten(result: dict[str, Any], **context: Any) -> dict[str, Any]:
    """Say what holds everywhere: a response has all its fields, and a request has no others."""
    for name, component in result["components"]["schemas"].items():
        if name.endswith("Request"):
            component["additionalProperties"] = False
        elif "oneOf" not in component:  # Each of its alternatives is a component too.
            component["required"] = list(component["properties"])
    return result


@cache
def _generated() -> dict[str, Any]:
    return SchemaGenerator().get_schema(public=True)
