"""The question editor's list of one's own rubrics."""

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from peerassess.assignments.models import Assignment, Question
from peerassess.courses.access import INSTRUCTORS
from peerassess.courses.models import Membership
from peerassess.web.lists import page_of, searched
from peerassess.web.rules import Request, assignment_page
from peerassess.workflows.reusing_rubrics import reusable_rubric, reusable_rubrics, with_contents

RUBRICS_SHOWN = 8
SEARCHED = (
    "title",
    "assignment__title",
    "assignment__course__name",
    "assignment__course__term",
    "criteria__title",
)


@assignment_page(INSTRUCTORS)
@require_safe
def own_rubrics(request: Request, instructor: Membership, assignment: Assignment) -> HttpResponse:
    own = reusable_rubrics(instructor)
    found = own.filter(pk__in=searched(request, own, *SEARCHED).values("pk"))
    page = page_of(request, with_contents(found), RUBRICS_SHOWN)
    return render(request, "staff/setup/own_rubrics.html", {"page": page})


def reused_question(request: Request) -> Question | None:
    """Whose rubric the editor starts from, by a button that was pressed now or earlier."""
    match request.POST.get("edit", "").split():
        case ["reuse", chosen]:
            pass
        case ["start-from", _]:
            return None
        case _:
            chosen = request.POST.get("reused", "")
    return reusable_rubric(request.member, int(chosen[:18])) if chosen.isdecimal() else None


urlpatterns = [
    path(
        "assignments/<slug:assignment_id>/setup/questions/rubrics/",
        own_rubrics,
        name="staff-setup-question-rubrics",
    )
]
