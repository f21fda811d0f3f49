"""Who changed what. Lines are added, never edited."""

from collections.abc import Iterable
from typing import Any

from peerassess.batches import BATCH_SIZE
from peerassess.courses.models import Course, Event, Membership


def entry(
    actor: Membership,
    action: str,
    *,
    about: object = "",
    subject_id: int | None = None,
    before: object = None,
    after: object = None,
    reason: str = "",
) -> Event:
    """An unsaved line, for those who write many at once.

    `action` is a short phrase marked with `gettext_noop`: stored in English, translated when shown.
    `about` is an assignment, question or the like, and never a person: that is `subject_id`.
    """
    return Event(
        course_id=actor.course_id,
        actor=actor,
        action=action,
        about=str(about)[:400],
        subject_id=subject_id,
        before=before,
        after=after,
        reason=reason,
    )


def record(actor: Membership, action: str, **details: Any) -> None:
    """With the details that `entry` takes."""
    entry(actor, action, **details).save()


def record_each(actor: Membership, action: str, subject_ids: Iterable[int], **details: Any) -> None:
    lines = (entry(actor, action, subject_id=pk, **details) for pk in subject_ids)
    Event.objects.bulk_create(lines, BATCH_SIZE)


def record_by_admin(course: Course, action: str, *, subject_id: int) -> None:
    """A site admin has no membership to be named by."""
    Event.objects.create(course=course, action=action, subject_id=subject_id)


def record_automatic(course: Course, action: str, *, about: object, **details: Any) -> None:
    """What the site did by itself. Unlike an admin's line, it has no subject."""
    Event.objects.create(course=course, action=action, about=str(about)[:400], **details)
