"""The workspace: one question's groups, grading by group or by hand, and suggested scores.

Each page is whole and has its own address. htmx swaps only the workspace out of it, so nothing reloads.
"""

from django.urls import include, path

MODULES = ["arranging", "by_hand", "copies", "group", "overview", "suggestions", "undoing"]

urlpatterns = [path("", include(f"{__package__}.{module}")) for module in MODULES]
