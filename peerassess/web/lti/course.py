"""The course's Platform tab: its roster, its links and its grades."""

from django.contrib import messages
from django.db.models import Count, Max, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from peerassess.courses.access import INSTRUCTORS
from peerassess.courses.models import Membership
from peerassess.lms.lti import connections, enrolments
from peerassess.lms.lti.connections import access_connection
from peerassess.lms.lti.models import Passback, Platform
from peerassess.lms.lti.syncing import ask_for_sync
from peerassess.web.lists import page_of, searched
from peerassess.web.rules import Request, course_page


@course_page(INSTRUCTORS)
def overview(request: Request, instructor: Membership) -> HttpResponse:
    connection = connections.connection_of(instructor.course)
    if connection is None:
        return render(request, "lti/unconnected.html", {"platforms": Platform.objects.filter(is_active=True)})
    if request.htmx:
        return HttpResponse(status=204) if connection.sync_asked_at else HttpResponseClientRefresh()
    tallies = {
        state: Count("platform_column__passbacks", filter=Q(platform_column__passbacks__state=state))
        for state in Passback.State.values
    }
    assignments = instructor.course.assignments.select_related("platform_column").annotate(**tallies)
    context = {
        "connection": connection,
        "in_doubt": enrolments.in_doubt(connection).count(),
        "links": connection.links.all(),
        "assignments": assignments.order_by("submit_by", "pk"),
    }
    return render(request, "lti/course.html", context)


@course_page(INSTRUCTORS)
@require_POST
def sync(request: Request, instructor: Membership) -> HttpResponse:
    ask_for_sync(access_connection(instructor))
    return redirect("staff-platform", instructor.course.public_id)


@course_page(INSTRUCTORS)
@require_POST
def point(request: Request, instructor: Membership, link_id: int) -> HttpResponse:
    link = get_object_or_404(access_connection(instructor).links, pk=link_id)
    chosen = request.POST.get("assignment")
    assignment = get_object_or_404(instructor.course.assignments, public_id=chosen) if chosen else None
    connections.point_link(instructor, link, assignment)
    names = {"link": link.title, "page": assignment or instructor.course}
    messages.success(request, _("“%(link)s” opens “%(page)s”.") % names)
    return redirect("staff-platform", instructor.course.public_id)


@course_page(INSTRUCTORS)
@require_POST
def disconnect(request: Request, instructor: Membership) -> HttpResponse:
    connections.disconnect(instructor)
    return redirect("staff-platform", instructor.course.public_id)


@course_page(INSTRUCTORS)
def people(request: Request, instructor: Membership) -> HttpResponse:
    connection = access_connection(instructor)
    doubts, shows_matched = enrolments.in_doubt(connection), "matched" in request.GET
    rows = connection.enrolments.filter(is_confirmed=True, has_left=False) if shows_matched else doubts
    shown = searched(request, rows, "name", "email", "student_id", "member__name").select_related("member")
    context = {
        "connection": connection,
        "shows_matched": shows_matched,
        "page": page_of(request, shown.order_by("member__name", "member", "pk")),
    }
    return render(request, "lti/people.html", context | doubts.aggregate(total=Count("pk"), last=Max("pk")))


@course_page(INSTRUCTORS)
@require_POST
def settle(request: Request, instructor: Membership, enrolment_id: int) -> HttpResponse:
    enrolment = get_object_or_404(access_connection(instructor).enrolments, pk=enrolment_id)
    match request.POST.get("person"):
        case "same" | "other" as person:
            enrolments.settle(instructor, enrolment, is_same_person=person == "same")
        case "in-doubt":
            enrolments.unmatch(instructor, enrolment)
    return redirect("staff-platform-people", instructor.course.public_id)


@course_page(INSTRUCTORS)
@require_POST
def confirm_all(request: Request, instructor: Membership, enrolment_id: int) -> HttpResponse:
    count = enrolments.confirm_uncontested(instructor, access_connection(instructor), up_to=enrolment_id)
    messages.success(request, ngettext("%d person is matched.", "%d people are matched.", count) % count)
    return redirect("staff-platform-people", instructor.course.public_id)


PLATFORM = "courses/<slug:course_id>/platform/"

urlpatterns = [
    path(PLATFORM, overview, name="staff-platform"),
    path(f"{PLATFORM}sync/", sync, name="staff-platform-sync"),
    path(f"{PLATFORM}links/<int:link_id>/", point, name="staff-platform-link"),
    path(f"{PLATFORM}disconnect/", disconnect, name="staff-platform-disconnect"),
    path(f"{PLATFORM}people/", people, name="staff-platform-people"),
    path(f"{PLATFORM}people/<int:enrolment_id>/", settle, name="staff-platform-settle"),
    path(f"{PLATFORM}people/up-to/<int:enrolment_id>/", confirm_all, name="staff-platform-confirm"),
]
