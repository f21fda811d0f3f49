import os
import threading

from django.db import connection
from django.http import HttpResponse
from django.urls import include, path
from django.views.decorators.csrf import csrf_exempt

from peerassess.urls import handler500  # noqa: F401


def endless_query(request, key):
    with connection.cursor() as cursor:
        cursor.execute("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n")


urlpatterns = [
    path("process/", lambda request: HttpResponse(os.getpid())),
    path("echo/", csrf_exempt(lambda request: HttpResponse(request.body))),
    path("large/", lambda request: HttpResponse(bytes(12 * 2**20))),
    path("endless-query/<key>/", endless_query),
    path("stuck/", lambda request: threading.Event().wait()),
    path("", include("peerassess.urls")),
]
