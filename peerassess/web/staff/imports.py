"""Importing a roster, or work that was collected elsewhere."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_htmx.http import HttpResponseClientRefresh

from peerassess.assignments.models import Assignment
from peerassess.courses.access import INSTRUCTORS
from peerassess.courses.models import Membership
from peerassess.lms.transfers import imports
from peerassess.lms.transfers.access import access_import
from peerassess.lms.transfers.models import Kind, Transfer
from peerassess.lms.transfers.progress import percent_done
from peerassess.web.forms import posted, refusals_on
from peerassess.web.rules import Request, assignment_page, course_page
from peerassess.web.staff.transfer_forms import ROLE_LABELS, RevisionForm, RosterForm, WorkForm

COUNTED = {
    "students": gettext_lazy("Students"),
    "questions": Kind.QUESTIONS.label,
    "answers": Kind.ANSWERS.label,
    "reviews": gettext_lazy("Peer scores"),
    "staff": Kind.STAFF.label,
    "guests": gettext_lazy("Reviewers from outside"),
    "authors": gettext_lazy("Authors found"),
}


@course_page(INSTRUCTORS)
def import_roster(request: Request, member: Membership) -> HttpResponse:
    form = RosterForm(posted(request), request.FILES or None)
    if form.is_valid():
        with refusals_on(form):
            return _to(member, imports.start_roster_import(member, form.uploads[Kind.ROSTER]))
    return render(request, "staff/transfers/roster.html", {"form": form})


@course_page(INSTRUCTORS)
def import_assignment(request: Request, member: Membership) -> HttpResponse:
    return _import_work(request, member, None)


@assignment_page(INSTRUCTORS)
def import_work(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    return _import_work(request, member, assignment)


def _import_work(request: Request, member: Membership, assignment: Assignment | None) -> HttpResponse:
    takes_reviews = assignment is None or assignment.is_peer_reviewed
    form = WorkForm(
        posted(request), request.FILES or None, is_new=not assignment, takes_reviews=takes_reviews
    )
    if form.is_valid():
        title, max_score = form.cleaned_data.get("title", ""), form.cleaned_data["max_score"]
        with refusals_on(form):
            transfer = imports.start_work_import(
                member, form.uploads, assignment=assignment, title=title, max_score=max_score
            )
            return _to(member, transfer)
    layout = "staff/setup/base.html" if assignment else "staff/course_base.html"
    return render(request, "staff/transfers/work.html", {"form": form, "layout": layout})


@course_page(INSTRUCTORS)
def show_import(request: Request, member: Membership, import_id: int) -> HttpResponse:
    transfer = access_import(member, import_id)
    if transfer.is_working or request.htmx:
        return waiting(request, transfer)
    if transfer.is_imported and request.method == "POST":  # a second click
        return _to(member, transfer)
    form = RevisionForm(posted(request), transfer)
    if form.is_valid():
        if form.has_changed() or "confirm" not in request.POST:
            choices = {name: form.cleaned_data.get(name) for name in ("max_score", "enrol")}
            imports.revise_import(transfer, mappings=form.mappings(), **choices)
            messages.info(request, _("Checked again with your choices. Nothing has been imported yet."))
        else:
            imports.confirm_import(transfer)
        return _to(member, transfer)
    counts = transfer.report.get("counts", {})
    context = {
        "transfer": transfer,
        "form": form,
        "files": [_shown(file, form) for file in transfer.report.get("files", [])],
        "counts": [(label, counts[what]) for what, label in COUNTED.items() if what in counts],
        "changes_something": any(count["new"] or count["changed"] for count in counts.values()),
        "skipped": sum(file.get("skipped_count", 0) for file in transfer.report.get("files", [])),
        "start_over": _start_page(member, transfer),
    }
    return render(request, "staff/transfers/import.html", context)


def waiting(request: Request, transfer: Transfer) -> HttpResponse:
    """The page of a transfer that is with a worker. It polls, and reloads when the work has ended."""
    if not transfer.is_working:
        return HttpResponseClientRefresh()
    template = "staff/transfers/waiting.html" + ("#progress" if request.htmx else "")
    return render(request, template, {"transfer": transfer, "percent": percent_done(transfer)})


def _shown(file: dict[str, Any], form: RevisionForm) -> dict[str, Any]:
    sample = file.get("sample", [])
    fields = [name for name in ROLE_LABELS if any(row.get(name, "") != "" for row in sample)]
    return file | {
        "label": Kind(file["kind"]).label,
        "fields": form.column_fields(file["kind"]),
        "header": [ROLE_LABELS[name] for name in fields],
        "rows": [[(name, row[name]) for name in fields] for row in sample],
    }


def _start_page(member: Membership, transfer: Transfer) -> str:
    if transfer.assignment:
        return reverse("staff-setup-import", args=[transfer.assignment.public_id])
    route = "staff-assignments-import" if "title" in transfer.options else "staff-roster-import"
    return reverse(route, args=[member.course.public_id])


def _to(member: Membership, transfer: Transfer) -> HttpResponse:
    return redirect("staff-import", member.course.public_id, transfer.pk)


urlpatterns = [
    path("courses/<slug:course_id>/roster/import/", import_roster, name="staff-roster-import"),
    path("courses/<slug:course_id>/assignments/import/", import_assignment, name="staff-assignments-import"),
    path("assignments/<slug:assignment_id>/setup/import/", import_work, name="staff-setup-import"),
    path("courses/<slug:course_id>/imports/<int:import_id>/", show_import, name="staff-import"),
]
