"""The format in which a release stores what it shows one student.

It holds results and does no arithmetic, so no later change to how grades are computed can move them.

To add to it, give the new field a default that is true of earlier releases: `()` for something that nobody
could write yet. Where no default is true, because the thing existed and was not stored, use `UNSET`. Such a
field is left out of comparisons, so the earlier release does not count as changed. To rename, remove or
reinterpret a field, raise `VERSION` and add a step to `pinned_upgrades`.
"""

from decimal import Decimal
from functools import cached_property
from hashlib import sha256
from typing import Any

import msgspec
from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import astuple

from peerassess.grades.grade import NoGradeReason
from peerassess.grades.models import GradeComponent

VERSION = 2


class PinnedExplanation(Struct, frozen=True):
    reviews: int
    peers: Decimal
    graders: Decimal
    text: Decimal
    scale: Decimal


class PinnedAnswer(Struct, frozen=True):
    question_id: int
    weight: Decimal
    answer_id: int | None
    value: Decimal | None
    explanation: PinnedExplanation | None
    missing: NoGradeReason | None
    out_of: Decimal | None = None


class PinnedOverride(Struct, frozen=True):
    value: Decimal
    reason: str


class PinnedGrade(Struct, frozen=True):
    """Each field is filled from the attribute of that name on a `Grade`."""

    member_id: int
    submission_id: int | None
    author: Decimal | None
    grader: Decimal | None
    final: Decimal | None
    points: Decimal | None
    points_possible: Decimal
    missing: NoGradeReason | None
    is_excused: bool
    overrides: dict[GradeComponent, PinnedOverride]

    answers: tuple[PinnedAnswer, ...]
    is_working: bool
    before_penalty: Decimal | None
    late_penalty: int
    computed_author: Decimal | None

    accuracy: Decimal | None
    reviews_done: int
    reviews_required: int
    is_reviewing: bool
    computed_grader: Decimal | None

    author_weight: int
    grader_weight: int
    computed_final: Decimal | None

    is_accuracy_assumed: bool = False
    teammate_factor: Decimal | None = None
    team_grade: Decimal | None = None

    accuracy_weight: int = 100
    helpfulness_weight: int = 0
    helpfulness: Decimal | None = None
    accuracy_with_helpfulness: Decimal | None = None
    reviews_rated: int = 0
    reviews_without_words: int = 0


class PinnedItem(Struct, frozen=True):
    text: str
    points: Decimal


class PinnedTally(Struct, frozen=True):
    """In the question's own points."""

    start: Decimal
    ticked: tuple[PinnedItem, ...]
    earned: Decimal
    out_of: Decimal
    is_capped: bool


class PinnedStaffFeedback(Struct, frozen=True):
    answer_id: int
    comment: str
    levels: tuple[int, ...]
    tally: PinnedTally | None = None

    @property
    def says_anything(self) -> bool:
        return bool(self.comment or self.levels or self.tally)


class PinnedComment(Struct, frozen=True):
    answer_id: int
    text: str  # As it was typed. A reviewer's name is hidden when it is shown.
    criterion_id: int | None = None
    prompt_id: int | None = None
    anchor: dict[str, Any] | None = None


class PinnedPeerMark(Struct, frozen=True):
    question_id: int
    value: Decimal | None
    levels: tuple[int, ...]
    comment: str  # As it was typed. Its writer's name is hidden when it is shown.
    comments: tuple[PinnedComment, ...] = ()


class PinnedReview(Struct, frozen=True):
    public_id: str
    marks: tuple[PinnedPeerMark, ...] | UnsetType = UNSET


class PinnedResult(Struct, frozen=True, dict=True):
    grade: PinnedGrade
    feedback: tuple[PinnedStaffFeedback, ...] = ()
    reviews: tuple[PinnedReview, ...] = ()
    accuracy_reason: str | UnsetType = UNSET  # An `AccuracyReason`, or empty.
    staff_comments: tuple[PinnedComment, ...] = ()
    version: int = VERSION

    @cached_property
    def digest(self) -> str:
        """Equal digests mean equal results. Unequal ones prove nothing, as the format may have grown."""
        return sha256(msgspec.json.encode(self, order="deterministic")).hexdigest()

    def as_json(self) -> Any:
        return msgspec.to_builtins(self, str_keys=True)

    def still_holds(self, now: "PinnedResult") -> bool:
        """Whether all that this result pinned is the same in one that is made now."""
        return _holds(self, now)


def _holds(pinned: object, now: object) -> bool:
    if isinstance(pinned, Struct) and isinstance(now, Struct):
        pinned, now = astuple(pinned), astuple(now)
    if isinstance(pinned, tuple) and isinstance(now, tuple):
        return len(pinned) == len(now) and all(map(_holds, pinned, now))
    if isinstance(pinned, dict) and isinstance(now, dict):
        return pinned.keys() == now.keys() and all(_holds(pinned[key], now[key]) for key in pinned)
    return pinned is UNSET or pinned == now
