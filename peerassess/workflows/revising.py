"""Adding a revision: a further assignment, in which students go on from what they handed in."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess import clock
from peerassess.assignments.deadlines import days_later
from peerassess.assignments.models import Assignment
from peerassess.assignments.revisions import earlier_rounds
from peerassess.courses import log
from peerassess.courses.models import Membership
from peerassess.workflows.copying import USUAL_DAYS, copy_assignment, link_revision
from peerassess.workflows.setup import refuse_far_dates

Mode = Assignment.Mode


def usual_settings(first: Assignment) -> dict[str, Any]:
    """Those in which a revision differs from a copy. After feedback alone comes a graded version."""
    originals = [first, *(each.assignment for each in earlier_rounds(first))]
    suffix = _(" (revision %d)") % len(originals) if first.revises_id else _(" (revision)")
    return {
        "title": Truncator(originals[-1].title).chars(200 - len(suffix)) + suffix,
        "mode": Mode.PEERS if first.is_feedback_only else first.mode,
        "same_reviewers": False,
        **_dates(first),
    }


@transaction.atomic
def add_revision(instructor: Membership, first: Assignment, **settings: Any) -> Assignment:
    """An unpublished assignment with the first's questions. Missing dates follow the given ones."""
    given = {name: settings.pop(name, None) for name in ("opens_at", "submit_by", "review_by")}
    refuse_far_dates(*given.values())
    settings = usual_settings(first) | _dates(first, **given) | settings
    if settings["mode"] == Mode.STAFF:
        settings["review_by"] = None
    same_reviewers = settings.pop("same_reviewers")
    settings["late_until"] = first.late_until and settings["submit_by"] + (first.late_until - first.submit_by)
    revision = copy_assignment(
        instructor, first, days=0, auto_release_at=None, gives_credit=False, **settings
    )
    questions = zip(revision.questions.all(), first.questions.all(), strict=True)
    link_revision(revision, first, questions, same_reviewers)
    log.record(instructor, gettext_noop("added a revision"), about=first, after=revision.title)
    return revision


@transaction.atomic
def add_revision_once(instructor: Membership, first: Assignment, **settings: Any) -> tuple[Assignment, bool]:
    """The revision, and whether it is new. A second tab or instructor gets the one that is there."""
    Assignment.objects.select_for_update(no_key=True).get(pk=first.pk)
    if existing := first.revisions.last():
        return existing, False
    return add_revision(instructor, first, **settings), True


def _dates(
    first: Assignment,
    opens_at: datetime | None = None,
    submit_by: datetime | None = None,
    review_by: datetime | None = None,
) -> dict[str, datetime]:
    """It opens when the first ends, or now if that has passed. Each deadline is a week later."""
    course, now = first.course, clock.now().replace(second=0, microsecond=0)
    if submit_by is None and review_by and opens_at is None:
        submit_by = days_later(review_by, -USUAL_DAYS, course)
    if opens_at is None:
        ends_at = first.review_by if first.is_peer_reviewed and first.review_by else first.submit_by
        opens_at = now if first.released_at else max(now, ends_at)
        if submit_by and opens_at >= submit_by:
            opens_at = now if now < submit_by else days_later(submit_by, -USUAL_DAYS, course)
    if submit_by is None:
        day = days_later(opens_at, USUAL_DAYS, course).astimezone(course.zone).date()
        submit_by = datetime.combine(day, first.submit_by.astimezone(course.zone).timetz())
        if review_by and submit_by >= review_by:
            submit_by = opens_at + (review_by - opens_at) / 2
    review_by = review_by or days_later(submit_by, USUAL_DAYS, course)
    return {"opens_at": opens_at, "submit_by": submit_by, "review_by": review_by}
