"""The arithmetic of factors and flags. Each row of ratings is one rater's, and None a rater who gave none."""

from decimal import Decimal
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from peerassess.grades.teammates.factors import flags_by_member, is_split, webpa_factors

ROUNDING = Decimal("0.005")
NO_CAP = 1000


def ratings_of(rows):
    return {rater: dict(enumerate(row)) for rater, row in enumerate(rows) if row}


def factors(rows, cap=NO_CAP):
    return list(webpa_factors(range(len(rows)), ratings_of(rows), cap).values())


def flags(rows):
    team = range(len(rows))
    found = {(member, flag) for member in team for flag in flags_by_member(team, ratings_of(rows))[member]}
    return found | ({"split"} if is_split(team, ratings_of(rows)) else set())


@st.composite
def teams(draw):
    size = draw(st.integers(2, 7))
    row = st.lists(st.integers(0, 5), min_size=size, max_size=size)
    return draw(st.lists(st.none() | row, min_size=size, max_size=size))


@pytest.mark.parametrize(
    ("rows", "cap", "expected"),
    [
        # The first gets 4/10 + 3/9 + 5/10 of three raters' ratings.
        ([[4, 3, 3], [3, 3, 3], [5, 4, 1]], 100, "1.23 1.03 0.73"),
        ([[4, 3, 3], [3, 3, 3], [5, 4, 1]], 20, "1.20 1.03 0.80"),
        ([[4, 3, 3], [3, 3, 3], [5, 4, 1]], 0, "1.00 1.00 1.00"),
        # Two of three rated, so (4/10 + 5/10) is multiplied by 3/2.
        ([[4, 3, 3], None, [5, 4, 1]], 100, "1.35 1.05 0.60"),
        ([[5, 5, 5], [1, 1, 1], [0, 0, 0]], 100, "1.00 1.00 1.00"),
        ([None, None], 100, "1.00 1.00"),
        ([[3, 0], None], 100, "2.00 0.00"),
        # The third joined after the others had rated, and is one voice of three.
        ([[3, 3], [3, 3], [2, 2, 5]], 100, "0.89 0.89 1.22"),
    ],
)
def test_factors_worked_by_hand(rows, cap, expected):
    assert factors(rows, cap) == [Decimal(each) for each in expected.split()]


@given(teams())
def test_they_are_webpa_scores(rows):
    """Each rater shares out 1, and the sums are scaled up by members over raters."""
    given = [row if any(row) else [1] * len(rows) for row in rows if row] or [[1] * len(rows)]
    scores = [sum(row[member] / sum(row) for row in given) for member in range(len(rows))]
    expected = [score * len(rows) / len(given) for score in scores]
    assert [float(each) for each in factors(rows)] == pytest.approx(expected, abs=0.00501)


@given(teams(), st.integers(0, 100))
def test_the_cap_holds_and_moves_nobody_within_it(rows, cap):
    limit = Decimal(cap) / 100
    assert factors(rows, cap) == [min(max(each, 1 - limit), 1 + limit) for each in factors(rows)]


@given(teams(), st.integers(0, 6))
def test_missing_ratings_take_nothing_from_the_team(rows, early):
    """Nor do those that were given before the last member joined."""
    rows = [row[:-1] if row and rater < early else row for rater, row in enumerate(rows)]
    assert abs(mean(factors(rows)) - 1) <= ROUNDING


@given(teams())
def test_where_raters_agree_it_does_not_matter_who_is_silent(rows):
    opinion = next(filter(None, rows), None)
    assert factors([row and opinion for row in rows]) == factors([opinion] * len(rows))


@given(teams(), st.data())
def test_a_higher_rating_never_lowers_its_receiver(rows, data):
    member = data.draw(st.integers(0, len(rows) - 1))
    raised = [row and [5 if place == member else each for place, each in enumerate(row)] for row in rows]
    assert factors(raised)[member] >= factors(rows)[member]


def test_a_generous_rater_weighs_as_much_as_a_harsh_one():
    assert factors([[4, 2], [1, 2]]) == [1, 1]


@pytest.mark.parametrize("size", range(2, 9))
def test_flags_mean_the_same_in_a_team_of_any_size(size):
    def of_first(own, by_others):
        return flags([[rating] + [3] * (size - 1) for rating in [own] + [by_others] * (size - 1)])

    assert of_first(3, 3) == of_first(4, 3) == of_first(2, 2) == of_first(5, 5) == set()
    assert of_first(1, 1) == {(0, "free-rider")}
    assert of_first(5, 3) == {(0, "inflated")}
    assert of_first(3, 1) == {(0, "free-rider"), (0, "inflated")}


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([None, None, None], set()),
        ([[0, 3, 3], None, None], set()),  # Modesty is no accusation.
        ([[5, 3, 3], None, None], {(0, "inflated")}),
        ([[5, 5, 5], [2, 2, 2], [3, 3, 3]], set()),
        ([[3, 3, 0], [3, 3, 0], None], {(2, "free-rider")}),
        ([[4, 3], [3, 4]], set()),
        ([[3, 3, 0], None, [3, 3, 5]], {(2, "free-rider"), (2, "inflated"), "split"}),
    ],
)
def test_flags(rows, expected):
    assert flags(rows) == expected


def test_two_camps_cancel_out_and_are_flagged():
    rows = [[4, 4, 2, 2], [4, 4, 2, 2], [2, 2, 4, 4], [2, 2, 4, 4]]
    assert factors(rows) == [1, 1, 1, 1]
    assert "split" in flags(rows)
