from django import forms
from django.contrib import messages
from django.db.models import Count, F, Prefetch, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy as _

from peerassess.accounts.administration import find_account
from peerassess.courses.lifecycle import appoint_instructor, create_course_for
from peerassess.courses.models import Course, Membership, Role
from peerassess.web.forms import posted, refusals_on
from peerassess.web.lists import page_of, searched
from peerassess.web.rules import Request, admins_only
from peerassess.web.staff.course import CourseForm


class InstructorForm(forms.Form):
    instructor = forms.CharField(
        label=_("Instructor"),
        max_length=254,
        help_text=_("Their username or confirmed address. Invite someone without an account under People."),
    )


class NewCourseForm(InstructorForm, CourseForm):
    pass


@admins_only
def courses(request: Request) -> HttpResponse:
    instructors = Membership.objects.active().filter(role=Role.INSTRUCTOR).order_by("name")
    is_student = Q(members__role=Role.STUDENT, members__status=Membership.Status.ACTIVE)
    listed = (
        searched(request, Course.objects.select_related("purge"), "name", "term")
        .annotate(students=Count("members", filter=is_student))
        .prefetch_related(Prefetch("members", instructors, to_attr="instructors"))
        .order_by(F("archived_at").desc(nulls_first=True), "-created_at", "pk")
    )
    taught = set(instructors.filter(user=request.user).values_list("course_id", flat=True))
    return render(request, "admin/courses.html", {"page": page_of(request, listed), "taught": taught})


@admins_only
def new(request: Request) -> HttpResponse:
    form = NewCourseForm(posted(request), initial={"instructor": request.user.username})
    if form.is_valid():
        with refusals_on(form):
            user = find_account(form.cleaned_data.pop("instructor"))
            return _appointed(request, create_course_for(user, **form.cleaned_data))
    return render(request, "admin/new_course.html", {"form": form})


@admins_only
def appoint(request: Request, course_id: str) -> HttpResponse:
    course = get_object_or_404(Course, public_id=course_id)
    form = InstructorForm(posted(request), initial={"instructor": request.user.username})
    if form.is_valid():
        with refusals_on(form):
            return _appointed(
                request, appoint_instructor(course, find_account(form.cleaned_data["instructor"]))
            )
    return render(request, "admin/appoint.html", {"form": form, "course": course})


def _appointed(request: Request, instructor: Membership) -> HttpResponse:
    if instructor.user == request.user:
        return redirect("staff-assignments", instructor.course.public_id)
    names = {"name": instructor, "course": instructor.course}
    messages.success(request, _("%(name)s is an instructor of %(course)s.") % names)
    return redirect("admin-courses")


urlpatterns = [
    path("courses/", courses, name="admin-courses"),
    path("courses/new/", new, name="admin-courses-new"),
    path("courses/<slug:course_id>/instructors/", appoint, name="admin-courses-appoint"),
]
