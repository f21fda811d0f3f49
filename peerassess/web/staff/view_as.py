from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from peerassess.assignments.models import Assignment
from peerassess.courses.access import STAFF, access_member
from peerassess.courses.models import Membership
from peerassess.web.rules import Request, assignment_page
from peerassess.web.viewing import start_viewing, stop_viewing


class WhoseViewForm(forms.Form):
    member = forms.IntegerField(required=False)


@assignment_page(STAFF, even_if_archived=True)
@require_POST
def start(request: Request, staff: Membership, assignment: Assignment) -> HttpResponse:
    form = WhoseViewForm(request.POST)
    if not form.is_valid():
        raise Http404
    member_id = form.cleaned_data["member"]
    start_viewing(request, assignment, access_member(staff, member_id) if member_id else None)
    return redirect("work", assignment.public_id)


@assignment_page(STAFF, even_if_archived=True)
@require_POST
def end(request: Request, staff: Membership, assignment: Assignment) -> HttpResponse:
    stop_viewing(request)
    return redirect("staff-overview", assignment.public_id)


urlpatterns = [
    path("assignments/<slug:assignment_id>/view-as-student/", start, name="staff-view-as"),
    path("assignments/<slug:assignment_id>/view-as-student/end/", end, name="staff-view-as-end"),
]
