"""From one team's ratings to its members' factors, and to what staff should look at."""

from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from itertools import combinations

from django.db import models
from django.utils.translation import gettext_lazy as _

from peerassess.assignments.marks import to_hundredths
from peerassess.grades.models import TeammateRating

Ratings = Mapping[int, Mapping[int, int]]  # By the id of the rater, and then of whom they rated.

EQUAL_SHARE = Fraction(1)
FAIR_RATING = TeammateRating.Contribution.FAIR.value
FREE_RIDER_SHARE = Fraction(3, 5)  # "Much less" among fair shares lies below it, and "a little less" above.
CLEARLY_MORE = 2  # In steps of the scale, as from "a fair share" to "much more".


class TeammateFlag(models.TextChoices):
    FREE_RIDER = "free-rider", _("Possible free rider")
    INFLATED = "inflated", _("Inflated self-rating")


def webpa_factors(team: Collection[int], ratings: Ratings, cap: int) -> dict[int, Decimal]:
    """Each member's factor, as in WebPA, kept within `cap` percent of 1.

    Every rating is divided by its rater's mean, so a generous rater weighs as much as a harsh one, and 1 is
    an equal share. A member's factor is the mean of the shares that they got, their own included. It is
    taken over those who did rate, so a missing rating pulls nobody down. Without any, it is 1.

    Who rated before a member joined gives them an equal share, or the newcomer would decide alone.

    >>> webpa_factors([1, 2], {1: {1: 4, 2: 2}, 2: {1: 3, 2: 3}}, cap=20)
    {1: Decimal('1.17'), 2: Decimal('0.83')}
    """
    shares, limit = _shares(team, ratings), Fraction(cap, 100)

    def factor(member: int) -> Decimal:
        received = [given.get(member, EQUAL_SHARE) for given in shares.values()]
        capped = min(max(_mean(received or [EQUAL_SHARE]), EQUAL_SHARE - limit), EQUAL_SHARE + limit)
        return to_hundredths(Decimal(capped.numerator) / capped.denominator)

    return {member: factor(member) for member in team}


def flags_by_member(team: Collection[int], ratings: Ratings) -> dict[int, list[TeammateFlag]]:
    shares = _shares(team, ratings)
    return {member: _flags(member, team, ratings, shares) for member in team}


def _flags(
    member: int, team: Collection[int], ratings: Ratings, all_shares: Mapping[int, Mapping[int, Fraction]]
) -> list[TeammateFlag]:
    shares = {rater: given[member] for rater, given in all_shares.items() if member in given}
    by_others = {rater: share for rater, share in shares.items() if rater != member}
    holds = {
        TeammateFlag.FREE_RIDER: _mean(by_others.values() or [EQUAL_SHARE]) < FREE_RIDER_SHARE,
        TeammateFlag.INFLATED: member in shares and _is_inflated(member, team, ratings, by_others),
    }
    return [flag for flag, is_so in holds.items() if is_so]


def is_split(team: Collection[int], ratings: Ratings) -> bool:
    """Two members each say that they did clearly more than the other. Such ratings can cancel out."""

    def claims_more(one: int, other: int) -> bool:
        given = ratings.get(one, {})
        return one in given and other in given and given[one] - given[other] >= CLEARLY_MORE

    return any(claims_more(one, other) and claims_more(other, one) for one, other in combinations(team, 2))


def _is_inflated(member: int, team: Collection[int], ratings: Ratings, raters: Collection[int]) -> bool:
    """They rate themselves clearly higher than these `raters` do or, without any, than a fair share.

    It must hold for the rating itself, or a boaster would get their teammates flagged, and for its lead over
    the rest of the team, or whoever is generous to all would be.
    """

    def lead(given: Mapping[int, int]) -> Fraction:
        return given[member] - _mean(Fraction(given[pk]) for pk in team if pk != member and pk in given)

    own, others = ratings[member], [ratings[pk] for pk in raters] or [dict.fromkeys(team, FAIR_RATING)]
    above = own[member] - _mean(Fraction(given[member]) for given in others)
    return above >= CLEARLY_MORE and lead(own) - _mean(map(lead, others)) >= CLEARLY_MORE


def _shares(team: Collection[int], ratings: Ratings) -> dict[int, dict[int, Fraction]]:
    """Ratings by or of anyone who is not in the team are left out."""
    shares = {}
    for rater in team:
        given = {member: value for member, value in ratings.get(rater, {}).items() if member in team}
        if len(given) > 1:  # One rating compares nobody.
            total = sum(given.values())
            # Nothing but zeros says, like any equal ratings, that all did the same.
            shares[rater] = {
                member: Fraction(value * len(given), total) if total else EQUAL_SHARE
                for member, value in given.items()
            }
    return shares


def _mean(values: Iterable[Fraction]) -> Fraction:
    """`statistics.mean` is several times slower, which a class of thousands notices."""
    listed = list(values)
    return sum(listed, Fraction()) / len(listed)
