"""The Calculations tab: starting a run, following it, and reading how it was computed."""

from http import HTTPStatus
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from peerassess.assignments.models import Assignment
from peerassess.courses.access import STAFF
from peerassess.courses.models import Membership
from peerassess.refusals import Refused
from peerassess.runs import reports
from peerassess.runs.access import access_run
from peerassess.runs.control import MAX_GROUPS, MAX_SEED, cancel_run, retry_run, start_run, why_nothing_to_run
from peerassess.runs.models import QuestionRun, Run, RunKind
from peerassess.runs.schedules import is_run_due, upcoming_run
from peerassess.web.lists import page_of
from peerassess.web.rules import Request, assignment_page
from peerassess.web.staff.runs.pictures import elbow_chart
from peerassess.web.staff.runs.question_runs import chosen_question_run

MEASURES = {
    "purity": _("Purity"),
    "nmi": _("Normalized mutual information"),
    "rand": _("Rand index"),
    "adjusted_rand": _("Adjusted Rand index"),
}


class OptionsForm(forms.Form):
    grid_search = forms.BooleanField(
        label=_("Search for the factorization's best parameters"),
        help_text=_("For research. It tries many settings, and so takes many times as long."),
        required=False,
    )
    groups = forms.IntegerField(
        label=_("Number of groups"),
        help_text=_("Leave it empty to have the number chosen for you."),
        required=False,
        min_value=1,
        max_value=MAX_GROUPS,
    )
    seed = forms.IntegerField(
        label=_("Seed"),
        help_text=_("The same data and seed give the same result."),
        required=False,
        initial=0,
        min_value=0,
        max_value=MAX_SEED,
    )


@assignment_page(STAFF)
def history(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    runs = reports.with_progress(assignment.runs.select_related("requested_by"))
    kinds = list(RunKind) if assignment.is_peer_graded else [RunKind.CLUSTERING]
    context = {
        "offers": [_offer(assignment, kind) for kind in kinds],
        "active": reports.with_progress(assignment.runs.active()),
        "is_due": is_run_due(assignment),
        "page": page_of(request, runs, 20),
    }
    return render(request, "staff/runs/history.html", context)


@assignment_page(STAFF)
def due(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    """Polled by a page that waits for the scheduler."""
    if is_run_due(assignment):
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    return HttpResponseClientRefresh()


@assignment_page(STAFF)
@require_POST
def start(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    form = OptionsForm(request.POST)
    if not form.is_valid():
        raise Refused(" ".join(f"{field.label}: {field.errors[0]}" for field in form if field.errors))
    options = {name: value for name, value in form.cleaned_data.items() if value is not None}
    run = start_run(assignment, request.POST.get("kind", ""), by=member, **options)
    return redirect("staff-runs-run", assignment.public_id, run.pk)


@assignment_page(STAFF)
def details(request: Request, member: Membership, assignment: Assignment, run_id: int) -> HttpResponse:
    run = access_run(assignment, run_id)
    current = Run.objects.current(assignment, RunKind(run.kind))
    context: dict[str, Any] = {"run": run, "is_current": run == current}
    if run.state == Run.State.FINISHED:
        context |= chosen_question_run(request, run)
        if context["question_run"] and run.kind == RunKind.CLUSTERING:
            context |= _about_groups(request, context["question_run"])
    return render(request, "staff/runs/run.html", context)


@assignment_page(STAFF)
def progress(request: Request, member: Membership, assignment: Assignment, run_id: int) -> HttpResponse:
    run = access_run(assignment, run_id)
    if not run.is_active:
        return HttpResponseClientRefresh()
    return render(request, "staff/runs/under_way.html#progress", {"run": run})


@assignment_page(STAFF)
@require_POST
def cancel(request: Request, member: Membership, assignment: Assignment, run_id: int) -> HttpResponse:
    cancel_run(access_run(assignment, run_id), by=member)
    return redirect("staff-runs-run", assignment.public_id, run_id)


@assignment_page(STAFF)
@require_POST
def retry(request: Request, member: Membership, assignment: Assignment, run_id: int) -> HttpResponse:
    retry_run(access_run(assignment, run_id), by=member)
    return redirect("staff-runs-run", assignment.public_id, run_id)


def _offer(assignment: Assignment, kind: RunKind) -> dict[str, Any]:
    current = Run.objects.current(assignment, kind)
    changes = current and reports.changes_since(current)
    return {
        "kind": kind,
        "current": current,
        "changes": changes,
        "is_called_for": (changes or not current) and not assignment.runs.active().filter(kind=kind).exists(),
        "obstacle": why_nothing_to_run(assignment, kind),
        "upcoming": upcoming_run(assignment, kind),
        "form": OptionsForm(auto_id=f"{kind}-%s"),
    }


def _about_groups(request: Request, question_run: QuestionRun) -> dict[str, Any]:
    groups = reports.groups_of(question_run)
    pairs = reports.near_copies(question_run).select_related(
        "first__submission__team", "second__submission__team"
    )
    measured = reports.group_measures(question_run)
    return {
        "elbow": elbow_chart(question_run, sum(not group.is_blank for group in groups)),
        "clusters": groups,
        "measured": measured,
        "measures": [
            (label, getattr(measured.observed, name), getattr(measured.chance, name))
            for name, label in MEASURES.items()
            if measured
        ],
        "page": page_of(
            request, pairs.prefetch_related("first__submission__authors", "second__submission__authors"), 20
        ),
    }


RUNS = "assignments/<slug:assignment_id>/runs/"
urlpatterns = [
    path(RUNS, history, name="staff-runs"),
    path(f"{RUNS}due/", due, name="staff-runs-due"),
    path(f"{RUNS}start/", start, name="staff-runs-start"),
    path(f"{RUNS}<int:run_id>/", details, name="staff-runs-run"),
    path(f"{RUNS}<int:run_id>/progress/", progress, name="staff-runs-progress"),
    path(f"{RUNS}<int:run_id>/cancel/", cancel, name="staff-runs-cancel"),
    path(f"{RUNS}<int:run_id>/retry/", retry, name="staff-runs-retry"),
]
