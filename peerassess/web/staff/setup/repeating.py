from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from peerassess.assignments.deadlines import days_later
from peerassess.assignments.models import Assignment
from peerassess.courses.access import INSTRUCTORS
from peerassess.courses.models import Membership
from peerassess.web.forms import posted, refusals_on
from peerassess.web.rules import Request, assignment_page
from peerassess.workflows.repeating import MAX_WEEKS, repeat_weekly, rounds_with, weekly_title


class RepeatForm(forms.Form):
    weeks = forms.IntegerField(
        label=_("For how many more weeks?"),
        help_text=format_lazy(
            _("Up to {limit}. Delete the draft of a holiday week afterwards."), limit=MAX_WEEKS
        ),
        min_value=1,
        max_value=MAX_WEEKS,
        initial=12,
    )


@assignment_page(INSTRUCTORS)
def repeat(request: Request, instructor: Membership, assignment: Assignment) -> HttpResponse:
    form, rounds = RepeatForm(posted(request)), rounds_with(assignment)
    if form.is_valid():
        with refusals_on(form):
            weeks = form.cleaned_data["weeks"]
            made = len(repeat_weekly(instructor, assignment, weeks))
            said = ngettext(
                "Made %d draft. Students see it once you publish it.",
                "Made %d drafts. Students see each once you publish it.",
                made,
            )
            messages.success(request, said % made)
            if skipped := weeks - made // len(rounds):
                said = ngettext(
                    "%d week was left out, because an assignment with its title exists already.",
                    "%d weeks were left out, because assignments with their titles exist already.",
                    skipped,
                )
                messages.info(request, said % skipped)
            return redirect("staff-assignments", instructor.course.public_id)
    context = {
        "form": form,
        "next_title": weekly_title(rounds[0].title, 1),
        "next_deadline": days_later(rounds[0].submit_by, 7, assignment.course),
        "has_revisions": len(rounds) > 1,
    }
    return render(request, "staff/setup/repeat.html", context)


urlpatterns = [path("assignments/<slug:assignment_id>/setup/repeat/", repeat, name="staff-setup-repeat")]
