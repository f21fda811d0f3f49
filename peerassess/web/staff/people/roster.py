"""The list of a course's people, and what can be done to many of them at once."""

from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from peerassess.courses.access import INSTRUCTORS, STAFF
from peerassess.courses.models import Membership, Role
from peerassess.courses.personal_links import not_yet_mailed
from peerassess.courses.roster import GROUPINGS, RosterEntry
from peerassess.refusals import Refused
from peerassess.web.lists import page_of, searched
from peerassess.web.rules import Request, course_page
from peerassess.web.staff.people.forms import ticked
from peerassess.web.staff.people.team_changes import team_change_question
from peerassess.workflows.roster import drop, restore, save_roster

Status = Membership.Status
STUDENT = Q(status=Status.ACTIVE, role=Role.STUDENT)
LISTS = {
    "students": STUDENT,
    "unclaimed": Q(status=Status.ACTIVE, user=None, erased_at=None),
    "staff": Q(status=Status.ACTIVE) & ~Q(role=Role.STUDENT),
    "dropped": Q(status=Status.DROPPED),
}
SEARCHED = ("name", "email", "login", "student_id", "section__name", "team__name")


@course_page(STAFF)
def roster(request: Request, staff: Membership) -> HttpResponse:
    course = staff.course
    shown = request.GET.get("show", "") if request.GET.get("show") in LISTS else "students"
    people = people_found(request, course.members.filter(LISTS[shown]))
    counted = LISTS | {"waiting": Q(status=Status.PENDING)}
    join_link = request.build_absolute_uri(reverse("join", args=[course.join_code]))
    context = {
        "page": page_of(request, people.select_related("section", "team", "user").order_by("name", "pk")),
        "shown": shown,
        "counts": course.members.aggregate(**{name: Count("pk", filter=q) for name, q in counted.items()}),
        "join_link": join_link,
        "is_local": urlsplit(join_link).hostname in ("localhost", "127.0.0.1", "::1"),
        "mailable": not_yet_mailed(course.members.all()).count() if settings.SENDS_MAIL else 0,
        "can_edit": staff.is_instructor and not course.archived_at,
    }
    return render(request, "staff/people/roster.html", context)


@course_page(INSTRUCTORS)
@require_POST
def change_many(request: Request, instructor: Membership) -> HttpResponse:
    people = ticked(request, instructor.course.members.all())
    action, name = request.POST.get("action", ""), request.POST.get("name", "")
    if action in GROUPINGS:
        entries = [RosterEntry(each.pk, **{action: name}) for each in people]  # type: ignore[arg-type]
        if question := team_change_question(request, entries):
            return question
        save_roster(instructor, entries)
    elif action in ("drop", "restore"):
        with transaction.atomic():
            for member in people:
                (drop if action == "drop" else restore)(instructor, member)
    else:
        raise Refused(_("Choose what to do with the people whom you ticked."))
    number = len(people)
    messages.success(request, ngettext("Done for %d person.", "Done for %d people.", number) % number)
    return redirect(reverse("staff-roster", args=[instructor.course.public_id], query=request.GET))


def people_found(request: Request, people: QuerySet[Membership]) -> QuerySet[Membership]:
    """By the search box, and by the team or section that the address names."""
    people = searched(request, people, *SEARCHED)
    for grouping in GROUPINGS:
        if (pk := request.GET.get(grouping, "")[:18]).isdecimal():
            people = people.filter(**{grouping: pk})
    return people


urlpatterns = [
    path("courses/<slug:course_id>/people/", roster, name="staff-roster"),
    path("courses/<slug:course_id>/people/change/", change_many, name="staff-roster-change"),
]
