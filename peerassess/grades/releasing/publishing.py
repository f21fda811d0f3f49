"""Carrying a release out. Its rows are written unseen, and one transaction shows them all."""

from collections.abc import Iterable

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.assignments.models import Assignment
from peerassess.courses import log
from peerassess.courses.mail import Letter, queue_letters
from peerassess.courses.models import Course, Membership
from peerassess.grades.models import AutoRelease, Release, ReleasedGrade
from peerassess.grades.releasing.preview import FIGURES, GradeChange, holding_back, preview_release
from peerassess.jobs.attempts import Attempt

BATCH = 500
State = Release.State


def under_way() -> QuerySet[Release]:
    return Release.objects.filter(state=State.UNDER_WAY)


def carry_out(attempt: Attempt) -> None:
    with attempt.writing():
        release = Release.objects.select_related("assignment__course", "member").get(pk=attempt.subject_id)
        release.grades.all().delete()  # Of an attempt that broke off.
    preview = preview_release(release.assignment, release.member)
    if release.holds_back:
        preview = holding_back(release.assignment, preview)
    if preview.fingerprint != release.fingerprint:
        with attempt.writing():
            stop(release.pk, State.OUTDATED)
        return

    changes = preview.changes
    for start in range(0, len(changes), BATCH):
        pins = [_pin(release, change) for change in changes[start : start + BATCH]]
        with attempt.writing():
            ReleasedGrade.objects.bulk_create(pins)
            under_way().filter(pk=release.pk).update(done=start + len(pins), total=len(changes))
    with attempt.writing():
        if _is_called_off(release):
            stop(release.pk, State.CANCELLED)
            return
        _show(release, len(changes), held_back=preview.held_back)
        release.refresh_from_db(fields=["held_back"])
        _announce(release, {change.grade.member_id for change in changes if change.moves_grade})


@transaction.atomic
def show_on_appeal(release: Release, changes: list[GradeChange]) -> None:
    """An appeal's result opens no new time to appeal."""
    pins = [_pin(release, change, reopens_appeals=False) for change in changes]
    ReleasedGrade.objects.bulk_create(pins)
    _show(release, len(pins))


def stop(release_id: int, state: Release.State) -> bool:
    """False if it had ended already."""
    if stopped := under_way().filter(pk=release_id).update(state=state, finished_at=timezone.now()):
        ReleasedGrade.objects.filter(release=release_id).delete()
    return bool(stopped)


def result_url(assignment: Assignment) -> str:
    return settings.SITE_URL + reverse("result", args=[assignment.public_id])


def _is_called_off(release: Release) -> bool:
    """Archiving the course stops what a date began. What an instructor asked for goes through."""
    archived = Course.objects.filter(pk=release.assignment.course_id, archived_at__isnull=False)
    return release.released_by_id is None and archived.exists()


def _pin(release: Release, change: GradeChange, *, reopens_appeals: bool = True) -> ReleasedGrade:
    grade, graded_at = change.grade, timezone.now()
    if change.before and not (reopens_appeals and change.moves_grade):
        graded_at = change.before.graded_at
    return ReleasedGrade(
        release=release,
        assignment_id=release.assignment_id,
        member_id=grade.member_id,
        **{name: getattr(grade, name) for name in FIGURES},
        result=change.result.as_json(),
        digest=change.result.digest,
        graded_at=graded_at,
    )


def _show(release: Release, count: int, held_back: Iterable[int] = ()) -> None:
    under_way().filter(pk=release.pk).update(
        state=State.FINISHED, finished_at=timezone.now(), done=count, total=count, held_back=sorted(held_back)
    )
    replaced = ReleasedGrade.objects.current().filter(assignment=release.assignment_id)
    replaced.filter(member__in=release.grades.values("member")).update(is_current=False)
    release.grades.update(is_current=True)


def _announce(release: Release, moved: set[int]) -> None:
    assignment = release.assignment
    if release.member is None and release.released_by and assignment.auto_release_at:
        _replace_auto_release(assignment)  # Before the assignment's row, as when the date is changed.
    if release.member is None:
        Assignment.objects.filter(pk=assignment.pk, released_at=None).update(released_at=timezone.now())
    _log(release, len(moved))
    subject = _("%(assignment)s: your grade and feedback") % {"assignment": assignment}
    names = {"assignment": assignment, "course": assignment.course, "link": result_url(assignment)}
    body = _("Staff have released your result for “%(assignment)s” in %(course)s.\n\n%(link)s") % names
    students = Membership.objects.filter(pk__in=release.grades.values("member")).select_related("user")
    told = [student for student in students if student.pk in moved]
    queue_letters(Letter(f"release:{release.pk}:{each.pk}", each, subject, body) for each in told)


def _replace_auto_release(assignment: Assignment) -> None:
    """Or else the date would show students later changes that nobody has checked."""
    ended = {"state": AutoRelease.State.REPLACED, "ended_at": timezone.now()}
    AutoRelease.objects.get_or_create(assignment=assignment, defaults=ended)
    AutoRelease.objects.filter(assignment=assignment).exclude(state=AutoRelease.State.RELEASED).update(
        **ended
    )


def _log(release: Release, moved: int) -> None:
    assignment = release.assignment
    after = {"students": moved} | ({"held_back": len(release.held_back)} if release.held_back else {})
    if release.released_by:
        action = gettext_noop("released grades")
        log.record(release.released_by, action, about=assignment, subject_id=release.member_id, after=after)
    else:
        action = gettext_noop("released grades on the set date")
        log.record_automatic(assignment.course, action, about=assignment, after=after)
