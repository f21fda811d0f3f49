"""Teams as staff read them: every rating, note and flag, with names."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal

from peerassess.courses.models import Membership
from peerassess.grades.models import TeamAssessment
from peerassess.grades.teammates.decisions import fingerprint_of
from peerassess.grades.teammates.factors import TeammateFlag
from peerassess.grades.teammates.teams import RatedTeam


@dataclass(frozen=True)
class RatingByTeammate:
    rater: Membership
    value: int | None


@dataclass(frozen=True)
class TeammateReport:
    member: Membership
    is_excused: bool
    has_dropped: bool  # After their grade was released.
    has_rated: bool
    received: list[RatingByTeammate]  # From each of the team, in its order.
    computed: Decimal | None
    factor: Decimal | None
    is_changed: bool  # By an instructor,
    reason: str  # for this reason.
    flags: list[TeammateFlag]


@dataclass(frozen=True)
class TeamNote:
    writer: Membership
    text: str
    has_left: bool


@dataclass(frozen=True)
class TeamReport:
    team: RatedTeam
    members: list[TeammateReport]
    notes: list[TeamNote]

    @property
    def fingerprint(self) -> str:
        return fingerprint_of([self.team])


def team_reports(teams: list[RatedTeam]) -> list[TeamReport]:
    """For one page of teams."""
    people = Membership.objects.in_bulk([pk for team in teams for pk in team.members])
    notes: dict[int, list[TeamAssessment]] = defaultdict(list)
    written = TeamAssessment.objects.filter(submission__in=[team.work for team in teams]).exclude(note="")
    for each in written.select_related("rater").order_by("rater__name", "pk"):
        notes[each.submission_id].append(each)

    def teammate(team: RatedTeam, pk: int) -> TeammateReport:
        return TeammateReport(
            member=people[pk],
            is_excused=pk in team.excused,
            has_dropped=pk in team.dropped,
            has_rated=pk in team.ratings,
            received=[RatingByTeammate(people[by], team.ratings.get(by, {}).get(pk)) for by in team.members],
            computed=team.computed.get(pk),
            factor=team.factors.get(pk),
            is_changed=pk in team.changed,
            reason=team.changed[pk].reason if pk in team.changed else "",
            flags=team.flags.get(pk, []),
        )

    return [
        TeamReport(
            team,
            [teammate(team, pk) for pk in team.members],
            [
                TeamNote(each.rater, each.note, each.rater_id not in team.members)
                for each in notes[team.work.pk]
            ],
        )
        for team in teams
    ]
