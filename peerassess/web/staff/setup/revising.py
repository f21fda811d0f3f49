from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy as _

from peerassess.assignments.models import Assignment
from peerassess.courses.access import INSTRUCTORS
from peerassess.courses.models import Membership
from peerassess.web.forms import posted, refusals_on
from peerassess.web.rules import Request, assignment_page
from peerassess.web.staff.setup.forms import HELP, WIDGETS
from peerassess.workflows.revising import add_revision_once, usual_settings


class RevisionForm(forms.ModelForm[Assignment]):
    class Meta:
        model = Assignment
        fields = ["title", "mode", "same_reviewers", "opens_at", "submit_by", "review_by"]
        widgets = WIDGETS
        help_texts = HELP


@assignment_page(INSTRUCTORS)
def add_revision(request: Request, instructor: Membership, assignment: Assignment) -> HttpResponse:
    form = RevisionForm(posted(request), initial=usual_settings(assignment))
    if not assignment.is_peer_reviewed:
        del form.fields["same_reviewers"]
    if form.is_valid():
        with refusals_on(form):
            revision, is_new = add_revision_once(instructor, assignment, **form.cleaned_data)
            if is_new:
                messages.success(
                    request, _("This is the revision. Check its questions, and then publish it.")
                )
            else:
                messages.info(request, _("That assignment has a revision already, and this is it."))
            return redirect("staff-setup", revision.public_id)
    return render(
        request, "staff/setup/revision.html", {"form": form, "revision": assignment.revisions.last()}
    )


urlpatterns = [
    path("assignments/<slug:assignment_id>/setup/revision/", add_revision, name="staff-setup-revision")
]
