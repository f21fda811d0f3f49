from datetime import timedelta

import pytest
from django.utils import timezone

from peerassess.assignments.deadlines import class_deadlines, deadlines_by_member, deadlines_for, phase_of
from peerassess.courses.models import Team
from peerassess.workflows.timing import extend_by_days
from tests.factories import AGE_IN_PHASE, make_assignment, make_member


@pytest.mark.parametrize("phase", AGE_IN_PHASE)
def test_phase_follows_from_dates(course, phase):
    assert phase_of(make_assignment(course, phase)) == phase


def test_published_assignment_waits_for_its_opening(course):
    assert phase_of(make_assignment(course, opens_at=timezone.now() + timedelta(hours=1))) == "draft"


def test_staff_graded_assignment_has_no_reviewing(course):
    assert phase_of(make_assignment(course, "reviewing", mode="staff")) == "grading"


def test_grace_period_delays_reviewing(course):
    assert phase_of(make_assignment(course, "reviewing", grace_minutes=2 * 24 * 60)) == "submitting"


def test_extension_outlasts_the_release(course, instructor, student):
    assignment = make_assignment(course, "released")
    extend_by_days(instructor, assignment, student, hand_in_days=10, review_days=10)
    assert phase_of(assignment, deadlines_for(assignment, student)) == "submitting"
    assert phase_of(assignment) == "released"


@pytest.mark.parametrize(("minutes", "days"), [(-5, 0), (15, 0), (16, 1), (24 * 60, 1), (24 * 60 + 1, 2)])
def test_late_days_count_from_the_deadline_once_grace_is_over(course, minutes, days):
    assignment = make_assignment(course, grace_minutes=15)
    assert class_deadlines(assignment).days_late(assignment.submit_by + timedelta(minutes=minutes)) == days


@pytest.mark.parametrize(("in_teams", "expected"), [(False, [3, 1, 0]), (True, [3, 3, 0])])
def test_a_team_shares_a_members_extension_only_when_it_hands_in_together(
    course, instructor, in_teams, expected
):
    team = Team.objects.create(course=course, name="Red")
    members = [make_member(course, team=team), make_member(course, team=team), make_member(course)]
    assignment = make_assignment(course, in_teams=in_teams)
    extend_by_days(instructor, assignment, team, hand_in_days=1)
    extend_by_days(instructor, assignment, members[0], hand_in_days=3)

    in_bulk = deadlines_by_member(assignment, members)
    assert in_bulk == {member.pk: deadlines_for(assignment, member) for member in members}
    extra = [(each.submit_by - assignment.submit_by) / timedelta(days=1) for each in in_bulk.values()]
    assert [round(days) for days in extra] == expected
