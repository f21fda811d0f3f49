"""One person on the roster."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from peerassess.courses.access import INSTRUCTORS, access_listed_member, access_member
from peerassess.courses.models import Membership
from peerassess.courses.roster import RosterEntry
from peerassess.passwords import may_reset
from peerassess.web.forms import posted, refusals_on
from peerassess.web.rules import Request, course_page
from peerassess.web.staff.people.forms import PersonForm
from peerassess.web.staff.people.team_changes import team_change_question
from peerassess.workflows import roster

MOST_NAMES_OFFERED = 300


@course_page(INSTRUCTORS)
def add(request: Request, instructor: Membership) -> HttpResponse:
    form = PersonForm(posted(request), initial={"role": request.GET.get("role")})
    if form.is_valid():
        with refusals_on(form):
            entries = [RosterEntry(**form.cleaned_data)]
            if question := team_change_question(request, entries):
                return question
            (person,) = roster.save_roster(instructor, entries).added
            messages.success(request, _("%s is on the roster.") % person)
            return redirect("staff-roster-person", instructor.course.public_id, person.pk)
    return render(request, "staff/people/add.html", _form_context(form, instructor))


@course_page(INSTRUCTORS)
def edit(request: Request, instructor: Membership, member_id: int) -> HttpResponse:
    person = access_listed_member(instructor, member_id)
    form = PersonForm.of(person, posted(request))
    if form.is_valid():
        with refusals_on(form), transaction.atomic():
            changes = form.changes
            role = changes.pop("role", None)
            entries = [RosterEntry(member_id=person.pk, **changes)]
            if question := team_change_question(request, entries):
                return question
            roster.save_roster(instructor, entries)
            if role:
                roster.change_role(instructor, person, role)
            return _done(request, person, _("%s is saved."))
    context = {
        "person": person,
        "may_reset": person.user and may_reset(request.user, person.user),
        "can_mail": settings.SENDS_MAIL and person.email,
    }
    return render(request, "staff/people/person.html", _form_context(form, instructor) | context)


@course_page(INSTRUCTORS)
@require_POST
def drop(request: Request, instructor: Membership, member_id: int) -> HttpResponse:
    person = access_member(instructor, member_id)
    roster.drop(instructor, person)
    return _done(request, person, _("%s is dropped. You can restore them from the list of dropped people."))


@course_page(INSTRUCTORS)
@require_POST
def restore(request: Request, instructor: Membership, member_id: int) -> HttpResponse:
    person = access_member(instructor, member_id)
    roster.restore(instructor, person)
    return _done(request, person, _("%s is back in the course, with their work."))


@course_page(INSTRUCTORS)
@require_POST
def disconnect(request: Request, instructor: Membership, member_id: int) -> HttpResponse:
    person = access_member(instructor, member_id)
    roster.disconnect_account(instructor, person)
    return _done(request, person, _("The account is disconnected. The right person can now join as %s."))


def _form_context(form: PersonForm, instructor: Membership) -> dict[str, Any]:
    course = instructor.course
    return {
        "form": form,
        "sections": course.sections.all()[:MOST_NAMES_OFFERED],
        "teams": course.teams.all()[:MOST_NAMES_OFFERED],
    }


def _done(request: Request, person: Membership, message: str) -> HttpResponse:
    messages.success(request, message % person)
    # An instructor may just have removed themselves.
    if request.user.memberships.active().filter(pk=request.member.pk, role__in=INSTRUCTORS).exists():
        return redirect("staff-roster", request.member.course.public_id)
    return redirect("/")


PERSON = "courses/<slug:course_id>/people/<int:member_id>/"
urlpatterns = [
    path("courses/<slug:course_id>/people/add/", add, name="staff-roster-add"),
    path(PERSON, edit, name="staff-roster-person"),
    path(f"{PERSON}drop/", drop, name="staff-roster-drop"),
    path(f"{PERSON}restore/", restore, name="staff-roster-restore"),
    path(f"{PERSON}disconnect/", disconnect, name="staff-roster-disconnect"),
]
