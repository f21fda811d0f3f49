"""Carrying a release out. Its rows are written unseen, and one transaction shows them all."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.assignments.models import Assignment
from peerassess.courses import log
from peerassess.courses.mail import Letter, queue_letters
from peerassess.courses.models import Membership
from peerassess.grades.models import Release, ReleasedGrade
from peerassess.grades.preview import Change, preview_release

BATCH = 500
PATIENCE = timedelta(minutes=2)  # A worker that is silent for this long is taken for dead.
MAX_ATTEMPTS = 3
State = Release.State


def unattended() -> QuerySet[Release]:
    silent = Q(attempt=0) | Q(alive_at__lt=timezone.now() - PATIENCE)
    return Release.objects.filter(silent, state=State.UNDER_WAY)


def carry_out(release_id: int) -> None:
    with transaction.atomic():
        if not unattended().filter(pk=release_id).update(attempt=F("attempt") + 1, alive_at=timezone.now()):
            return None
        release = Release.objects.select_related("assignment__course", "member").get(pk=release_id)
    if release.attempt > MAX_ATTEMPTS:
        return stop(release, State.FAILED)
    preview = preview_release(release.assignment, release.member)
    if preview.fingerprint != release.fingerprint:
        return stop(release, State.OUTDATED)

    changes = preview.changes
    for start in range(0, len(changes), BATCH):
        if not _still_mine(release).update(done=start, total=len(changes), alive_at=timezone.now()):
            break
        ReleasedGrade.objects.bulk_create(_pin(release, change) for change in changes[start : start + BATCH])
    with transaction.atomic():
        if _show(release, len(changes)):
            _announce(release, {change.grade.member_id for change in changes if change.moves_grade})
    return _discard_unseen(release)


@transaction.atomic
def show_on_appeal(release: Release, changes: list[Change]) -> None:
    """An appeal's result opens no new time to appeal."""
    pins = [_pin(release, change, reopens_appeals=False) for change in changes]
    ReleasedGrade.objects.bulk_create(pins)
    _show(release, len(pins))


@transaction.atomic
def stop(release: Release, state: Release.State) -> None:
    if _still_mine(release).update(state=state, finished_at=timezone.now()):
        release.grades.all().delete()


def result_url(assignment: Assignment) -> str:
    return settings.SITE_URL + reverse("result", args=[assignment.public_id])


def _still_mine(release: Release) -> QuerySet[Release]:
    return Release.objects.filter(pk=release.pk, state=State.UNDER_WAY, attempt=release.attempt)


def _pin(release: Release, change: Change, *, reopens_appeals: bool = True) -> ReleasedGrade:
    grade, graded_at = change.grade, timezone.now()
    if change.before and not (reopens_appeals and change.moves_grade):
        graded_at = change.before.graded_at
    return ReleasedGrade(
        release=release,
        attempt=release.attempt,
        assignment_id=release.assignment_id,
        member_id=grade.member_id,
        author=grade.author,
        grader=grade.grader,
        final=grade.final,
        points=grade.points,
        is_excused=grade.is_excused,
        sheet=change.sheet.as_json(),
        digest=change.sheet.digest,
        graded_at=graded_at,
    )


def _show(release: Release, count: int) -> bool:
    now = timezone.now()
    if not _still_mine(release).update(state=State.FINISHED, finished_at=now, done=count, total=count):
        return False
    pins = release.grades.filter(attempt=release.attempt)
    replaced = ReleasedGrade.objects.current().filter(assignment=release.assignment_id)
    replaced.filter(member__in=pins.values("member")).update(is_current=False)
    pins.update(is_current=True)
    return True


def _discard_unseen(release: Release) -> None:
    """Rows of this attempt if it lost, and of earlier ones that died."""
    won = Release.objects.filter(pk=release.pk, state=State.FINISHED, attempt=release.attempt).exists()
    if won:
        release.grades.filter(attempt__lt=release.attempt).delete()
    else:
        release.grades.filter(attempt=release.attempt).delete()


def _announce(release: Release, moved: set[int]) -> None:
    assignment = release.assignment
    if release.member is None:
        Assignment.objects.filter(pk=assignment.pk, released_at=None).update(released_at=timezone.now())
    log.record(
        release.released_by,
        gettext_noop("released grades"),
        about=assignment,
        subject_id=release.member_id,
        after={"students": len(moved)},
    )
    subject = _("%(assignment)s: your grade and feedback") % {"assignment": assignment}
    body = _("Staff have released your result for “%(assignment)s” in %(course)s.\n\n%(link)s") % {
        "assignment": assignment,
        "course": assignment.course,
        "link": result_url(assignment),
    }
    students = Membership.objects.filter(pk__in=release.grades.values("member")).select_related("user")
    queue_letters(
        Letter(f"release:{release.pk}:{student.pk}", student, subject, body)
        for student in students
        if student.pk in moved
    )
