"""Telling the instructors what came of a release date."""

from django.conf import settings
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.assignments.models import Assignment
from peerassess.courses import log
from peerassess.courses.mail import Letter, queue_letters
from peerassess.courses.models import Role
from peerassess.grades.models import AutoRelease
from peerassess.grades.releasing.held_back import HeldStudent, held_students, named
from peerassess.grades.releasing.obstacles import ReleaseObstacle
from peerassess.grades.releasing.preview import holding_back, preview_release

MAX_NAMES_IN_MAIL = 50


def outcome_of(assignment: Assignment) -> AutoRelease | None:
    """None until its release date has come, unless an instructor has released the grades before that."""
    return AutoRelease.objects.filter(assignment=assignment).first() if assignment.auto_release_at else None


def obstacles_of(auto: AutoRelease) -> list[ReleaseObstacle]:
    return [ReleaseObstacle(each) for each in auto.obstacles]


def report(auto: AutoRelease) -> None:
    assignment, obstacles = auto.assignment, obstacles_of(auto)
    if assignment.course.archived_at:
        return
    if obstacles:
        reason = " ".join(str(each.label) for each in obstacles)
        log.record_automatic(
            assignment.course,
            gettext_noop("released nothing on the set date"),
            about=assignment,
            reason=reason,
        )
    held = _held(assignment, obstacles)
    context = {
        "assignment": assignment,
        "obstacles": obstacles,
        "released": auto.release.total if auto.release else 0,
        "held": held[:MAX_NAMES_IN_MAIL],
        "more": max(0, len(held) - MAX_NAMES_IN_MAIL),
        "link": settings.SITE_URL + reverse("staff-grades", args=[assignment.public_id]),
    }
    with timezone.override(assignment.course.zone):
        body = render_to_string("mail/auto_release.txt", context)
    subject = _subject(obstacles, held) % {
        "course": assignment.course,
        "title": assignment,
        "held": len(held),
    }
    instructors = assignment.course.members.active().filter(role=Role.INSTRUCTOR).select_related("user")
    queue_letters(Letter(f"auto-release:{auto.pk}:{each.pk}", each, subject, body) for each in instructors)


def _held(assignment: Assignment, obstacles: list[ReleaseObstacle]) -> list[HeldStudent]:
    if ReleaseObstacle.NOBODY_READY in obstacles:
        matters = holding_back(assignment, preview_release(assignment)).held_back
        return named(matters, matters)
    return [] if obstacles else held_students(assignment)


def _subject(obstacles: list[ReleaseObstacle], held: list[HeldStudent]) -> str:
    if obstacles:
        return _("%(course)s: the grades of “%(title)s” were not released")
    if held:
        return _("%(course)s: the grades of “%(title)s” are released, with %(held)d held back")
    return _("%(course)s: the grades of “%(title)s” are released")
