"""The Grades tab: the class's distribution, then everyone on the roster."""

from collections.abc import Callable
from statistics import median

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST
from django_stubs_ext import StrOrPromise

from peerassess.assignments.models import Assignment
from peerassess.courses.access import INSTRUCTORS, STAFF
from peerassess.courses.models import Membership
from peerassess.grades.computed import grades_of
from peerassess.grades.grade import Grade, NoGradeReason
from peerassess.grades.gradebook import MAX_LIVE_STUDENTS
from peerassess.grades.overrides import give_zero_for_missing_work
from peerassess.grades.releasing.held_back import held_students
from peerassess.grades.releasing.preview import count_moved, preview_among
from peerassess.grades.releasing.releases import can_release, latest_release
from peerassess.web.lists import page_of, searched
from peerassess.web.rules import Request, assignment_page
from peerassess.web.staff.runs.pictures import distribution, distribution_chart
from peerassess.workflows.behind import owed_now

FILTERS: dict[str, tuple[StrOrPromise, Callable[[Grade], bool]]] = {
    "": (_("Everyone"), lambda grade: True),
    "missing": (_("No grade"), lambda grade: grade.final is None and not grade.is_excused),
    "overridden": (_("Overridden"), lambda grade: bool(grade.overrides)),
    "excused": (_("Excused"), lambda grade: grade.is_excused),
}


@assignment_page(STAFF)
def grades_page(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    grades = grades_of(assignment)
    finals = [grade.final for grade in grades.values() if grade.final is not None]
    showing = request.GET.get("show", "") if request.GET.get("show") in FILTERS else ""
    passes = FILTERS[showing][1]
    roster = searched(request, member.course.members.students(), "name", "email", "student_id")
    ids = roster.order_by("name", "pk").values_list("pk", flat=True)
    listed = [pk for pk in ids if pk in grades and passes(grades[pk])]
    page = page_of(request, listed)
    students = Membership.objects.in_bulk(page.object_list)
    # Comparing a large class's feedback with what was released takes seconds, so the release check does it.
    is_large = len(grades) > MAX_LIVE_STUDENTS
    preview = preview_among(assignment, {pk: grades[pk] for pk in page} if is_large else grades)
    changes = {change.grade.member_id: change for change in preview.changes}
    counts = {name: sum(map(test, grades.values())) for name, (label, test) in FILTERS.items()}
    spread = distribution([float(final) for final in finals])
    held = held_students(assignment, grades)
    context = {
        "owed": owed_now(assignment, listed) if showing == "missing" else [],
        "held": held,
        "ready": sum(not each.matters for each in held),
        "page": page,
        "rows": [(students[pk], grades[pk], changes.get(pk)) for pk in page],
        "filters": [(name, label, counts[name]) for name, (label, test) in FILTERS.items()],
        "showing": showing,
        "counts": counts,
        "grades_total": len(grades),
        "distribution": spread,
        "chart": distribution_chart(spread, str(_("Students"))) if finals else None,
        "graded": len(finals),
        "median": median(finals) if finals else None,
        "mean": sum(finals) / len(finals) if finals else None,
        "absent": sum(grade.missing == NoGradeReason.NOTHING_HANDED_IN for grade in grades.values()),
        "is_large": is_large,
        "unreleased": count_moved(assignment, grades) if is_large else len(changes),
        "can_release": can_release(assignment),
        "release": latest_release(assignment),
    }
    return render(request, "staff/grades/listing.html", context)


@assignment_page(INSTRUCTORS)
@require_POST
def give_zero(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    count = give_zero_for_missing_work(member, assignment)
    said = ngettext(
        "%(count)s student now has 0 for their work.", "%(count)s students now have 0 for their work.", count
    )
    messages.success(request, said % {"count": count})
    return redirect("staff-grades", assignment.public_id)


urlpatterns = [
    path("assignments/<slug:assignment_id>/grades/", grades_page, name="staff-grades"),
    path("assignments/<slug:assignment_id>/grades/zero/", give_zero, name="staff-grades-zero"),
]
