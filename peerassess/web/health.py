from http import HTTPStatus

from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.cache import never_cache

from peerassess.accounts.models import User
from peerassess.web.rules import public


@public
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    """Ready means that the database answers. Students can go on without the broker."""
    try:
        User.objects.exists()
    except DatabaseError:
        return HttpResponse("no database\n", content_type="text/plain", status=HTTPStatus.SERVICE_UNAVAILABLE)
    return HttpResponse("ok\n", content_type="text/plain")


urlpatterns = [path("healthz", healthz, name="healthz")]
