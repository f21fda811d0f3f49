"""More time, or a waived penalty, for one student or their team."""

from functools import partial

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy as _

from peerassess.assignments.deadlines import class_deadlines, deadlines_for
from peerassess.assignments.models import Assignment
from peerassess.assignments.teams import team_id_in
from peerassess.courses.access import INSTRUCTORS
from peerassess.courses.models import Membership
from peerassess.grades.access import access_student
from peerassess.submissions.access import own_submission
from peerassess.web.editing import EditForm
from peerassess.web.forms import posted, refusals_on
from peerassess.web.rules import Request, assignment_page
from peerassess.workflows.date_changes import MEANT_BY_AN_EXTENSION, change_once_seen
from peerassess.workflows.timing import MAX_EXTENSION_DAYS, days_granted, extend_by_days, extension_of


class ExtensionForm(EditForm, forms.Form):
    hand_in_days = forms.IntegerField(
        label=_("Extra days to hand in"), min_value=0, max_value=MAX_EXTENSION_DAYS, initial=0
    )
    review_days = forms.IntegerField(
        label=_("Extra days to review"), min_value=0, max_value=MAX_EXTENSION_DAYS, initial=0
    )
    waives_penalty = forms.BooleanField(label=_("Waive the late penalty"), required=False)
    reason = forms.CharField(
        label=_("Reason"),
        required=False,
        max_length=500,
        help_text=_("Optional. It is recorded in the course's log."),
    )


@assignment_page(INSTRUCTORS)
def extension(
    request: Request, instructor: Membership, assignment: Assignment, member_id: int
) -> HttpResponse:
    student = access_student(instructor, member_id)
    team = assignment.course.teams.filter(pk=team_id_in(assignment, student) or 0).first()
    holder = team if team and request.GET.get("for") == "team" else student
    form = ExtensionForm(posted(request))
    if current := extension_of(assignment, holder):
        hand_in_days, review_days = days_granted(assignment, current)
        form.initial = {"hand_in_days": hand_in_days, "review_days": review_days}
        form.initial["waives_penalty"] = current.waives_penalty
    if not assignment.is_peer_reviewed:
        del form.fields["review_days"]
    affects = None
    if form.is_valid():
        with refusals_on(form):
            save = partial(extend_by_days, instructor, assignment, holder, **form.cleaned_data)
            seen = request.POST.get("effects_seen", "")
            if not (affects := change_once_seen(assignment, save, seen, MEANT_BY_AN_EXTENSION)):
                messages.success(request, _("Saved. The deadlines below now apply."))
                return redirect(request.get_full_path())
    context = {
        "form": form,
        "affects": affects,
        "student": student,
        "team": team,
        "holder": holder,
        "usual": class_deadlines(assignment),
        "theirs": deadlines_for(assignment, student),
        "has_peeked": assignment.reviews.filter(grader=student, opened_at__isnull=False).exists(),
        "submission": own_submission(student, assignment),
    }
    return render(request, "staff/setup/extension.html", context)


STUDENT = "assignments/<slug:assignment_id>/students/<int:member_id>/"
urlpatterns = [path(f"{STUDENT}extension/", extension, name="staff-progress-extension")]
