"""The way to the parts of the set-up that are seldom needed."""

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from peerassess.assignments.models import Assignment
from peerassess.courses.access import INSTRUCTORS
from peerassess.courses.models import Membership
from peerassess.web.rules import Request, assignment_page


@assignment_page(INSTRUCTORS)
def more(request: Request, instructor: Membership, assignment: Assignment) -> HttpResponse:
    return render(request, "staff/setup/more.html")


urlpatterns = [path("assignments/<slug:assignment_id>/setup/more/", more, name="staff-setup-more")]
