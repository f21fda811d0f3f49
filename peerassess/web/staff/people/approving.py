"""Those who came by the open link and wait to be let in."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from peerassess.courses.access import INSTRUCTORS, access_member
from peerassess.courses.joining import approve, decline, unclaimed, waiting
from peerassess.courses.matching import likely_matches
from peerassess.courses.models import Membership
from peerassess.refusals import Refused
from peerassess.web.lists import page_of, searched
from peerassess.web.rules import Request, course_page
from peerassess.web.staff.people.forms import ticked

SEARCHED = ("name", "email", "login", "student_id")


@course_page(INSTRUCTORS)
def requests(request: Request, instructor: Membership) -> HttpResponse:
    course = instructor.course
    if request.method == "POST":
        return _decide_many(request, instructor)
    applicants = searched(request, waiting(course), *SEARCHED).select_related("user").order_by("name", "pk")
    page = page_of(request, applicants)
    context = {
        "page": page,
        "matches": likely_matches(course, page),
        "roster_has_gaps": unclaimed(course.members.students()).exists(),
    }
    return render(request, "staff/people/requests.html", context)


@course_page(INSTRUCTORS)
def match(request: Request, instructor: Membership, member_id: int) -> HttpResponse:
    """For someone whose row is not among the suggestions."""
    applicant = access_member(instructor, member_id)
    rows = unclaimed(instructor.course.members.students())
    if request.method == "POST":
        row = approve(instructor, applicant, ticked(request, rows, "row")[0])
        messages.success(request, _("%s has joined.") % row)
        return _back(instructor)
    page = page_of(request, searched(request, rows, *SEARCHED).order_by("name", "pk"))
    return render(request, "staff/people/match.html", {"applicant": applicant, "page": page})


def _decide_many(request: Request, instructor: Membership) -> HttpResponse:
    """Each is approved as the row that the page showed as chosen, so nobody is matched unseen."""
    course, declining = instructor.course, request.POST.get("action") == "decline"
    applicants = ticked(
        request, waiting(course).select_related("user"), "only" if "only" in request.POST else "member"
    )
    with transaction.atomic():
        for applicant in applicants:
            if declining:
                decline(instructor, applicant)
            else:
                approve(instructor, applicant, _chosen_row(request, applicant))
    number = len(applicants)
    approved = ngettext("%d person has joined.", "%d people have joined.", number)
    declined = ngettext("%d request is declined.", "%d requests are declined.", number)
    messages.success(request, (declined if declining else approved) % number)
    return _back(instructor)


def _chosen_row(request: Request, applicant: Membership) -> Membership | None:
    name = f"row-{applicant.pk}"
    if name not in request.POST:
        raise Refused(_("Choose which student %s is. Nobody has been approved yet.") % applicant)
    return None if request.POST[name] == "new" else ticked(request, applicant.course.members.all(), name)[0]


def _back(instructor: Membership) -> HttpResponse:
    course = instructor.course
    return redirect("staff-roster-requests" if waiting(course).exists() else "staff-roster", course.public_id)


REQUESTS = "courses/<slug:course_id>/people/requests/"
urlpatterns = [
    path(REQUESTS, requests, name="staff-roster-requests"),
    path(f"{REQUESTS}<int:member_id>/", match, name="staff-roster-match"),
]
