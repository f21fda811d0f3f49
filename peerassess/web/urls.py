"""Each module of pages ends with its own routes."""

from importlib import import_module
from pkgutil import walk_packages

from django.urls import URLPattern, include, path


def routes_in(package: str) -> list[URLPattern]:
    """Of all its modules. Fixed words come before ids, or "courses/new/" would be taken for a course."""
    modules = walk_packages(import_module(package).__path__, prefix=f"{package}.")
    routes = [route for each in modules for route in getattr(import_module(each.name), "urlpatterns", [])]
    return sorted(routes, key=lambda route: [part.startswith("<") for part in str(route.pattern).split("/")])


urlpatterns = [
    path("", include("peerassess.web.home")),
    path("", include("peerassess.web.attachments")),
    path("", include("peerassess.web.question_files")),
    path("", include("peerassess.web.passage_comments")),
    path("", include(routes_in("peerassess.web.student"))),
    path("", include("peerassess.web.health")),
    path("", include("peerassess.web.joining")),
    path("", include("peerassess.web.lti.urls")),
    path("accounts/", include(routes_in("peerassess.web.accounts"))),
    path("staff/", include(routes_in("peerassess.web.staff"))),
    path("admin/", include(routes_in("peerassess.web.admin"))),
]
