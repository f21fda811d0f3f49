"""A student's side: rating their team. Nothing here gives them what anyone else has said."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from peerassess.assignments.models import Assignment
from peerassess.batches import upsert
from peerassess.courses.models import Membership
from peerassess.grades.models import TeamAssessment, TeammateRating
from peerassess.grades.teammates.teams import rated_team_of
from peerassess.markup import checked_text
from peerassess.refusals import Conflict, Refused, TooLate

MAX_NOTE_LENGTH = 5000
Contribution = TeammateRating.Contribution


@dataclass(frozen=True)
class OwnTeammateRating:
    member_id: int
    name: str
    is_self: bool
    value: int | None

    @property
    def label(self) -> str:
        return "" if self.value is None else str(Contribution(self.value).label)


@dataclass(frozen=True)
class OwnAssessment:
    ratings: list[OwnTeammateRating]  # Their own first.
    note: str
    saved_at: datetime | None
    closes_at: datetime
    is_open: bool

    @property
    def is_complete(self) -> bool:
        return all(each.value is not None for each in self.ratings)


def own_assessment(student: Membership, assignment: Assignment) -> OwnAssessment | None:
    """None while there is nobody to rate: until their team has handed in, and in a team of one."""
    team = rated_team_of(assignment, student)
    if team is None or len(team.members) < 2:
        return None
    names = dict(Membership.objects.filter(pk__in=team.authors).values_list("pk", "name"))
    given, saved = team.ratings.get(student.pk, {}), team.work.team_assessments.filter(rater=student).first()
    return OwnAssessment(
        ratings=[
            OwnTeammateRating(pk, names[pk], pk == student.pk, given.get(pk))
            for pk in sorted(team.authors, key=lambda pk: pk != student.pk)
        ],
        note=saved.note if saved else "",
        saved_at=saved.saved_at if saved else None,
        closes_at=team.closes_at,
        is_open=team.is_open,
    )


@transaction.atomic
def rate_teammates(
    student: Membership, assignment: Assignment, ratings: Mapping[int, int], note: str | None = None
) -> None:
    """`ratings` has everyone in the team, by id. Without a `note`, the one that they wrote before stays."""
    if not assignment.has_teammate_ratings:
        raise Refused(_("Teammates do not rate each other in this assignment."))
    team = rated_team_of(assignment, student)
    if team is None or len(team.members) < 2:
        raise Refused(_("You can rate your teammates once you have handed in together."))
    if not team.is_open:
        raise TooLate(_("The time to rate your teammates has ended."))
    if ratings.keys() != set(team.authors):
        raise Conflict(_("Rate everyone who is in your team now, yourself included, and nobody else."))
    if not set(ratings.values()) <= set(Contribution.values):
        raise Refused(_("A rating is a whole number from 0 to 5."))
    written = {} if note is None else {"note": checked_text(note, MAX_NOTE_LENGTH).strip()}
    assessment, _is_new = TeamAssessment.objects.update_or_create(
        submission=team.work, rater=student, defaults=written | {"saved_at": timezone.now()}
    )
    rows = (TeammateRating(assessment=assessment, member_id=pk, value=value) for pk, value in ratings.items())
    upsert(TeammateRating, rows, ["assessment", "member"], update=["value"])
