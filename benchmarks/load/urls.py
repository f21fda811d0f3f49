from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.template import engines
from django.urls import include, path

PAGE = engines["django"].from_string("<!doctype html><title>Hello</title><p>Hello, {{ user }}.")


@login_required
def minimal(request: HttpRequest) -> HttpResponse:
    return HttpResponse(PAGE.render(request=request))


urlpatterns = [path("minimal/", minimal), path("", include("peerassess.urls"))]
