"""The queue, one answer, appeals, an assignment's grades, their release, and the course's gradebook."""

from django.urls import include, path

MODULES = ["answer", "appeal", "gradebook", "listing", "queue", "release", "student"]

urlpatterns = [path("", include(f"{__package__}.{module}")) for module in MODULES]
