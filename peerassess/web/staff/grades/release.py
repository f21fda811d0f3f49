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
from peerassess.grades.releasing.auto_report import outcome_of
from peerassess.grades.releasing.held_back import named
from peerassess.grades.releasing.obstacles import ReleaseObstacle, moved_far, open_periods
from peerassess.grades.releasing.preview import ReleasePreview, holding_back, preview_release
from peerassess.grades.releasing.releases import can_release, cancel_release, latest_release, release_grades
from peerassess.grades.teammates.teams import rated_teams
from peerassess.refusals import Conflict
from peerassess.runs.models import Run, RunKind
from peerassess.runs.reports import changes_since
from peerassess.web.lists import page_of
from peerassess.web.rules import Request, assignment_page

NAMES_SHOWN = 8


@assignment_page(INSTRUCTORS)
def release_page(
    request: Request, member: Membership, assignment: Assignment, member_id: int | None = None
) -> HttpResponse:
    student = None if member_id is None else access_student(member, member_id)
    holds_back = student is None and request.GET.get("hold") == "back"
    if request.method == "POST":
        return _release(request, student, holds_back)

    whole = preview_release(assignment, student)
    without_open = holding_back(assignment, whole)
    preview = without_open if holds_back else whole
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
        "takes_late_work": ReleaseObstacle.HAND_IN_OPEN in open_periods(assignment),
        "teammates": _teammates(assignment, preview),
        "holds_back": holds_back,
        "held": [] if student else named(without_open.held_back, without_open.held_back),
        "replaces_date": student is None and assignment.auto_release_at and not outcome_of(assignment),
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


def _release(request: Request, student: Membership | None, holds_back: bool) -> HttpResponse:
    assignment, seen = request.assignment, request.POST.get("seen", "")
    try:
        release = release_grades(request.member, assignment, seen, student, holds_back=holds_back)
    except Conflict as conflict:
        messages.error(request, str(conflict))
        return redirect(request.get_full_path())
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


def _teammates(assignment: Assignment, preview: ReleasePreview) -> dict[str, int]:
    """Of the teams that this release reaches."""
    reached = {change.grade.member_id for change in preview.changes}
    teams = [team for team in rated_teams([assignment]) if reached.intersection(team.authors)]
    unapproved = [team for team in teams if team.awaits_approval]
    counts = {
        "still_rating": sum(len(team.yet_to_rate) for team in teams if team.is_open),
        "unapproved": len(unapproved),
        "flagged": sum(team.is_flagged for team in unapproved),
    }
    return counts if teams else {}


def _state_of_run(assignment: Assignment) -> dict[str, Any]:
    run = Run.objects.current(assignment, RunKind.GRADING) if assignment.is_peer_reviewed else None
    if run is None:
        return {}
    return {
        "run": run,
        "moved_far": moved_far(run),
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
