"""From one team's ratings to its members' factors, and to what staff should look at."""

from collections.abc import Collection, Mapping
from decimal import Decimal
from fractions import Fraction
from itertools import combinations
from statistics import mean

from django.db import models
from django.utils.translation import gettext_lazy as _

from peerassess.assignments.marks import to_hundredths

Ratings = Mapping[int, Mapping[int, int]]  # By the id of the rater, and then of whom they rated.

EQUAL_SHARE = Fraction(1)
FREE_RIDER_SHARE = Fraction(3, 5)  # "Much less" among fair shares lies below it, and "a little less" above.
INFLATED_BY = Fraction(1, 3)  # "Much more" among fair shares lies above it, and "a little more" below.
SPLIT_STEPS = 2


class TeammateFlag(models.TextChoices):
    FREE_RIDER = "free-rider", _("Possible free rider")
    INFLATED = "inflated", _("Inflated self-rating")


def webpa_factors(team: Collection[int], ratings: Ratings, cap: int) -> dict[int, Decimal]:
    """Each member's factor, as in WebPA, kept within `cap` percent of 1.

    Every rating is divided by its rater's mean, so a generous rater weighs as much as a harsh one, and 1 is
    an equal share. A member's factor is the mean of the shares that they got, their own included. It is
    taken over those who did rate them, so a missing rating pulls nobody down. Without any, it is 1.

    >>> webpa_factors([1, 2], {1: {1: 4, 2: 2}, 2: {1: 3, 2: 3}}, cap=20)
    {1: Decimal('1.17'), 2: Decimal('0.83')}
    """
    shares, limit = _shares(team, ratings), Fraction(cap, 100)

    def factor(member: int) -> Decimal:
        received = [given[member] for given in shares.values() if member in given]
        capped = min(max(mean(received or [EQUAL_SHARE]), EQUAL_SHARE - limit), EQUAL_SHARE + limit)
        return to_hundredths(Decimal(capped.numerator) / capped.denominator)

    return {member: factor(member) for member in team}


def flags_of(member: int, team: Collection[int], ratings: Ratings) -> list[TeammateFlag]:
    """Where no teammate has rated them, their own rating is compared with an equal share."""
    received = {rater: given[member] for rater, given in _shares(team, ratings).items() if member in given}
    own = received.pop(member, None)
    by_others = mean(received.values()) if received else EQUAL_SHARE
    holds = {
        TeammateFlag.FREE_RIDER: by_others < FREE_RIDER_SHARE,
        TeammateFlag.INFLATED: own is not None and own - by_others >= INFLATED_BY,
    }
    return [flag for flag, is_so in holds.items() if is_so]


def is_split(team: Collection[int], ratings: Ratings) -> bool:
    """Two members each say that they did clearly more than the other. Such ratings can cancel out."""

    def claims_more(one: int, other: int) -> bool:
        given = ratings.get(one, {})
        return one in given and other in given and given[one] - given[other] >= SPLIT_STEPS

    return any(claims_more(one, other) and claims_more(other, one) for one, other in combinations(team, 2))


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
