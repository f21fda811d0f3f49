"""Creating a course, and its settings."""

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from peerassess.courses import lifecycle
from peerassess.courses.access import INSTRUCTORS
from peerassess.courses.models import Membership
from peerassess.web.editing import EditForm
from peerassess.web.forms import posted, refusals_on
from peerassess.web.rules import Request, course_page, signed_in


class CourseForm(forms.Form):
    name = forms.CharField(label=_("Course name"), max_length=200)
    term = forms.CharField(label=_("Term (optional)"), max_length=100, required=False)
    time_zone = forms.ChoiceField(
        label=_("Time zone"),
        choices=lambda: [(zone, zone.replace("_", " ")) for zone in lifecycle.time_zones()],
        initial="UTC",
        help_text=_("Deadlines are set and shown in this time zone."),
    )


class SettingsForm(EditForm, CourseForm):
    admits_anyone = forms.BooleanField(
        label=_("Admit anyone who has the join link"),
        required=False,
        help_text=_(
            "Otherwise they wait for your approval, unless their confirmed e-mail address or login is on "
            "your roster."
        ),
    )


@signed_in
def new(request: Request) -> HttpResponse:
    if not lifecycle.may_create_courses(request.user):
        raise Http404
    form = CourseForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            instructor = lifecycle.create_course(request.user, **form.cleaned_data)
            return redirect("staff-assignments", instructor.course.public_id)
    return render(request, "staff/new_course.html", {"form": form})


@course_page(INSTRUCTORS)
def settings(request: Request, instructor: Membership) -> HttpResponse:
    course = instructor.course
    form = SettingsForm(posted(request), initial={name: getattr(course, name) for name in lifecycle.SETTINGS})
    if form.is_valid():
        with refusals_on(form):
            lifecycle.update_course(instructor, **form.changes)
            messages.success(request, _("The settings are saved."))
            return redirect("staff-course", course.public_id)
    return render(request, "staff/course_settings.html", {"form": form})


@course_page(INSTRUCTORS, even_if_archived=True)
@require_POST
def archive(request: Request, instructor: Membership) -> HttpResponse:
    lifecycle.set_archived(instructor, request.POST.get("archived") == "yes")
    return redirect("staff-course", instructor.course.public_id)


urlpatterns = [
    path("courses/new/", new, name="course-new"),
    path("courses/<slug:course_id>/settings/", settings, name="staff-course"),
    path("courses/<slug:course_id>/archive/", archive, name="staff-course-archive"),
]
