"""Whatever goes wrong, the caller gets the same three fields."""

import logging
from collections.abc import Iterator, Mapping
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.http import Http404
from django.utils.translation import gettext as _
from rest_framework import exceptions, serializers
from rest_framework.response import Response
from rest_framework.settings import api_settings
from rest_framework.views import exception_handler

from peerassess.disk import DISK_IS_FULL, full_disk_behind
from peerassess.refusals import Conflict, Refused
from peerassess.submissions.handing_in import NeedsConfirmation

logger = logging.getLogger(__name__)

MOST_FIELDS_NAMED = 50
CODES = {
    HTTPStatus.BAD_REQUEST: "invalid",
    HTTPStatus.UNAUTHORIZED: "unauthenticated",
    HTTPStatus.NOT_FOUND: "not_found",
    HTTPStatus.METHOD_NOT_ALLOWED: "method_not_allowed",
    HTTPStatus.CONFLICT: "conflict",
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: "too_large",
    HTTPStatus.UNSUPPORTED_MEDIA_TYPE: "unsupported_media_type",
    HTTPStatus.TOO_MANY_REQUESTS: "throttled",
    HTTPStatus.INTERNAL_SERVER_ERROR: "server_error",
}


class ErrorSerializer(serializers.Serializer):
    code = serializers.ChoiceField([*CODES.values(), "refused", "needs_confirmation"])
    message = serializers.CharField(help_text="The cause, for a person to read.")
    details = serializers.DictField(
        child=serializers.CharField(),
        help_text="What is wrong with each field of an `invalid` request, by a path such as `marks.0.value`.",
    )


def as_error(error: Exception, context: dict[str, Any]) -> Response:
    match error:
        case Conflict():
            return _response(HTTPStatus.CONFLICT, str(error))
        case NeedsConfirmation():
            return _response(HTTPStatus.BAD_REQUEST, str(error), code="needs_confirmation")
        case Refused():
            return _response(HTTPStatus.BAD_REQUEST, str(error), code="refused")
        case Http404():
            return _response(HTTPStatus.NOT_FOUND, _("It does not exist, or is not yours to open."))
        case RequestDataTooBig():
            message = _("A request may have at most %d bytes, apart from files.")
            return _response(
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message % settings.DATA_UPLOAD_MAX_MEMORY_SIZE
            )
        case SuspiciousOperation():
            return _response(HTTPStatus.BAD_REQUEST, str(error))
        case exceptions.ValidationError():
            details = dict(list(_flattened(error.detail))[:MOST_FIELDS_NAMED])
            message = " ".join(f"{path}: {fault}" if path else fault for path, fault in details.items())
            return _response(HTTPStatus.BAD_REQUEST, message, details=details)
        case exceptions.APIException() if usual := exception_handler(error, context):
            usual.data = _response(HTTPStatus(error.status_code), str(error.detail)).data
            return usual  # With its Retry-After or WWW-Authenticate header.
    logger.error("An API request failed", exc_info=error)
    if full_disk_behind(error):
        return _response(HTTPStatus.INSUFFICIENT_STORAGE, str(DISK_IS_FULL), code="server_error")
    return _response(HTTPStatus.INTERNAL_SERVER_ERROR, _("Something went wrong on our side."))


def _response(
    status: HTTPStatus, message: str, *, code: str = "", details: Mapping[str, str] | None = None
) -> Response:
    return Response({"code": code or CODES[status], "message": message, "details": details or {}}, status)


def _flattened(faults: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    if isinstance(faults, list) and faults and isinstance(faults[0], str):
        yield ".".join(path), " ".join(faults)
        return
    for key, inner in faults.items() if isinstance(faults, dict) else enumerate(faults):
        yield from _flattened(inner, path if key == api_settings.NON_FIELD_ERRORS_KEY else (*path, str(key)))
