import logging
from http import HTTPStatus

from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.cache import never_cache

from peerassess.accounts.models import User
from peerassess.disk import full_disk
from peerassess.web.rules import public

logger = logging.getLogger(__name__)


@public
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    """Ready means that the database answers and no disk is full. Students can go on without the broker."""
    if disk := full_disk():
        logger.error("No room is left on %s", disk)
        return HttpResponse("disk full\n", content_type="text/plain", status=HTTPStatus.SERVICE_UNAVAILABLE)
    try:
        User.objects.exists()
    except DatabaseError:
        return HttpResponse("no database\n", content_type="text/plain", status=HTTPStatus.SERVICE_UNAVAILABLE)
    return HttpResponse("ok\n", content_type="text/plain")


urlpatterns = [path("healthz", healthz, name="healthz")]
