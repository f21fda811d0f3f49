from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from peerassess.refusals import Refused
from peerassess.runs import schedules
from peerassess.runs.control import start_run
from peerassess.runs.models import Run, Schedule
from tests.factories import make_assignment, make_course
from tests.runs.classes import make_class

SECOND, HOUR, DAY = timedelta(seconds=1), timedelta(hours=1), timedelta(days=1)


@pytest.fixture
def sweep_at(time_machine, sent):
    """Sweeps at a moment and returns the kinds of the runs that it started, which then count as finished."""

    def sweep(moment):
        time_machine.move_to(moment.astimezone(UTC), tick=False)
        sent.clear()
        schedules.start_due_runs()
        Run.objects.active().update(state=Run.State.FINISHED, snapshot_at=moment)
        return sorted(Run.objects.filter(pk__in=sent).values_list("kind", flat=True))

    return sweep


@pytest.fixture
def released(course):
    """Its deadlines start nothing, so that a test sees only the schedule that it adds."""
    return make_class(course, phase="released")


def test_by_default_clustering_follows_hand_in_and_grading_follows_reviewing(course, sweep_at):
    assignment = make_class(course, phase="submitting", grace_minutes=60)
    closes_at = assignment.submit_by + HOUR
    assert schedules.upcoming_run(assignment, "clustering") == closes_at
    assert schedules.upcoming_run(assignment, "grading") == assignment.review_by

    assert sweep_at(closes_at - SECOND) == []
    assert sweep_at(closes_at) == ["clustering"]
    assert sweep_at(assignment.review_by - SECOND) == []
    assert sweep_at(assignment.review_by) == ["grading"]
    assert sweep_at(assignment.review_by + DAY) == []
    assert schedules.upcoming_run(assignment, "grading") is None


def test_a_moved_deadline_takes_its_run_along(assignment, sweep_at):
    assert schedules.is_run_due(assignment)
    assert sweep_at(timezone.now()) == ["clustering", "grading"]
    assert not schedules.is_run_due(assignment)

    assignment.review_by = timezone.now() + DAY
    assignment.save()
    assert sweep_at(assignment.review_by - SECOND) == []
    assert sweep_at(assignment.review_by) == ["grading"]


def test_no_run_starts_where_there_is_nothing_to_do(course, sweep_at):
    make_assignment(course, "grading")  # Nobody handed in.
    make_class(course, published_at=None)
    make_class(course, phase="released")
    make_class(make_course(archived_at=timezone.now()))
    staff_graded = make_class(course, mode="staff")

    assert sweep_at(timezone.now()) == ["clustering"]
    assert Run.objects.get().assignment == staff_graded


def test_a_run_by_hand_since_the_deadline_stands_in_for_the_scheduled_one(assignment, sweep_at):
    start_run(assignment, "grading")
    assert sweep_at(timezone.now()) == ["clustering"]


def test_a_schedule_at_a_time_fires_once(released, sweep_at):
    at = timezone.now() + HOUR
    schedule = schedules.add_schedule(released, "grading", at)
    assert [sweep_at(moment) for moment in (at - SECOND, at, at + DAY)] == [[], ["grading"], []]
    schedule.refresh_from_db()
    assert schedules.next_moment(schedule) is None


def test_repetitions_end_and_those_missed_become_one_run(released, sweep_at):
    at = timezone.now() + HOUR
    schedules.add_schedule(released, "clustering", at, every=HOUR, until=at + 10 * HOUR)
    started = {hours: len(sweep_at(at + hours * HOUR)) for hours in (0, 0.9, 1, 5.5, 5.9, 6, 10, 11, 99)}
    assert started == {0: 1, 0.9: 0, 1: 1, 5.5: 1, 5.9: 0, 6: 1, 10: 1, 11: 0, 99: 0}


def test_a_daily_run_keeps_its_hour_across_a_clock_change(course, sweep_at):
    sweep_at(datetime(2031, 3, 28, tzinfo=UTC))
    assignment = make_class(course, phase="released")
    saturday = datetime(2031, 3, 29, 7, tzinfo=course.zone)
    schedules.add_schedule(assignment, "grading", saturday, every=DAY)
    assert sweep_at(saturday) == ["grading"]
    assert schedules.upcoming_run(assignment, "grading") == saturday.astimezone(UTC) + 23 * HOUR


def test_a_paused_schedule_catches_up_when_resumed(released, sweep_at):
    at = timezone.now() + HOUR
    schedule = schedules.add_schedule(released, "grading", at)
    schedules.set_paused(schedule, True)
    assert schedules.upcoming_run(released, "grading") is None
    assert sweep_at(at + HOUR) == []
    schedules.set_paused(schedule, False)
    assert sweep_at(at + 2 * HOUR) == ["grading"]


def test_a_paused_default_stays_paused_and_cannot_be_deleted(course, sweep_at):
    assignment = make_class(course, phase="submitting")
    sweep_at(timezone.now())
    default = assignment.schedules.get(kind="grading")
    schedules.set_paused(default, True)
    with pytest.raises(Refused, match="paused, but not deleted"):
        schedules.delete_schedule(default)
    assert sweep_at(assignment.review_by) == ["clustering"]


@pytest.mark.parametrize(
    ("kind", "ahead", "every", "lasting", "cause"),
    [
        ("baking", HOUR, None, None, "grading or for clustering"),
        ("grading", HOUR, None, None, "no reviews"),
        ("clustering", -HOUR, None, None, "has passed"),
        ("clustering", 3000 * DAY, None, None, "five years"),
        ("clustering", HOUR, SECOND, None, "five minutes"),
        ("clustering", HOUR, None, DAY, "Only a schedule that repeats"),
        ("clustering", DAY, HOUR, -HOUR, "after its start"),
    ],
)
def test_a_senseless_schedule_is_refused(course, kind, ahead, every, lasting, cause):
    assignment, at = make_assignment(course, mode="staff"), timezone.now() + ahead
    with pytest.raises(Refused, match=cause):
        schedules.add_schedule(assignment, kind, at, every=every, until=lasting and at + lasting)
    assert not Schedule.objects.exists()
