from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from peerassess.assignments.models import Assignment
from peerassess.courses.access import STUDENTS
from peerassess.courses.models import Membership
from peerassess.reviews.allocation.ahead_of_class import make_final
from peerassess.web.rules import Request, assignment_page


@assignment_page(STUDENTS)
@require_POST
def final(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    make_final(member, assignment, request.POST.get("receipt"))
    messages.success(request, _("Your work is final, and classmates can review it."))
    return redirect("reviews", assignment.public_id)


urlpatterns = [path("assignments/<slug:assignment_id>/final/", final, name="work-final")]
