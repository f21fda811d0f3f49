"""What a release would show and what is amiss, then the release and its progress."""

from collections import Counter
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from peerassess.assignments.deadlines import Phase
from peerassess.assignments.models import Assignment
from peerassess.assignments.timeline import class_timeline
from peerassess.courses.access import INSTRUCTORS, STAFF
from peerassess.courses.models import Membership
from peerassess.grades.access import access_student
from peerassess.grades.grade import NoGradeReason
from peerassess.grades.models import Release
from peerassess.grades.queue import scores_wanted, waiting
from peerassess.grades.ratings import rating_progress
from peerassess.grades.releasing.preview import ReleasePreview, preview_release
from peerassess.grades.releasing.releases import can_release, cancel_release, latest_release, release_grades
from peerassess.refusals import Conflict
from peerassess.runs.models import Run, RunKind
from peerassess.runs.reports import changes_since
from peerassess.web.lists import page_of
from peerassess.web.rules import Request, assignment_page

NAMES_SHOWN = 8
# Points. One staff score alone cannot move a class half as far.
LARGE_MOVE = 1


@assignment_page(INSTRUCTORS)
def release_page(
    request: Request, member: Membership, assignment: Assignment, member_id: int | None = None
) -> HttpResponse:
    student = None if member_id is None else access_student(member, member_id)
    if request.method == "POST":
        return _release(request, student)

    preview = preview_release(assignment, student)
    names = dict(member.course.members.values_list("pk", "name"))
    changes = sorted(preview.changes, key=lambda each: (not each.moves_grade, names[each.grade.member_id]))
    page = page_of(request, changes)
    context = _state_of_run(assignment) | {
        "student": student,
        "fingerprint": preview.fingerprint,
        "page": page,
        "rows": [(names[change.grade.member_id], change) for change in page],
        "missing": _missing(preview, names),
        "is_repeat": any(change.before for change in changes),
        "can_release": can_release(assignment),
        "is_reviewing": class_timeline(assignment).phase == Phase.REVIEWING,
        "rating": rating_progress(assignment),
        "queued": 0 if student else waiting(assignment).count(),
        "release": latest_release(assignment),
    }
    return render(request, "staff/grades/release.html", context)


@assignment_page(STAFF)
def progress(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    release = latest_release(assignment)
    if release and release.state == Release.State.UNDER_WAY:
        return render(request, "staff/grades/release_state.html#progress", {"release": release})
    return HttpResponseClientRefresh()


@assignment_page(INSTRUCTORS)
@require_POST
def cancel(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    cancel_release(member, assignment)
    messages.success(request, _("The release is cancelled. Students saw nothing of it."))
    return redirect("staff-grades", assignment.public_id)


def _release(request: Request, student: Membership | None) -> HttpResponse:
    assignment = request.assignment
    try:
        release = release_grades(request.member, assignment, request.POST.get("seen", ""), student)
    except Conflict as conflict:
        messages.error(request, str(conflict))
        return redirect(request.path)
    if release.state == Release.State.FINISHED:
        messages.success(request, _("Released."))
    if student:
        return redirect("staff-grades-student", assignment.public_id, student.pk)
    return redirect("staff-grades", assignment.public_id)


def _missing(
    preview: ReleasePreview, names: dict[int, str]
) -> list[tuple[NoGradeReason, int, list[tuple[str, int]]]]:
    """For each reason, how many have no grade, and the first few of them."""
    without = {
        pk: why for pk, grade in preview.grades.items() if (why := grade.missing) and not grade.is_excused
    }
    return [
        (reason, count, sorted((names[pk], pk) for pk, why in without.items() if why == reason)[:NAMES_SHOWN])
        for reason, count in Counter(without.values()).most_common()
    ]


def _state_of_run(assignment: Assignment) -> dict[str, Any]:
    run = Run.objects.current(assignment, RunKind.GRADING) if assignment.is_peer_reviewed else None
    if run is None:
        return {}
    return {
        "run": run,
        "moved_far": [
            each
            for each in run.question_runs.select_related("question").order_by("question__position")
            if (each.staff_move or 0) >= LARGE_MOVE
        ],
        "on_peers_scale": run.question_runs.filter(staff_scores=0).exists(),
        "is_outdated": bool(changes_since(run)),
        "scores_wanted": sum(scores_wanted(assignment).values()),
    }


GRADES = "assignments/<slug:assignment_id>/grades/"
urlpatterns = [
    path(GRADES + "release/", release_page, name="staff-grades-release"),
    path(GRADES + "release/progress/", progress, name="staff-grades-release-progress"),
    path(GRADES + "release/cancel/", cancel, name="staff-grades-release-cancel"),
    path(GRADES + "<int:member_id>/release/", release_page, name="staff-grades-release-student"),
]
