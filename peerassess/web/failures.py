"""Answering a request that the site could not deal with. Nothing here needs the database."""

import sys
from http import HTTPStatus

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from peerassess.disk import DISK_IS_FULL, full_disk_behind

API_CODES = {HTTPStatus.BAD_REQUEST: "invalid", HTTPStatus.REQUEST_ENTITY_TOO_LARGE: "too_large"}


def failure_response(request: HttpRequest, status: HTTPStatus, reason: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        error = {"code": API_CODES.get(status, "server_error"), "message": reason, "details": {}}
        return JsonResponse(error, status=status)
    if "text/html" in request.headers.get("Accept", ""):
        return HttpResponse(render_to_string("failed.html", {"reason": reason}), status=status)
    return HttpResponse(reason, content_type="text/plain; charset=utf-8", status=status)


def server_error(request: HttpRequest) -> HttpResponse:
    """For the error that is being handled."""
    if full_disk_behind(sys.exception()):
        return failure_response(request, HTTPStatus.INSUFFICIENT_STORAGE, str(DISK_IS_FULL))
    return defaults.server_error(request)
