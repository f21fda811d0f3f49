"""One student's grades for one assignment, and what an instructor can decide about them."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from peerassess.assignments.models import Assignment
from peerassess.courses.access import INSTRUCTORS, STAFF
from peerassess.courses.models import Membership
from peerassess.grades.access import access_student
from peerassess.grades.appeals import appeals_of
from peerassess.grades.computed import grades_of
from peerassess.grades.models import GradeComponent
from peerassess.grades.overrides import override_grade, remove_override, set_excused, sharing
from peerassess.grades.releasing.pinning import released_grade
from peerassess.grades.releasing.preview import preview_release
from peerassess.grades.releasing.releases import can_release
from peerassess.refusals import Conflict, Refused
from peerassess.web.editing import fingerprint
from peerassess.web.forms import refusals_on
from peerassess.web.rules import Request, assignment_page
from peerassess.web.staff.grades.forms import GradeComponentForm, OverrideForm, components_of


@assignment_page(STAFF)
def student_page(
    request: Request, member: Membership, assignment: Assignment, member_id: int
) -> HttpResponse:
    return _page(request, access_student(member, member_id), OverrideForm(assignment))


@assignment_page(INSTRUCTORS)
@require_POST
def override(request: Request, member: Membership, assignment: Assignment, member_id: int) -> HttpResponse:
    student, form = access_student(member, member_id), OverrideForm(assignment, request.POST)
    if form.is_valid():
        with refusals_on(form):
            _refuse_if_stale(request, student)
            component = form.cleaned_data.pop("part")
            override_grade(member, assignment, student, component, **form.cleaned_data)
            return _overridden(request, student, component)
    return _page(request, student, form)


@assignment_page(INSTRUCTORS)
@require_POST
def remove(request: Request, member: Membership, assignment: Assignment, member_id: int) -> HttpResponse:
    student, form = access_student(member, member_id), GradeComponentForm(assignment, request.POST)
    if not form.is_valid():
        raise Refused(_("Say which override to remove."))
    _refuse_if_stale(request, student)
    remove_override(member, assignment, student, form.cleaned_data["part"])
    return _saved(request, student)


@assignment_page(INSTRUCTORS)
@require_POST
def excuse(request: Request, member: Membership, assignment: Assignment, member_id: int) -> HttpResponse:
    student = access_student(member, member_id)
    set_excused(member, assignment, student, request.POST.get("excused") == "yes")
    return _saved(request, student)


def _overrides_now(assignment: Assignment, student: Membership) -> str:
    overrides = assignment.overrides.filter(member=student).order_by("part")
    return fingerprint(repr(list(overrides.values_list("part", "value", "reason"))))


def _refuse_if_stale(request: Request, student: Membership) -> None:
    now = _overrides_now(request.assignment, student)
    if request.POST.get("overrides", now) != now:
        raise Conflict(
            _("Someone changed the overrides after you opened the page. Check them and try again.")
        )


def _overridden(request: Request, student: Membership, component: GradeComponent) -> HttpResponse:
    grade = grades_of(request.assignment, [student])[student.pk]
    if grade.is_excused:
        warning = _("The override has no effect while this student is excused.")
    elif component != GradeComponent.FINAL and GradeComponent.FINAL in grade.overrides:
        warning = _(
            "The final grade stays the same, because it is overridden too. Remove that override to make this "
            "one count."
        )
    else:
        return _saved(request, student)
    messages.warning(request, warning)
    return redirect("staff-grades-student", request.assignment.public_id, student.pk)


def _saved(request: Request, student: Membership) -> HttpResponse:
    messages.success(request, _("Saved. The student sees it with the next release."))
    return redirect("staff-grades-student", request.assignment.public_id, student.pk)


def _page(request: Request, student: Membership, form: OverrideForm) -> HttpResponse:
    assignment = request.assignment
    preview, released = preview_release(assignment, student), released_grade(assignment, student)
    grade, questions = preview.grades[student.pk], assignment.questions.in_bulk()
    context = {
        "student": student,
        "grade": grade,
        "released": released,
        "components": [
            (
                component,
                getattr(grade, f"computed_{component}"),
                grade.overrides.get(component),
                getattr(released, component, None),
            )
            for component in components_of(assignment)
        ],
        "answers": [(questions[answer.question_id], answer) for answer in grade.answers],
        "teammates": sharing(assignment, student, GradeComponent.AUTHOR).exclude(pk=student.pk),
        "appeals": appeals_of(assignment, student).select_related("answer__question"),
        "can_release": bool(preview.changes) and can_release(assignment),
        "form": form,
        "overrides_now": _overrides_now(assignment, student),
    }
    return render(request, "staff/grades/student.html", context)


STUDENT = "assignments/<slug:assignment_id>/grades/<int:member_id>/"
urlpatterns = [
    path(STUDENT, student_page, name="staff-grades-student"),
    path(STUDENT + "override/", override, name="staff-grades-override"),
    path(STUDENT + "override/remove/", remove, name="staff-grades-override-remove"),
    path(STUDENT + "excuse/", excuse, name="staff-grades-excuse"),
]
