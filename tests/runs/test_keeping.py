"""Which runs a schedule starts, and which of them are still there later."""

from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone

from peerassess.accounts.tasks import delete_expired_sign_ins
from peerassess.assignments.models import Assignment
from peerassess.groups.regrouping import catch_up
from peerassess.reviews.models import Review, Score, StaffScore
from peerassess.runs import schedules
from peerassess.runs.control import cancel_run, start_run
from peerassess.runs.execution import execute
from peerassess.runs.models import AnswerResult, Run
from peerassess.submissions.models import Answer
from peerassess.workflows.pruning import prune_runs
from tests.grades.classes import release
from tests.runs.classes import make_class, score_by_staff

HOUR, DAY = timedelta(hours=1), timedelta(days=1)


@pytest.fixture
def assignment(course, sent):
    return make_class(course, phase="released", encoder="lexical", use_text=False, questions=2)


@pytest.fixture
def next_hour(time_machine):
    """Lets an hour pass, and returns the runs that schedules started, finished."""
    time_machine.move_to(timezone.now())

    def passed():
        time_machine.shift(HOUR)
        schedules.start_due_runs()
        return [execute(run) for run in Run.objects.active()]

    return passed


def hourly(assignment, kind="grading"):
    return schedules.add_schedule(assignment, kind, timezone.now() + HOUR, every=HOUR)


def change_a_score():
    score = Score.objects.earliest("pk")
    score.value = (score.value + 1) % 10
    score.save()


CHANGES = {
    "peer score": change_a_score,
    "staff score": lambda: StaffScore.objects.update(value=9),
    "excluded review": lambda: Review.objects.filter(pk=Review.objects.earliest("pk").pk).update(
        excluded_at=timezone.now()
    ),
    "text": lambda: Answer.objects.filter(pk=Answer.objects.latest("pk").pk).update(text="Another answer."),
    "reference": lambda: Assignment.objects.get().questions.update(reference="It never overestimates."),
    "method": lambda: Assignment.objects.update(method="mean"),
    "version": lambda: Run.objects.update(version="0.0.1"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_schedule_skips_until_something_changes(assignment, instructor, next_hour, change):
    score_by_staff(instructor, assignment, [5])
    schedule = hourly(assignment)
    assert [len(next_hour()) for _ in range(3)] == [1, 0, 0]
    schedule.refresh_from_db()
    assert schedule.skipped_because == "Nothing had changed since the last calculation."

    CHANGES[change]()
    assert [len(next_hour()) for _ in range(2)] == [1, 0]


def test_a_schedule_leaves_groups_alone_that_staff_asked_for(assignment, next_hour):
    execute(start_run(assignment, "clustering", groups=2))
    hourly(assignment, "clustering")
    assert next_hour() == []


def test_only_runs_in_use_or_behind_a_release_last(assignment, instructor, next_hour, time_machine):
    def scheduled():
        change_a_score()
        return next_hour()[0]

    hourly(assignment)
    first, released = scheduled(), scheduled()
    release(instructor, assignment)
    by_hand = execute(start_run(assignment, "grading", by=instructor))
    cancel_run(cancelled := start_run(assignment, "grading"))
    replaced, current = scheduled(), scheduled()
    in_workspace = execute(start_run(assignment, "clustering"))
    catch_up(assignment.questions.first())
    grouping = execute(start_run(assignment, "clustering"))
    lasting = {released, current, in_workspace, grouping}

    prune_runs()
    assert set(Run.objects.all()) == lasting | {by_hand, cancelled, first, replaced}
    time_machine.shift(2 * DAY)
    prune_runs()
    assert set(Run.objects.all()) == lasting | {by_hand, cancelled}
    time_machine.shift(400 * DAY)
    prune_runs()
    assert set(Run.objects.all()) == lasting
    assert set(AnswerResult.objects.values_list("run", flat=True)) == {released.pk, current.pk}


def test_expired_sign_ins_are_deleted(client_of, student, instructor, time_machine):
    client_of(student)
    time_machine.move_to(timezone.now() + 400 * DAY)
    signed_in = client_of(instructor)
    delete_expired_sign_ins()
    assert Session.objects.get().pk == signed_in.session.session_key
