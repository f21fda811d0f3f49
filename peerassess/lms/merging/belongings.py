"""Everything that points at a membership, and which of two rows of the roster gets it in a merge."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db.models import Model, Q, UniqueConstraint

from peerassess.assignments.models import Excusal, Extension, FixedTeam, ItemChange
from peerassess.courses.models import Event, Mail, Membership, PersonalLink
from peerassess.grades.models import (
    Appeal,
    Claim,
    FactorDecision,
    Override,
    Release,
    ReleasedGrade,
    TeamAssessment,
    TeammateRating,
)
from peerassess.groups.models import GroupVisit, WorkspaceStep
from peerassess.lms.lti.models import Connection, Enrolment, Passback
from peerassess.lms.relations import relations_to
from peerassess.lms.transfers.models import Transfer
from peerassess.reviews.models import (
    Comment,
    Flag,
    FormerTeam,
    PracticeReview,
    Rating,
    Review,
    ReviewHold,
    Separation,
    StaffScore,
)
from peerassess.runs.models import GraderResult, Run
from peerassess.submissions.models import Attachment, Authorship, Draft, KeptText, Submission, Version

# A test fails for a model that points at a membership and is in none of these three.
# What one student can have only once, by a unique constraint, is left with the merged row if both have it.
MOVED: set[type[Model]] = {
    *(Membership, Extension, KeptText, Attachment, Version, Version.authors.through),
    *(Submission.former_authors.through, Review, Flag, Rating, FormerTeam, PracticeReview, GraderResult),
    *(Draft.former_writers.through, ReviewHold, Excusal, Release, Enrolment, Passback),
    *(
        StaffScore,
        Comment,
        Run,
        WorkspaceStep,
        ItemChange,
        GroupVisit,
        Claim,
        Transfer,
        Connection,
    ),  # A student may once have been staff.
    *(TeamAssessment, TeammateRating, FactorDecision),
}
# These are about a hand-in. Where both rows handed in, they stay with the hand-in that they are about.
MOVED_WITH_WORK: set[type[Model]] = {Authorship, Draft, FixedTeam, Override, ReleasedGrade, Appeal}
# The log is never edited, links and letters may have gone to the wrong address, and pairs are made anew.
NOT_MOVED: set[type[Model]] = {Event, PersonalLink, Mail, Separation}


class Belonging(NamedTuple):
    model: type[Model]
    field: str
    pk: int


class Division:
    """What goes to the row that is kept, and what is set aside with the other. It writes nothing."""

    def __init__(self, kept: Membership, other: Membership) -> None:
        self.kept, self.other = kept, other
        self.moved: list[Belonging] = []  # from `other` to `kept`
        self.displaced: list[Belonging] = []  # from `kept` to `other`
        self.left: list[Belonging] = []  # with `other`
        mine, theirs = (
            dict(each.authorships.values_list("assignment", "submission")) for each in (kept, other)
        )
        self._work = {*mine.values(), *theirs.values()}
        self._both_handed_in = {pk for pk in mine.keys() & theirs.keys() if mine[pk] != theirs[pk]}
        self._only_other_handed_in = theirs.keys() - mine.keys()
        self._only_kept_handed_in = mine.keys() - theirs.keys()
        for model, field in relations_to(Membership):
            if model not in NOT_MOVED:
                self._divide(model, field)

    def gained(self, model: type[Model]) -> list[int]:
        return [each.pk for each in self.moved if each.model is model]

    def set_aside(self, model: type[Model]) -> list[int]:
        return [each.pk for each in (*self.displaced, *self.left) if each.model is model]

    def _divide(self, model: type[Model], field: str) -> None:
        rows = model._base_manager.order_by("pk")
        aside: set[Model] = set()
        for mine, theirs in _clashes(model, field, self.kept, self.other):
            aside.add(mine if self._is_better(theirs, mine) else theirs)
        for row in rows.filter(**{field: self.other}):
            is_left = row in aside or self._is_misplaced(row) or self._is_about_second_hand_in(row)
            (self.left if is_left else self.moved).append(Belonging(model, field, row.pk))
        for row in rows.filter(**{field: self.kept}):
            if row in aside or self._is_misplaced(row):
                self.displaced.append(Belonging(model, field, row.pk))

    def _is_misplaced(self, row: Model) -> bool:
        """A review of what turns out to be one's own work."""
        return isinstance(row, Review) and row.kind == Review.Kind.PEER and row.submission_id in self._work

    def _is_about_second_hand_in(self, row: Any) -> bool:
        return type(row) in MOVED_WITH_WORK and row.assignment_id in self._both_handed_in

    def _is_better(self, theirs: Any, mine: Any) -> bool:
        """Whether the other row's takes the place of the kept row's."""
        if self._is_about_second_hand_in(theirs) or self._is_misplaced(theirs):
            return False
        if isinstance(theirs, Review):
            return self._is_misplaced(mine) or _progress(theirs) > _progress(mine)
        if isinstance(
            theirs, TeammateRating
        ):  # One of a team's two rows for a student will have done nothing.
            return bool(theirs.value > mine.value)
        if isinstance(theirs, FactorDecision):
            return theirs.is_changed and not mine.is_changed
        if isinstance(theirs, Extension):
            return (theirs.submit_by or theirs.assignment.submit_by) > (
                mine.submit_by or mine.assignment.submit_by
            )
        assignment = getattr(theirs.column if isinstance(theirs, Passback) else theirs, "assignment_id", None)
        if assignment in self._only_other_handed_in | self._only_kept_handed_in:
            return assignment in self._only_other_handed_in
        if isinstance(theirs, Draft | TeamAssessment):
            return bool(theirs.saved_at > mine.saved_at)
        return isinstance(theirs, ReleasedGrade) and mine.final is None and theirs.final is not None


def _progress(review: Review) -> tuple[bool, bool]:
    return review.state == Review.State.FINISHED and not review.excluded_at, bool(review.draft)


def _clashes(
    model: type[Model], field: str, one: Membership, other: Membership
) -> Iterator[tuple[Model, Model]]:
    """Pairs of their rows that one person could not both have."""
    for fields, condition in _unique_with(model, field):
        rest = [model._meta.get_field(name).attname for name in fields if name != field]  # type: ignore[union-attr]
        mine, theirs = (
            {
                tuple(getattr(row, name) for name in rest): row
                for row in model._base_manager.filter(condition, **{field: each})
            }
            for each in (one, other)
        )
        yield from ((mine[key], theirs[key]) for key in mine.keys() & theirs.keys())


def _unique_with(model: type[Model], field: str) -> list[tuple[tuple[str, ...], Q]]:
    meta = model._meta
    rules = [
        (tuple(each.fields), each.condition or Q())
        for each in meta.constraints
        if isinstance(each, UniqueConstraint)
    ]
    rules += [(tuple(fields), Q()) for fields in meta.unique_together]
    rules += [((each.name,), Q()) for each in meta.fields if each.unique]
    return [rule for rule in rules if field in rule[0]]
