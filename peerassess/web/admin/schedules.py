"""When runs start by themselves."""

from datetime import timedelta

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from peerassess.assignments.models import Assignment
from peerassess.runs import schedules
from peerassess.runs.models import RunKind, Schedule
from peerassess.web.forms import LocalTimeInput, posted, refusals_on
from peerassess.web.lists import page_of, searched
from peerassess.web.rules import Request, admins_only

MINUTE = timedelta(minutes=1)
REPETITIONS = {
    15: _("Every 15 minutes"),
    60: _("Every hour"),
    6 * 60: _("Every 6 hours"),
    24 * 60: _("Every day"),
    7 * 24 * 60: _("Every week"),
}


class AssignmentField(forms.ModelChoiceField):
    def label_from_instance(self, obj: Assignment) -> str:
        return f"{obj.course} · {obj} ({obj.course.time_zone})"


class ScheduleForm(forms.Form):
    assignment = AssignmentField(
        schedules.live_assignments().select_related("course").order_by("course__name", "submit_by"),
        label=_("Assignment"),
        to_field_name="public_id",
    )
    kind = forms.ChoiceField(
        label=_("Calculation"), choices=RunKind, widget=forms.RadioSelect, initial=RunKind.GRADING
    )
    at = forms.DateTimeField(label=_("At"), help_text=_("In the course's time zone."), widget=LocalTimeInput)
    every = forms.TypedChoiceField(
        label=_("Repeat"),
        choices=[("", _("Never")), *REPETITIONS.items()],
        coerce=lambda minutes: int(minutes) * MINUTE,
        empty_value=None,
        required=False,
    )
    until = forms.DateTimeField(
        label=_("Until"),
        help_text=_("Leave it empty to repeat until the course is archived."),
        widget=LocalTimeInput,
        required=False,
    )


@admins_only
def listing(request: Request) -> HttpResponse:
    rows = searched(request, schedules.schedules_in_force(), "assignment__title", "assignment__course__name")
    page = page_of(request, rows.order_by("-assignment__submit_by", "pk"))
    described = [
        (each, schedules.next_moment(each), each.every and REPETITIONS.get(each.every // MINUTE, each.every))
        for each in page
    ]
    return render(request, "admin/schedules.html", {"page": page, "rows": described})


@admins_only
def new(request: Request) -> HttpResponse:
    form = ScheduleForm(posted(request))
    if form.is_valid():
        values = form.cleaned_data
        for name in ("at", "until"):
            values[name] = values[name] and values[name].replace(tzinfo=values["assignment"].course.zone)
        with refusals_on(form):
            schedules.add_schedule(**values)
            messages.success(request, _("The calculation is scheduled."))
            return redirect("admin-schedules")
    return render(request, "admin/schedule_new.html", {"form": form})


@admins_only
@require_POST
def pause(request: Request, schedule_id: int) -> HttpResponse:
    schedules.set_paused(get_object_or_404(Schedule, pk=schedule_id), "resume" not in request.POST)
    return redirect("admin-schedules")


@admins_only
@require_POST
def delete(request: Request, schedule_id: int) -> HttpResponse:
    schedules.delete_schedule(get_object_or_404(Schedule, pk=schedule_id))
    messages.success(request, _("The schedule is deleted."))
    return redirect("admin-schedules")


urlpatterns = [
    path("schedules/", listing, name="admin-schedules"),
    path("schedules/new/", new, name="admin-schedules-new"),
    path("schedules/<int:schedule_id>/pause/", pause, name="admin-schedules-pause"),
    path("schedules/<int:schedule_id>/delete/", delete, name="admin-schedules-delete"),
]
