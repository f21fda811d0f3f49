"""Creating an assignment, its settings, and publishing or deleting it."""

from functools import partial

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from peerassess.assignments.models import Assignment
from peerassess.courses.access import INSTRUCTORS
from peerassess.courses.models import Membership
from peerassess.web.forms import posted, refusals_on
from peerassess.web.rules import Request, assignment_page, course_page
from peerassess.web.staff.setup.forms import (
    BasicsForm,
    MethodsForm,
    NewAssignmentForm,
    ReviewingForm,
    TeammateSettingsForm,
)
from peerassess.workflows import deleting, setup
from peerassess.workflows.advice import advice_on
from peerassess.workflows.date_changes import DATE_SETTINGS, change_once_seen
from peerassess.workflows.purposes import PURPOSES, USUAL_PURPOSE, start_assignment
from peerassess.workflows.timing import change_assignment

TAB_FORMS: dict[str, type[BasicsForm | ReviewingForm | TeammateSettingsForm | MethodsForm]] = {
    "basics": BasicsForm,
    "reviewing": ReviewingForm,
    "teammates": TeammateSettingsForm,
    "methods": MethodsForm,
}


@course_page(INSTRUCTORS)
def new(request: Request, instructor: Membership) -> HttpResponse:
    purpose = PURPOSES.get(request.GET.get("purpose", ""), PURPOSES[USUAL_PURPOSE])
    form = NewAssignmentForm(posted(request), purpose)
    if form.is_valid():
        with refusals_on(form):
            chosen = dict(form.cleaned_data)
            if not chosen.pop("accepts_was_proposed") and not chosen["accepts"]:
                del chosen["accepts"]
            assignment = start_assignment(instructor, purpose, **chosen)
            if revision := assignment.revisions.first():
                note = _(
                    "“%(title)s” is a draft too, with a copy of this question. Publish each when it is ready."
                )
                messages.info(request, note % {"title": revision})
            return redirect("staff-setup", assignment.public_id)
    return render(request, "staff/setup/new.html", {"form": form, "purposes": PURPOSES, "purpose": purpose})


@assignment_page(INSTRUCTORS)
def edit(request: Request, instructor: Membership, assignment: Assignment, tab: str) -> HttpResponse:
    # The form writes into its instance, and the page around it should show what is stored.
    form = TAB_FORMS[tab](posted(request), instance=Assignment.objects.get(pk=assignment.pk))
    affects = None
    if form.is_valid():
        with refusals_on(form):
            save = partial(change_assignment, instructor, assignment, **form.changes)
            if DATE_SETTINGS.isdisjoint(form.changes):
                save()
            else:
                affects = change_once_seen(assignment, save, request.POST.get("effects_seen", ""))
            if not affects:
                messages.success(request, _("Saved."))
                return redirect(request.path)
    context = {"form": form, "affects": affects, "advice": advice_on(assignment)}
    return render(request, f"staff/setup/{tab}.html", context)


@assignment_page(INSTRUCTORS)
@require_POST
def use_published_methods(request: Request, instructor: Membership, assignment: Assignment) -> HttpResponse:
    change_assignment(instructor, assignment, use_text=True, **setup.AS_PUBLISHED)
    messages.success(request, _("The next calculations use both papers' own methods."))
    return redirect("staff-setup-methods", assignment.public_id)


@assignment_page(INSTRUCTORS)
@require_POST
def publish(request: Request, instructor: Membership, assignment: Assignment) -> HttpResponse:
    setup.publish(instructor, assignment)
    messages.success(request, _("The assignment is published."))
    return redirect("staff-overview", assignment.public_id)


@assignment_page(INSTRUCTORS)
@require_POST
def unpublish(request: Request, instructor: Membership, assignment: Assignment) -> HttpResponse:
    setup.unpublish(instructor, assignment)
    messages.success(request, _("It is a draft again, hidden from students."))
    return redirect("staff-setup", assignment.public_id)


@assignment_page(INSTRUCTORS)
@require_POST
def delete(request: Request, instructor: Membership, assignment: Assignment) -> HttpResponse:
    seen = request.POST.get("writers", "")[:9]
    deleting.delete_assignment(instructor, assignment, int(seen) if seen.isdecimal() else None)
    messages.success(request, _("“%(title)s” is deleted.") % {"title": assignment})
    return redirect("staff-assignments", instructor.course.public_id)


SETUP = "assignments/<slug:assignment_id>/setup/"
urlpatterns = [
    path("courses/<slug:course_id>/assignments/new/", new, name="staff-assignments-new"),
    *(path(f"{SETUP}{tab}/", edit, {"tab": tab}, name=f"staff-setup-{tab}") for tab in TAB_FORMS),
    path(f"{SETUP}methods/as-published/", use_published_methods, name="staff-setup-as-published"),
    path(f"{SETUP}publish/", publish, name="staff-setup-publish"),
    path(f"{SETUP}unpublish/", unpublish, name="staff-setup-unpublish"),
    path(f"{SETUP}delete/", delete, name="staff-setup-delete"),
]
