"""Each module of operations ends with its own routes."""

from typing import Any

from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.urls import include, path, re_path
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from rest_framework.exceptions import NotFound

from peerassess.api import reference
from peerassess.api.errors import as_error
from peerassess.rules import PUBLIC

MODULES = [
    *("account", "courses", "roster", "merging", "imports", "assignments", "revisions", "questions"),
    *(
        "my_work",
        "kept_texts",
        "my_reviews",
        "passage_comments",
        "my_result",
        "attachments",
        "question_files",
    ),
    *(
        "submissions",
        "moving",
        "reviews",
        "runs",
        "groups",
        "rubric_items",
        "grades",
        "appeals",
        "teammates",
        "reminders",
        "reusing",
        "admin",
    ),
    *("gradebook", "insight"),
]


@csrf_exempt
def unknown(request: HttpRequest) -> HttpResponseBase:
    error = as_error(NotFound(_("There is no such route. Each ends in a slash; see /api/v1/docs/.")), {})
    return JsonResponse(error.data, status=error.status_code)


def _public(view: Any) -> Any:
    view.rules = {"GET": PUBLIC}
    return view


urlpatterns = [
    *(path("v1/", include(f"{__package__}.v1.{module}")) for module in MODULES),
    path("v1/schema/", _public(reference.schema), name="api-schema"),
    path("v1/docs/", _public(reference.docs), name="api-docs"),
    re_path("", _public(unknown)),
]
