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
from peerassess.jobs.attempts import percent_done
from peerassess.lms.transfers import imports
from peerassess.lms.transfers.access import access_import, finished_imports
from peerassess.lms.transfers.changes import WARNINGS, PreviewTopic
from peerassess.lms.transfers.models import ImportFileKind, Transfer
from peerassess.lms.transfers.taking_back import can_be_taken_back, preview_taking_back, take_back
from peerassess.refusals import Refused
from peerassess.web.forms import posted, refusals_on
from peerassess.web.rules import Request, assignment_page, course_page
from peerassess.web.staff.transfer_forms import ROLE_LABELS, ImportChoicesForm, RosterForm, WorkForm

COUNTED = {
    "students": gettext_lazy("Students"),
    "questions": ImportFileKind.QUESTIONS.label,
    "answers": ImportFileKind.ANSWERS.label,
    "reviews": gettext_lazy("Peer scores"),
    "staff": ImportFileKind.STAFF.label,
    "guests": gettext_lazy("Reviewers from outside"),
    "authors": gettext_lazy("Authors found"),
}
TAKEN_BACK = {
    "assignments": gettext_lazy("Assignments"),
    "questions": ImportFileKind.QUESTIONS.label,
    "members": gettext_lazy("People"),
    "sections": gettext_lazy("Sections"),
    "teams": gettext_lazy("Teams"),
    "submissions": gettext_lazy("Submissions"),
    "authorships": gettext_lazy("Authors of submissions"),
    "answers": ImportFileKind.ANSWERS.label,
    "scores": gettext_lazy("Peer scores"),
    "staff": ImportFileKind.STAFF.label,
}
MOST_EARLIER = 20


@course_page(INSTRUCTORS)
def import_roster(request: Request, member: Membership) -> HttpResponse:
    form = RosterForm(posted(request), request.FILES or None)
    if form.is_valid():
        with refusals_on(form):
            return _to(member, imports.start_roster_import(member, form.uploads[ImportFileKind.ROSTER]))
    return render(request, "staff/transfers/roster.html", {"form": form, "earlier": _earlier(member)})


@course_page(INSTRUCTORS)
def import_assignment(request: Request, member: Membership) -> HttpResponse:
    return _import_work(request, member, None)


@assignment_page(INSTRUCTORS)
def import_work(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    return _import_work(request, member, assignment)


def _import_work(request: Request, member: Membership, assignment: Assignment | None) -> HttpResponse:
    takes_reviews = assignment is None or assignment.is_peer_graded
    form = WorkForm(
        posted(request), request.FILES or None, is_new=not assignment, takes_reviews=takes_reviews
    )
    if form.is_valid():
        options = {name: form.cleaned_data.get(name, "") for name in ("title", "max_score")}
        with refusals_on(form):
            transfer = imports.start_work_import(
                member, form.uploads, assignment=assignment, second_assignment=False, **options
            )
            return _to(member, transfer)
    layout = "staff/setup/base.html" if assignment else "staff/course_base.html"
    return render(
        request, "staff/transfers/work.html", {"form": form, "layout": layout, "earlier": _earlier(member)}
    )


@course_page(INSTRUCTORS)
def show_import(request: Request, member: Membership, import_id: int) -> HttpResponse:
    transfer = access_import(member, import_id)
    if transfer.is_working or request.htmx:
        return waiting(request, transfer)
    if "taken_back" in transfer.report:
        return redirect("staff-import-take-back", member.course.public_id, transfer.pk)
    if transfer.is_imported and request.method == "POST":  # a second click
        return _to(member, transfer)
    if request.POST.get("fingerprint", "") not in ("", transfer.report.get("fingerprint")):
        messages.warning(request, _("The files were checked again in another tab. This is the new preview."))
        return _to(member, transfer)
    form = ImportChoicesForm(posted(request), transfer)
    if form.is_valid():
        if set(form.changed_data) - {"fingerprint"} or "confirm" not in request.POST:
            imports.revise_import(transfer, **form.choices())
            messages.info(request, _("Checked again with your choices. Nothing has been imported yet."))
        elif (transfer := imports.confirm_import(transfer)).report.get("is_stale"):
            imports.revise_import(transfer)
            messages.warning(
                request, _("The course has changed, so nothing has been imported. This is the new preview.")
            )
        return _to(member, transfer)
    counts = transfer.report.get("counts", {})
    context = {
        "transfer": transfer,
        "form": form,
        "files": [_shown(file, form) for file in transfer.report.get("files", [])],
        "counts": [(label, counts[what]) for what, label in COUNTED.items() if what in counts],
        "changes_something": any(count["new"] or count["changed"] for count in counts.values()),
        "skipped": sum(file.get("skipped_count", 0) for file in transfer.report.get("files", [])),
        "names": [
            each | {"heading": PreviewTopic(each["topic"]).label, "is_warning": each["topic"] in WARNINGS}
            for each in transfer.report.get("names", [])
        ],
        "can_be_taken_back": can_be_taken_back(transfer),
        "goes_into_repeated": "repeats" in transfer.report and not transfer.options["second_assignment"],
        "start_over": _start_page(member, transfer),
    }
    return render(request, "staff/transfers/import.html", context)


@course_page(INSTRUCTORS)
def take_import_back(request: Request, member: Membership, import_id: int) -> HttpResponse:
    transfer = access_import(member, import_id)
    summary, refusal = transfer.report.get("taken_back"), ""
    if summary is None and request.method == "POST":
        take_back(transfer)
        return redirect(request.path)
    try:
        summary = summary or preview_taking_back(transfer)
    except Refused as error:
        refusal = str(error)
    context = {"transfer": transfer, "refusal": refusal, "start_over": _start_page(member, transfer)}
    if summary:
        counts = summary["counts"]
        context["counts"] = [(label, counts[key]) for key, label in TAKEN_BACK.items() if key in counts]
        for fate in ("removed", "kept"):
            context[fate] = [
                (TAKEN_BACK[key], names, counts[key][fate]) for key, names in summary[fate].items()
            ]
    return render(request, "staff/transfers/take_back.html", context)


def waiting(request: Request, transfer: Transfer) -> HttpResponse:
    """The page of a transfer that is with a worker. It polls, and reloads when the work has ended."""
    if not transfer.is_working:
        return HttpResponseClientRefresh()
    template = "staff/transfers/waiting.html" + ("#progress" if request.htmx else "")
    return render(request, template, {"transfer": transfer, "percent": percent_done("transfer", transfer.pk)})


def _shown(file: dict[str, Any], form: ImportChoicesForm) -> dict[str, Any]:
    sample = file.get("sample", [])
    fields = [name for name in ROLE_LABELS if any(row.get(name, "") != "" for row in sample)]
    return file | {
        "label": ImportFileKind(file["kind"]).label,
        "fields": form.column_fields(file["kind"]),
        "header": [ROLE_LABELS[name] for name in fields],
        "rows": [[(name, row[name]) for name in fields] for row in sample],
    }


def _earlier(member: Membership) -> list[Transfer]:
    return list(finished_imports(member)[:MOST_EARLIER])


def _start_page(member: Membership, transfer: Transfer) -> str:
    if transfer.assignment:
        return reverse("staff-setup-import", args=[transfer.assignment.public_id])
    route = "staff-assignments-import" if "title" in transfer.options else "staff-roster-import"
    return reverse(route, args=[member.course.public_id])


def _to(member: Membership, transfer: Transfer) -> HttpResponse:
    return redirect("staff-import", member.course.public_id, transfer.pk)


IMPORT = "courses/<slug:course_id>/imports/<int:import_id>/"
urlpatterns = [
    path("courses/<slug:course_id>/roster/import/", import_roster, name="staff-roster-import"),
    path("courses/<slug:course_id>/assignments/import/", import_assignment, name="staff-assignments-import"),
    path("assignments/<slug:assignment_id>/setup/import/", import_work, name="staff-setup-import"),
    path(IMPORT, show_import, name="staff-import"),
    path(f"{IMPORT}take-back/", take_import_back, name="staff-import-take-back"),
]
