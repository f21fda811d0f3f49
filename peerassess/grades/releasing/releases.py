"""Asking for a release, and calling one off."""

from django.db import transaction
from django.utils.translation import gettext as _

from peerassess.assignments.deadlines import Phase
from peerassess.assignments.models import Assignment
from peerassess.assignments.timeline import class_timeline
from peerassess.courses.models import Membership
from peerassess.grades.models import Release
from peerassess.grades.overrides import require_instructor, require_student
from peerassess.grades.releasing.publishing import stop, under_way
from peerassess.jobs.attempts import do_job_now, reset_job, send_job
from peerassess.refusals import Conflict, Refused, refusing_duplicate

MAX_STUDENTS_AT_ONCE = 300  # A larger class is released by a worker.


@transaction.atomic
def release_grades(
    instructor: Membership,
    assignment: Assignment,
    seen: str,
    member: Membership | None = None,
    *,
    holds_back: bool = False,
) -> Release:
    """Pin the grades of the class, or of one student, provided that they still match the preview `seen`.

    It approves the teammate factors in them. If it `holds_back`, it leaves out those with something open.
    """
    require_instructor(instructor, assignment)
    if member:
        require_student(member, assignment)
    if not assignment.is_in_gradebook:
        raise Refused(_("This round has no grades to release. Students read their feedback as it arrives."))
    if not can_release(assignment):
        raise Refused(_("Grades can be released once the hand-in deadline has passed."))
    release = open_release(
        instructor, assignment, member, seen[:64], holds_back=holds_back and member is None
    )
    if member is None and assignment.course.members.students().count() > MAX_STUDENTS_AT_ONCE:
        send_job("release", release.pk)
        return release
    do_job_now("release", release.pk)
    release.refresh_from_db()
    if release.state != Release.State.FINISHED:
        raise Conflict(
            _("Grades or feedback changed after you looked, so nothing was released. Check again.")
        )
    return release


def can_release(assignment: Assignment) -> bool:
    return assignment.is_in_gradebook and class_timeline(assignment).phase not in (
        Phase.DRAFT,
        Phase.SUBMITTING,
    )


def open_release(
    instructor: Membership | None,
    assignment: Assignment,
    member: Membership | None,
    fingerprint: str = "",
    *,
    holds_back: bool = False,
) -> Release:
    """An assignment has one release under way at most, so that none can undo a newer one."""
    with refusing_duplicate(_("Grades are being released right now. Try again when that has finished.")):
        return assignment.releases.create(
            member=member, released_by=instructor, fingerprint=fingerprint, holds_back=holds_back
        )


@transaction.atomic
def cancel_release(instructor: Membership, assignment: Assignment) -> None:
    require_instructor(instructor, assignment)
    if release := under_way().filter(assignment=assignment).first():
        reset_job("release", release.pk)
    if not (release and stop(release.pk, Release.State.CANCELLED)):
        raise Conflict(_("The release has already ended."))


def latest_release(assignment: Assignment) -> Release | None:
    """For the whole class."""
    return assignment.releases.filter(member=None).order_by("pk").last()
