"""Every course's runs."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from peerassess.runs.control import cancel_run, retry_run
from peerassess.runs.models import Run
from peerassess.runs.reports import with_progress
from peerassess.web.lists import page_of, searched
from peerassess.web.rules import Request, admins_only


@admins_only
def runs(request: Request) -> HttpResponse:
    rows = searched(request, Run.objects.all(), "assignment__title", "assignment__course__name")
    if state := request.GET.get("state"):
        rows = rows.filter(state=state)
    context = {
        "page": page_of(request, with_progress(rows.select_related("assignment__course"))),
        "states": Run.State.choices,
        "is_busy": Run.objects.active().exists(),
    }
    return render(request, "admin/runs.html#rows" if request.htmx else "admin/runs.html", context)


@admins_only
@require_POST
def cancel(request: Request, run_id: int) -> HttpResponse:
    cancel_run(get_object_or_404(Run, pk=run_id))
    messages.success(request, _("Calculation %(number)s is cancelled.") % {"number": run_id})
    return redirect("admin-runs")


@admins_only
@require_POST
def retry(request: Request, run_id: int) -> HttpResponse:
    retry_run(get_object_or_404(Run, pk=run_id))
    messages.success(request, _("Calculation %(number)s will be tried again.") % {"number": run_id})
    return redirect("admin-runs")


urlpatterns = [
    path("runs/", runs, name="admin-runs"),
    path("runs/<int:run_id>/cancel/", cancel, name="admin-runs-cancel"),
    path("runs/<int:run_id>/retry/", retry, name="admin-runs-retry"),
]
