"""Released grades on their way to a platform (Assignment and Grade Services 2.0)."""

from datetime import timedelta
from decimal import Decimal
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from django.db.models import (
    Case,
    CharField,
    Exists,
    Max,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    TextChoices,
    Value,
    When,
)
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from peerassess.batches import BATCH_SIZE, upsert
from peerassess.courses.models import Membership, Role
from peerassess.grades.models import Release
from peerassess.jobs.attempts import Attempt
from peerassess.jobs.backoff import put_off
from peerassess.lms.lti import claims
from peerassess.lms.lti.client import PlatformError, call
from peerassess.lms.lti.columns import forget_if_deleted, locate
from peerassess.lms.lti.enrolments import confirmed
from peerassess.lms.lti.models import MAX_ERROR_LENGTH, Enrolment, GradebookColumn, Passback

State = Passback.State
MEDIA_TYPE = "application/vnd.ims.lis.v1.score+json"
RETRY_MINUTES = (1, 5, 30, 120, 360, 720, 1440)
TURN = timedelta(seconds=20)  # Then mail and sweeps get the worker.


class PassbackStatus(TextChoices):
    """A passback's states, and what holds for a student before one can be sent."""

    FAILED = State.FAILED.value, _("Failed")
    UNKNOWN = "unknown", _("Not enrolled there")
    WAITING = State.WAITING.value, _("On its way")
    SENT = State.SENT.value, _("Sent")
    NEEDLESS = State.NEEDLESS.value, _("Left blank")
    UNRELEASED = "unreleased", _("Not released")


def outcomes(column: GradebookColumn) -> QuerySet[Any]:
    """The course's students, each with an `outcome`."""
    released = column.assignment.released_grades.current().filter(member=OuterRef("pk"))
    is_unqueued = Exists(released.filter(release__gt=column.queued_release_id))
    outcome = Case(
        When(is_unqueued, then=Value(PassbackStatus.WAITING)),
        When(~Exists(_enrolled(OuterRef("pk"))), state=State.WAITING, then=Value(PassbackStatus.UNKNOWN)),
        default=Coalesce("state", Value(PassbackStatus.UNRELEASED)),
        output_field=CharField(),
    )
    state = Subquery(column.passbacks.filter(member=OuterRef("pk")).values("state"))
    students = Membership.objects.students().filter(course=column.assignment.course_id)
    return students.alias(state=state).annotate(outcome=outcome)


def due_columns() -> QuerySet[GradebookColumn]:
    """Releasing knows nothing of platforms, so new releases are looked for here."""
    unqueued = _releases().filter(assignment=OuterRef("assignment"), pk__gt=OuterRef("queued_release_id"))
    has_work = Q(Exists(unqueued)) | Q(Exists(_due().filter(column=OuterRef("pk"))))
    return GradebookColumn.objects.filter(has_work, connection__platform__is_active=True)


def take_turn(attempt: Attempt) -> None:
    with attempt.writing():
        column = GradebookColumn.objects.select_related("connection__platform", "assignment").get(
            pk=attempt.subject_id
        )
        _queue_released(column)
    _send_some(attempt, column)


def fail_due(column_id: int, cause: str) -> None:
    _due().filter(column=column_id).update(state=State.FAILED, error=cause[:MAX_ERROR_LENGTH])


def _releases() -> QuerySet[Release]:
    return Release.objects.filter(state=Release.State.FINISHED)


def _enrolled(member: OuterRef) -> QuerySet[Enrolment]:
    return confirmed().filter(member=member, has_left=False)


def _due() -> QuerySet[Passback]:
    """Only for students whom the platform knows. The others' grades wait until it does."""
    waiting = Passback.objects.filter(state=State.WAITING, due_at__lte=timezone.now())
    is_student = Q(member__role=Role.STUDENT, member__status=Membership.Status.ACTIVE)
    return waiting.filter(is_student, Exists(_enrolled(OuterRef("member"))))


def _queue_released(column: GradebookColumn) -> None:
    """A grade that a release left as it was is not sent again, so a teacher's edit on the platform lasts."""
    latest = _releases().filter(assignment=column.assignment).aggregate(pk=Max("pk", default=0))["pk"]
    if latest <= column.queued_release_id:
        return
    earlier = {each.member_id: each for each in column.passbacks.all()}
    news = column.assignment.released_grades.current().filter(
        release__gt=column.queued_release_id, member__erased_at=None
    )
    changed = []
    for member_id, points, possible in news.values_list("member", "points", "result__grade__points_possible"):
        before, maximum = earlier.get(member_id), Decimal(str(possible))
        if before is None or (before.points, before.maximum) != (points, maximum):
            # "No grade" is sent only to take back a score of ours.
            state = State.NEEDLESS if points is None and not (before and before.stamped_at) else State.WAITING
            changed.append(
                Passback(column=column, member_id=member_id, points=points, maximum=maximum, state=state)
            )
    afresh = ["points", "maximum", "state", "attempts", "due_at", "error"]
    upsert(Passback, changed, ["column", "member"], update=afresh)
    GradebookColumn.objects.filter(pk=column.pk).update(queued_release_id=latest)


def _send_some(attempt: Attempt, column: GradebookColumn) -> None:
    due, turn_ends_at = _due().filter(column=column), timezone.now() + TURN
    batch = list(due.order_by("due_at", "pk")[:BATCH_SIZE])
    enrolments = confirmed().filter(member__in=[each.member_id for each in batch])
    subjects = dict(enrolments.values_list("member", "subject"))
    try:
        if batch and not column.url:
            locate(column)
        for passback in batch:
            if passback.member_id in subjects and timezone.now() < turn_ends_at:
                attempt.check()
                _send(column, passback, subjects[passback.member_id])
    except PlatformError as error:
        # The platform is down or has shut us out, which holds for everything that waits.
        if error.status == HTTPStatus.NOT_FOUND and column.url:
            forget_if_deleted(column)
        put_off(due, RETRY_MINUTES, str(error))


def _send(column: GradebookColumn, passback: Passback, subject: str) -> None:
    # Moodle refuses a score unless it is a whole second later than the last, which may have arrived unseen.
    stamp = timezone.now()
    if passback.stamped_at:
        stamp = max(stamp, passback.stamped_at + timedelta(seconds=1))
    row = Passback.objects.filter(pk=passback.pk, column__url=column.url)
    if not row.update(stamped_at=stamp):
        return
    score = _score(passback) | {"userId": subject, "timestamp": stamp.isoformat(timespec="milliseconds")}
    try:
        call(column.connection.platform, claims.SCORE_SCOPE, _scores_url(column.url), MEDIA_TYPE, score)
    except PlatformError as error:
        if error.status == HTTPStatus.UNPROCESSABLE_ENTITY:
            row.update(state=State.FAILED, error=str(error))
        elif error.status in (HTTPStatus.BAD_REQUEST, HTTPStatus.CONFLICT):
            # Perhaps only that a later score is stored, by a clock that is ahead.
            put_off(row, RETRY_MINUTES, str(error))
        else:
            raise
    else:
        row.update(state=State.SENT, error="")


def _score(passback: Passback) -> dict[str, Any]:
    common = {
        "scoreMaximum": float(passback.maximum),
        # Or Canvas would record a hand-in at this moment, and mark it late.
        "https://canvas.instructure.com/lti/submission": {"new_submission": False},
    }
    if passback.points is None:
        return common | {"activityProgress": "Initialized", "gradingProgress": "NotReady"}
    graded = {"activityProgress": "Completed", "gradingProgress": "FullyGraded"}
    return common | graded | {"scoreGiven": float(passback.points)}


def _scores_url(column_url: str) -> str:
    """Moodle's addresses have a query, which must stay at the end."""
    parts = urlsplit(column_url)
    return parts._replace(path=parts.path.rstrip("/") + "/scores").geturl()
