"""Runs that start by themselves. What is due follows from the dates each time, so no moment can be missed."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from peerassess.assignments.deadlines import class_deadlines
from peerassess.assignments.models import Assignment
from peerassess.courses.access import refuse_if_archived
from peerassess.jobs.attempts import send_job
from peerassess.refusals import Refused
from peerassess.runs.control import run_settings_for, why_not_graded_by_peers, why_nothing_to_run
from peerassess.runs.models import Run, RunKind, Schedule
from peerassess.runs.reports import would_be_repeated

Trigger = Schedule.Trigger
SHORTEST_INTERVAL = timedelta(minutes=5)
DAY = timedelta(days=1)
HORIZON = 5 * 366 * DAY


def add_schedule(
    assignment: Assignment,
    kind: str,
    at: datetime,
    *,
    every: timedelta | None = None,
    until: datetime | None = None,
) -> Schedule:
    refuse_if_archived(assignment.course)
    if kind not in RunKind.values:
        raise Refused(_("A run is for grading or for clustering."))
    if kind == RunKind.GRADING and (reason := why_not_graded_by_peers(assignment)):
        raise Refused(reason)
    if at < timezone.now() - timedelta(minutes=1):
        raise Refused(_("That time has passed. Choose one in the future."))
    if max(at, until or at) > timezone.now() + HORIZON:
        raise Refused(_("A schedule can reach five years ahead at most."))
    if every is not None and every < SHORTEST_INTERVAL:
        raise Refused(_("A calculation can repeat every five minutes at most."))
    if until and (every is None or until <= at):
        raise Refused(_("Only a schedule that repeats has an end, and that must come after its start."))
    return assignment.schedules.create(kind=kind, trigger=Trigger.TIME, at=at, every=every, until=until)


def set_paused(schedule: Schedule, is_paused: bool) -> None:
    """On resuming, the latest moment that went by meanwhile is caught up on."""
    Schedule.objects.filter(pk=schedule.pk).update(is_paused=is_paused)


def delete_schedule(schedule: Schedule) -> None:
    if schedule.trigger != Trigger.TIME:
        raise Refused(_("A schedule that follows a deadline can be paused, but not deleted."))
    schedule.delete()


def next_moment(schedule: Schedule) -> datetime | None:
    """When it fires next, paused or not. A moment in the past means that it is due."""
    first = _first_moment(schedule)
    if not (first and schedule.every and schedule.fired_for):
        return None if first == schedule.fired_for else first
    moment = _repetition(schedule, schedule.fired_for, later=1)
    return None if schedule.until and moment > schedule.until else moment


def upcoming_run(assignment: Assignment, kind: str) -> datetime | None:
    """When the next run of this kind starts by itself. A moment in the past means that it is due."""
    stored = schedules_in_force().filter(assignment=assignment, is_paused=False)
    schedules = [*stored, *_missing_defaults(live_assignments().filter(pk=assignment.pk))]
    return min(filter(None, (next_moment(each) for each in schedules if each.kind == kind)), default=None)


def is_run_due(assignment: Assignment) -> bool:
    moments = (upcoming_run(assignment, kind) for kind in RunKind)
    return any(moment and moment <= timezone.now() for moment in moments)


def live_assignments() -> QuerySet[Assignment]:
    return Assignment.objects.filter(published_at__isnull=False, course__archived_at=None)


def schedules_in_force() -> QuerySet[Schedule]:
    """Once grades are out, the deadlines start nothing more."""
    schedules = Schedule.objects.filter(assignment__in=live_assignments()).select_related(
        "assignment__course"
    )
    return schedules.filter(
        Q(trigger=Trigger.TIME)
        | Q(
            ~Q(assignment__mode=Assignment.Mode.FEEDBACK),
            trigger=Trigger.HAND_IN,
            assignment__released_at=None,
        )
        | Q(trigger=Trigger.REVIEWING, assignment__released_at=None, assignment__mode=Assignment.Mode.PEERS)
    )


def start_due_runs() -> None:
    Schedule.objects.bulk_create(_missing_defaults(live_assignments()), ignore_conflicts=True)
    now = timezone.now()
    for schedule in schedules_in_force().filter(is_paused=False).exclude(every=None, fired_for=F("at")):
        moment = next_moment(schedule)
        if moment and moment <= now:
            # After an outage, one run stands for all the repetitions that were missed.
            moment = _repetition(schedule, now, later=0) if schedule.every else moment
            # Compared before the transaction, which on SQLite would hold up every writer meanwhile.
            current = Run.objects.current(schedule.assignment, RunKind(schedule.kind))
            _fire(schedule, moment, is_needless=bool(current and would_be_repeated(current)))


def _missing_defaults(live: QuerySet[Assignment]) -> Iterator[Schedule]:
    unreleased = live.filter(released_at=None)
    for kind, trigger, assignments in (
        (RunKind.CLUSTERING, Trigger.HAND_IN, unreleased.exclude(mode=Assignment.Mode.FEEDBACK)),
        (RunKind.GRADING, Trigger.REVIEWING, unreleased.filter(mode=Assignment.Mode.PEERS)),
    ):
        existing = Schedule.objects.filter(assignment=OuterRef("pk"), trigger=trigger)
        for assignment in assignments.filter(~Exists(existing)):
            yield Schedule(assignment=assignment, kind=kind, trigger=trigger)


@transaction.atomic
def _fire(schedule: Schedule, moment: datetime, *, is_needless: bool) -> None:
    assignment, kind = schedule.assignment, schedule.kind
    reason = _why_skip(assignment, kind, moment)
    if is_needless and not reason:
        reason = _("Nothing had changed since the last calculation.")
    unfired = Schedule.objects.filter(pk=schedule.pk, fired_for=schedule.fired_for)
    if not unfired.update(fired_for=moment, skipped_because=reason) or reason:
        return
    key = f"{schedule.pk}@{moment.astimezone(UTC).isoformat()}"
    run, is_new = assignment.runs.get_or_create(key=key, defaults=run_settings_for(assignment, kind))
    if is_new:
        send_job("run", run.pk)


def _why_skip(assignment: Assignment, kind: str, moment: datetime) -> str:
    fresh = Q(state__in=[Run.State.RUNNING, Run.State.FINISHED], queued_at__gte=moment)
    if assignment.runs.filter(fresh | Q(state=Run.State.QUEUED), kind=kind).exists():
        return _("Another calculation had already started with the same data.")
    return why_nothing_to_run(assignment, kind) or ""


def _first_moment(schedule: Schedule) -> datetime | None:
    if schedule.trigger == Trigger.TIME:
        return schedule.at
    deadlines = class_deadlines(schedule.assignment)
    return deadlines.closes_at if schedule.trigger == Trigger.HAND_IN else deadlines.review_by


def _repetition(schedule: Schedule, moment: datetime, *, later: int) -> datetime:
    """The last repetition up to the moment, or one so many later. Whole days keep to the course's clock."""
    assert schedule.at
    assert schedule.every
    zone = UTC if schedule.every % DAY else schedule.assignment.course.zone
    first, last = schedule.at.astimezone(zone), min(moment, schedule.until or moment).astimezone(zone)
    return (first + ((last - first) // schedule.every + later) * schedule.every).astimezone(UTC)
