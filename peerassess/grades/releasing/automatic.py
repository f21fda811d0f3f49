"""Releasing on a date, with nobody watching.

Each turn of the job takes one step: it starts a fresh run, or the release, or says how things ended. While
the run or the release is under way, this job is not due. So no worker waits, and any step may be tried again.
"""

from contextlib import suppress

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from peerassess import clock
from peerassess.assignments.models import Assignment
from peerassess.grades.models import AutoRelease, Release
from peerassess.grades.releasing.auto_report import report
from peerassess.grades.releasing.obstacles import (
    ReleaseObstacle,
    doubts_about_run,
    open_periods,
    periods_end_at,
)
from peerassess.grades.releasing.preview import holding_back, preview_release
from peerassess.grades.releasing.publishing import stop, under_way
from peerassess.grades.releasing.releases import open_release
from peerassess.jobs.attempts import Attempt, Superseded, reset_job, send_job
from peerassess.refusals import Conflict, Refused
from peerassess.runs.control import start_run, why_nothing_to_run
from peerassess.runs.models import Run, RunKind

JOB = "auto-release"
MAX_RESTARTS = 3
State = AutoRelease.State


def awaiting_release() -> QuerySet[Assignment]:
    has_come = Assignment.objects.filter(auto_release_at__lte=timezone.now(), published_at__isnull=False)
    return has_come.filter(
        ~Q(mode=Assignment.Mode.FEEDBACK, gives_credit=False),
        Q(auto_release=None) | Q(auto_release__state=State.UNDER_WAY),
        ~Exists(Run.objects.active().filter(pk=OuterRef("auto_release__run"))),
        ~Exists(under_way().filter(assignment=OuterRef("pk"))),
    )


def take_next_step(attempt: Attempt) -> None:
    with attempt.writing():
        auto = AutoRelease.objects.get_or_create(assignment_id=attempt.subject_id)[0]
    assignment = auto.assignment
    if auto.release and auto.release.state == Release.State.FINISHED:
        return _end(attempt, auto, [])
    if obstacles := _before_run(auto):
        return _end(attempt, auto, obstacles)
    if assignment.is_peer_graded and auto.run is None:
        return _start_run(attempt, auto)
    doubts = doubts_about_run(assignment)
    if (auto.release or ReleaseObstacle.OUTDATED in doubts) and auto.restarts < MAX_RESTARTS:
        with attempt.writing():
            return _note(auto, run=None, release=None, restarts=auto.restarts + 1)
    if doubts or auto.release:
        return _end(attempt, auto, doubts or [ReleaseObstacle.OUTDATED])
    return _start_release(attempt, auto)


def give_up(assignment_id: int, cause: str) -> None:
    auto = AutoRelease.objects.get_or_create(assignment_id=assignment_id)[0]
    is_out = auto.release and auto.release.state == Release.State.FINISHED
    with suppress(Superseded):
        _close(auto, [] if is_out else [ReleaseObstacle.RELEASE_FAILED])


@transaction.atomic
def forget_release_date(assignment: Assignment) -> None:
    """Call off whatever the date has begun, so that another starts afresh. Call it before changing that."""
    reset_job(JOB, assignment.pk)
    if release := under_way().filter(assignment=assignment, released_by=None).first():
        reset_job("release", release.pk)
        stop(release.pk, Release.State.CANCELLED)
    AutoRelease.objects.filter(assignment=assignment).delete()


def why_date_is_too_early(assignment: Assignment) -> str | None:
    if assignment.auto_release_at is None or assignment.auto_release_at > periods_end_at(assignment):
        return None
    when = date_format(periods_end_at(assignment).astimezone(assignment.course.zone), "j M Y, H:i T")
    return _(
        "The automatic release must come after %(when)s, when the time to hand in, review and rate has ended."
    ) % {"when": when}


def check_release_date(assignment: Assignment) -> None:
    """Of one that has just been chosen."""
    if assignment.auto_release_at is None:
        return
    if not assignment.is_in_gradebook:
        raise Refused(_("This assignment gives feedback alone, so it has no grades to release."))
    if assignment.published_at and assignment.auto_release_at <= clock.now():
        raise Refused(
            _("That release date has passed. Choose one in the future, or release the grades yourself.")
        )
    if reason := why_date_is_too_early(assignment):
        raise Refused(reason)


def _before_run(auto: AutoRelease) -> list[ReleaseObstacle]:
    assignment = auto.assignment
    assert assignment.published_at
    assert assignment.auto_release_at
    if assignment.course.archived_at:
        return [ReleaseObstacle.ARCHIVED]
    holds = {
        ReleaseObstacle.UNPUBLISHED: assignment.published_at > assignment.auto_release_at,
        ReleaseObstacle.RUN_FAILED: auto.run and auto.run.state != Run.State.FINISHED,
        ReleaseObstacle.RELEASE_FAILED: auto.release and auto.release.state != Release.State.OUTDATED,
    }
    return [obstacle for obstacle, is_so in holds.items() if is_so] or open_periods(assignment)


def _start_run(attempt: Attempt, auto: AutoRelease) -> None:
    assignment = auto.assignment
    if why_nothing_to_run(assignment, RunKind.GRADING):
        return _end(attempt, auto, [ReleaseObstacle.NO_RUN])
    # With the options of the run that staff have been looking at, if there is one.
    last = Run.objects.current(assignment, RunKind.GRADING) or Run()
    grid_search = last.parameters.get("grid_search", False)
    with attempt.writing():
        return _note(
            auto, run=start_run(assignment, RunKind.GRADING, seed=last.seed, grid_search=grid_search)
        )


def _start_release(attempt: Attempt, auto: AutoRelease) -> None:
    preview = holding_back(auto.assignment, preview_release(auto.assignment))
    if all(grade.final is None or pk in preview.held_back for pk, grade in preview.grades.items()):
        return _end(attempt, auto, [ReleaseObstacle.NOBODY_READY])
    # An instructor may have just begun one. The next turn comes once that has ended.
    with suppress(Conflict), attempt.writing():
        release = open_release(None, auto.assignment, None, preview.fingerprint, holds_back=True)
        _note(auto, release=release)
        send_job("release", release.pk)
    return None


def _end(attempt: Attempt, auto: AutoRelease, obstacles: list[ReleaseObstacle]) -> None:
    with attempt.writing():
        _close(auto, obstacles)


def _close(auto: AutoRelease, obstacles: list[ReleaseObstacle]) -> None:
    _note(
        auto,
        state=State.STOPPED if obstacles else State.RELEASED,
        obstacles=obstacles,
        ended_at=timezone.now(),
    )
    auto.refresh_from_db()
    report(auto)


def _note(auto: AutoRelease, **changes: object) -> None:
    """Unless an instructor's own release has replaced this one meanwhile."""
    if not AutoRelease.objects.filter(pk=auto.pk, state=State.UNDER_WAY).update(**changes):
        raise Superseded
