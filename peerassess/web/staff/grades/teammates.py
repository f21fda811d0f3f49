"""Each team's ratings, notes and factors, and what an instructor decides about them."""

from collections.abc import Callable

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST, require_safe
from django_stubs_ext import StrOrPromise

from peerassess.assignments.models import Assignment
from peerassess.courses.access import INSTRUCTORS, STAFF
from peerassess.courses.models import Membership
from peerassess.grades.access import access_student
from peerassess.grades.models import TeamAssessment
from peerassess.grades.teammates import decisions
from peerassess.grades.teammates.rating import Contribution
from peerassess.grades.teammates.reports import team_reports
from peerassess.grades.teammates.teams import RatedTeam, rated_team_of, rated_teams
from peerassess.reviews.moderation import MAX_REASON_LENGTH
from peerassess.web.editing import EditForm
from peerassess.web.forms import posted, refusals_on
from peerassess.web.lists import page_of, searched
from peerassess.web.rules import Request, assignment_page

TEAMS_A_PAGE = 20


class FactorForm(EditForm, forms.Form):
    value = forms.DecimalField(
        label=_("Factor"),
        help_text=_(
            "With 1, they get the team’s grade. You may go beyond the limit set for "
            "ratings. No teammate’s factor changes."
        ),
        min_value=0,
        max_value=decisions.MAX_FACTOR,
        decimal_places=2,
    )
    reason = forms.CharField(
        label=_("Reason"),
        help_text=_("For staff and the log. The student can ask for a copy of it, so quote no teammate."),
        max_length=MAX_REASON_LENGTH,
        widget=forms.Textarea({"rows": 3}),
    )


@assignment_page(STAFF)
@require_safe
def teams_page(request: Request, staff: Membership, assignment: Assignment) -> HttpResponse:
    teams, filters = rated_teams([assignment]), _filters(assignment)
    showing = request.GET.get("show", "") if request.GET.get("show") in filters else ""
    found = searched(request, assignment.authorships.all(), "member__name", "submission__team__name")
    found_work = set(found.values_list("submission", flat=True))
    passing = {name: list(filter(passes, teams)) for name, (label, passes) in filters.items()}
    page = page_of(request, [team for team in passing[showing] if team.work.pk in found_work], TEAMS_A_PAGE)
    context = {
        "page": page,
        "reports": team_reports(list(page)),
        "filters": [(name, label, len(passing[name])) for name, (label, passes) in filters.items()],
        "showing": showing,
        "teams": len(teams),
        "raters": sum(len(team.counted) for team in teams),
        "rated": sum(len(team.counted) - len(team.yet_to_rate) for team in teams),
        "can_still_rate": sum(len(team.yet_to_rate) for team in teams if team.is_open),
        "unapproved": len(passing["unapproved"]),
        "fingerprint": decisions.fingerprint_of(teams),
        "scale": Contribution.choices,
    }
    return render(request, "staff/grades/teammates.html", context)


@assignment_page(INSTRUCTORS)
def factor_page(
    request: Request, instructor: Membership, assignment: Assignment, member_id: int
) -> HttpResponse:
    student = access_student(instructor, member_id)
    team = rated_team_of(assignment, student)
    if team is None or student.pk not in team.counted:
        raise Http404
    changed = team.changed.get(student.pk)
    initial = {"value": team.factors[student.pk], "reason": changed.reason if changed else ""}
    form = FactorForm(posted(request), initial=initial)
    if form.is_valid():
        with refusals_on(form):
            decisions.change_factor(instructor, assignment, student, **form.cleaned_data)
            return _saved(request, student)
    context = {
        "student": student,
        "form": form,
        "report": team_reports([team])[0],
        "computed": team.computed[student.pk],
        "is_changed": changed is not None,
        "scale": Contribution.choices,
    }
    return render(request, "staff/grades/factor.html", context)


@assignment_page(INSTRUCTORS)
@require_POST
def restore(request: Request, instructor: Membership, assignment: Assignment, member_id: int) -> HttpResponse:
    student = access_student(instructor, member_id)
    decisions.restore_factor(instructor, assignment, student)
    return _saved(request, student)


@assignment_page(INSTRUCTORS)
@require_POST
def approve(
    request: Request, instructor: Membership, assignment: Assignment, member_id: int | None = None
) -> HttpResponse:
    student = None if member_id is None else access_student(instructor, member_id)
    number = decisions.approve_factors(instructor, assignment, request.POST.get("seen", ""), student)
    said = ngettext("The factors of %d team are approved.", "The factors of %d teams are approved.", number)
    messages.success(request, said % number if number else _("These factors were approved already."))
    return redirect(reverse("staff-grades-teammates", args=[assignment.public_id], query=request.GET))


def _filters(assignment: Assignment) -> dict[str, tuple[StrOrPromise, Callable[[RatedTeam], bool]]]:
    noted = TeamAssessment.objects.filter(submission__assignment=assignment).exclude(note="")
    with_notes = set(noted.values_list("submission", flat=True))
    return {
        "": (_("All teams"), lambda team: True),
        "flagged": (_("Flagged"), lambda team: team.is_flagged),
        "notes": (_("With a note"), lambda team: team.work.pk in with_notes),
        "unapproved": (_("Not approved"), lambda team: team.awaits_approval),
        "missing": (_("Ratings missing"), lambda team: bool(team.yet_to_rate)),
    }


def _saved(request: Request, student: Membership) -> HttpResponse:
    messages.success(request, _("Saved. The student sees it with the next release."))
    return redirect("staff-grades-teammates-factor", request.assignment.public_id, student.pk)


TEAMMATES = "assignments/<slug:assignment_id>/grades/teammates/"
urlpatterns = [
    path(TEAMMATES, teams_page, name="staff-grades-teammates"),
    path(f"{TEAMMATES}approve/", approve, name="staff-grades-teammates-approve"),
    path(f"{TEAMMATES}<int:member_id>/", factor_page, name="staff-grades-teammates-factor"),
    path(f"{TEAMMATES}<int:member_id>/approve/", approve, name="staff-grades-teammates-approve-team"),
    path(f"{TEAMMATES}<int:member_id>/restore/", restore, name="staff-grades-teammates-restore"),
]
