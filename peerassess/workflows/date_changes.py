"""Whom a change of dates, or an extension, affects. It is tried out, and undone unless that was accepted."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from hashlib import sha256

from django.db import models, transaction
from django.utils.translation import gettext_lazy as _

from peerassess import clock
from peerassess.assignments.deadlines import deadlines_by_member
from peerassess.assignments.models import Assignment
from peerassess.assignments.timeline import Timeline
from peerassess.courses.models import Membership
from peerassess.reviews.allocation.quota import progress_by_member
from peerassess.submissions.timing import lateness_by_submission

# The settings of an assignment that bear on a timeline.
DATE_SETTINGS = {
    "opens_at",
    "submit_by",
    "review_by",
    "grace_minutes",
    "late_until",
    "late_penalty",
    "rating_days",
}


class DateEffect(models.TextChoices):
    PAUSED = "paused", _("Until it opens again, they can only read what they have written, if anything.")
    CLOSED = "closed", _("They can no longer hand in or change their work. Drafts are kept.")
    NOW_LATE = "now-late", _("They have not handed in, and whatever they hand in will be late.")
    STAYS_FINAL = (
        "stays-final",
        _("Their work stays final, because they have begun to review or someone has begun to grade it."),
    )
    REOPENED = "reopened", _("Their work was final and can change again. Until then they cannot review.")
    HAS_READ_OTHERS = "has-read-others", _("They can hand in again after reading other students' work.")
    MORE_PENALTY = "more-penalty", _("Their late penalty goes up.")
    LESS_PENALTY = "less-penalty", _("Their late penalty goes down.")
    REVIEWS_CUT_SHORT = "reviews-cut-short", _("They can no longer write their remaining reviews.")
    NO_TIME_TO_REVIEW = (
        "no-time-to-review",
        _("They will have no time left to review, so no more reviews are required of them."),
    )
    RATING_PAUSED = (
        "rating-paused",
        _("They cannot read or rate the comments on their work until reviewing closes again."),
    )
    RATING_CUT_SHORT = "rating-cut-short", _("They are left no time to rate the comments on their work.")
    EXTENSION_MOVES = (
        "extension-moves",
        _("They keep the same number of extra days, counted from the new deadline."),
    )


# Whoever gives an extension means these to happen.
MEANT_BY_AN_EXTENSION = {DateEffect.REOPENED, DateEffect.LESS_PENALTY, DateEffect.EXTENSION_MOVES}


@dataclass(frozen=True)
class AffectedStudents:
    effect: DateEffect
    students: list[Membership]

    @property
    def member_ids(self) -> list[int]:
        return [student.pk for student in self.students]


@dataclass(frozen=True)
class ChangeOfDates:
    groups: list[AffectedStudents]

    @property
    def fingerprint(self) -> str:
        named = [(group.effect.value, group.member_ids) for group in self.groups]
        return sha256(repr(named).encode()).hexdigest()


@dataclass(frozen=True)
class _Position:
    timeline: Timeline
    penalty: int
    reviews_left: int
    has_read_others: bool


@transaction.atomic
def effects_of(assignment: Assignment, change: Callable[[], object]) -> ChangeOfDates:
    """Without making the change."""
    tried = _make(assignment, change)
    transaction.set_rollback(True)
    return tried


@transaction.atomic
def change_once_seen(
    assignment: Assignment, change: Callable[[], object], seen: str, meant: Collection[DateEffect] = ()
) -> ChangeOfDates | None:
    """Make the change if all its effects are `meant`, or `seen` is their fingerprint. Else return them."""
    tried = _make(assignment, change)
    if tried.fingerprint == seen or all(group.effect in meant for group in tried.groups):
        return None
    transaction.set_rollback(True)
    return tried


def _make(assignment: Assignment, change: Callable[[], object]) -> ChangeOfDates:
    students = list(assignment.course.members.students().order_by("name", "pk"))
    before = _positions(assignment, students)
    change()
    after = _positions(assignment, students)
    affected = defaultdict(list)
    for student in students:
        for effect in _effects(before[student.pk], after[student.pk]):
            affected[effect].append(student)
    return ChangeOfDates([AffectedStudents(each, affected[each]) for each in DateEffect if affected[each]])


def _positions(assignment: Assignment, students: list[Membership]) -> dict[int, _Position]:
    stored = Assignment.objects.select_related("course").select_for_update(of=["self"], no_key=True)
    assignment = stored.get(pk=assignment.pk)
    deadlines, progress = deadlines_by_member(assignment, students), progress_by_member(assignment, students)
    work = {each.member_id: each.submission for each in assignment.authorships.select_related("submission")}
    late = lateness_by_submission(assignment)
    readers = set(assignment.reviews.peer().exclude(opened_at=None).values_list("grader", flat=True))

    def position(pk: int) -> _Position:
        own = work.get(pk)
        timeline = Timeline(assignment, deadlines[pk], clock.now(), [own] if own else [])
        penalty = late[own.pk].penalty if own and own.pk in late else 0
        return _Position(timeline, penalty, progress[pk].left, pk in readers)

    return {student.pk: position(student.pk) for student in students}


def _effects(before: _Position, after: _Position) -> list[DateEffect]:
    old, new = before.timeline, after.timeline
    if not old.has_opened:
        return []
    has_more_time = new.deadlines.closes_at > old.deadlines.closes_at and not new.is_late
    can_again = new.can_hand_in and not old.can_hand_in
    is_frozen = any(work.frozen_at for work in new.work)
    owed_reviews = before.reviews_left > 0 and old.reviews_can_still_be_written
    has_no_time = new.last_work_owed_at is None and old.last_work_owed_at is not None
    holds = {
        DateEffect.PAUSED: not new.has_opened,
        DateEffect.CLOSED: old.can_hand_in and new.has_opened and not new.can_hand_in,
        DateEffect.NOW_LATE: new.can_hand_in and new.is_late and not old.is_late,
        DateEffect.STAYS_FINAL: has_more_time and is_frozen,
        DateEffect.REOPENED: can_again and bool(new.work),
        DateEffect.HAS_READ_OTHERS: can_again and before.has_read_others,
        DateEffect.MORE_PENALTY: after.penalty > before.penalty,
        DateEffect.LESS_PENALTY: after.penalty < before.penalty,
        DateEffect.REVIEWS_CUT_SHORT: owed_reviews
        and after.reviews_left
        and not new.reviews_can_still_be_written,
        DateEffect.NO_TIME_TO_REVIEW: owed_reviews and has_no_time,
        DateEffect.RATING_PAUSED: bool(old.work) and old.has_rating_begun and not new.has_rating_begun,
        DateEffect.RATING_CUT_SHORT: bool(old.work)
        and old.ratings_can_still_be_given
        and new.has_rating_begun
        and not new.ratings_can_still_be_given,
        DateEffect.EXTENSION_MOVES: _extension_moves(old, new),
    }
    return [effect for effect, is_so in holds.items() if is_so]


def _extension_moves(old: Timeline, new: Timeline) -> bool:
    return any(
        getattr(old.assignment, name) not in (getattr(old.deadlines, name), getattr(new.assignment, name))
        for name in ("submit_by", "review_by")
        if getattr(old.deadlines, name)
    )
