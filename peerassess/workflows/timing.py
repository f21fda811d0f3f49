"""Moving deadlines, for the class or for some, together with the work that follows them."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.forms.models import model_to_dict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.assignments.deadlines import days_later
from peerassess.assignments.models import Assignment, Extension
from peerassess.assignments.teams import members_of
from peerassess.batches import BATCH_SIZE
from peerassess.courses import log
from peerassess.courses.models import Membership, Team
from peerassess.grades.releasing.automatic import forget_release_date
from peerassess.refusals import Refused
from peerassess.reviews.allocation.ahead_of_class import reopen_early_work
from peerassess.reviews.allocation.holding_back import drop_needless_holds
from peerassess.submissions.timing import sync_final_at
from peerassess.workflows.setup import change_settings

MAX_EXTENSION_DAYS = 365
TERMS = ["submit_by", "review_by", "waives_penalty"]


@transaction.atomic
def change_assignment(instructor: Membership, assignment: Assignment, **settings: object) -> Assignment:
    """Extensions keep their length on the course's clock."""
    stored = Assignment.objects.filter(pk=assignment.pk).values_list("auto_release_at", flat=True)
    if "auto_release_at" in settings and settings["auto_release_at"] != stored.get():
        forget_release_date(assignment)  # First, since a worker too locks its job before the assignment.
    before = Assignment.objects.select_for_update(no_key=True).get(pk=assignment.pk)
    changed, zone = change_settings(instructor, assignment, **settings), assignment.course.zone
    for name in ("submit_by", "review_by"):
        old, new = getattr(before, name), getattr(changed, name)
        if old and new and old != new:
            extensions = list(changed.extensions.exclude(**{name: None}))
            for extension in extensions:
                length = getattr(extension, name).astimezone(zone) - old.astimezone(zone)
                setattr(extension, name, new.astimezone(zone) + length)
            Extension.objects.bulk_update(extensions, [name], BATCH_SIZE)
    if before.is_feedback_only and not changed.is_feedback_only:
        reopen_early_work(changed)
    _follow_dates(changed)
    return changed


def extension_of(assignment: Assignment, holder: Membership | Team) -> Extension | None:
    return assignment.extensions.filter(**_held_by(holder)).first()


def extend_by_days(
    instructor: Membership,
    assignment: Assignment,
    holder: Membership | Team,
    *,
    hand_in_days: int = 0,
    review_days: int = 0,
    waives_penalty: bool = False,
    reason: str = "",
) -> None:
    """Days count from the class's deadlines, on the course's clock. No days and no waiver ends it."""
    if not all(0 <= days <= MAX_EXTENSION_DAYS for days in (hand_in_days, review_days)):
        raise Refused(_("An extension lasts from 0 to %(limit)s days.") % {"limit": MAX_EXTENSION_DAYS})
    course, submit_by, review_by = assignment.course, None, None
    if hand_in_days:
        submit_by = days_later(assignment.submit_by, hand_in_days, course)
    if assignment.is_peer_reviewed and assignment.review_by:
        if review_days:
            review_by = days_later(assignment.review_by, review_days, course)
        if submit_by and submit_by >= (review_by or assignment.review_by):
            raise Refused(_("That leaves no time to review afterwards. Give more days for reviewing too."))
    terms = {"submit_by": submit_by, "review_by": review_by, "waives_penalty": waives_penalty}
    _set_extension(instructor, assignment, holder, terms if any(terms.values()) else None, reason)


def days_granted(assignment: Assignment, extension: Extension) -> tuple[int, int]:
    """For handing in, and for reviewing."""

    def days(extended: datetime | None, usual: datetime | None) -> int:
        if not (extended and usual):
            return 0
        zone = assignment.course.zone
        return max(0, (extended.astimezone(zone).date() - usual.astimezone(zone).date()).days)

    return days(extension.submit_by, assignment.submit_by), days(extension.review_by, assignment.review_by)


@transaction.atomic
def _set_extension(
    instructor: Membership,
    assignment: Assignment,
    holder: Membership | Team,
    after: dict[str, Any] | None,
    reason: str,
) -> None:
    earlier = extension_of(assignment, holder)
    before = model_to_dict(earlier, TERMS) if earlier else None
    if after:
        assignment.extensions.update_or_create(defaults=after, **_held_by(holder))
    elif earlier:
        earlier.delete()
    if before != after:
        _follow_dates(assignment)
        action = gettext_noop("gave an extension") if after else gettext_noop("ended an extension")
        students = members_of(assignment, holder.pk) if isinstance(holder, Team) else [holder]
        ids = [each.pk for each in students]
        log.record_each(instructor, action, ids, about=assignment, before=before, after=after, reason=reason)


def _follow_dates(assignment: Assignment) -> None:
    sync_final_at(assignment)
    drop_needless_holds(assignment)


def _held_by(holder: Membership | Team) -> dict[str, Any]:
    return {"team" if isinstance(holder, Team) else "member": holder}
