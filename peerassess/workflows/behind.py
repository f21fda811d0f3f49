"""Who has yet to do something, and still can. Staff's lists and their reminders both come from here."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from django.db import models
from django.db.models import Count, QuerySet
from django.utils.translation import gettext_lazy as _

from peerassess import clock
from peerassess.assignments.deadlines import Phase, deadlines_by_member
from peerassess.assignments.models import Assignment
from peerassess.assignments.timeline import Timeline, class_timeline
from peerassess.batches import in_batches
from peerassess.courses.joining import unclaimed
from peerassess.courses.models import Course, Membership
from peerassess.grades.ratings import yet_to_rate
from peerassess.grades.teammates.teams import rated_teams
from peerassess.reviews.allocation import eligibility
from peerassess.reviews.allocation.quota import progress_by_member
from peerassess.reviews.models import PracticeReview
from peerassess.reviews.practice import examples_of
from peerassess.submissions.roster import roster_with_work

Timelines = dict[Membership, Timeline]
DueDates = dict[Membership, datetime | None]


class OwedTask(models.TextChoices):
    HAND_IN = "hand-in", _("Not handed in")
    DRAFT = "draft", _("A draft that is not handed in")
    PRACTICE = "practice", _("Practice to do")
    REVIEWS = "reviews", _("Reviews to write")
    RATE_REVIEWS = "rate-reviews", _("Comments to rate")
    RATE_TEAMMATES = "rate-teammates", _("Teammates to rate")
    JOIN = "join", _("Not joined")


@dataclass(frozen=True)
class Behind:
    task: OwedTask
    assignment: Assignment | None  # Joining is about the whole course.
    due: DueDates  # The students by name, each with their own deadline.

    def only(self, member_ids: Collection[int]) -> "Behind":
        return replace(self, due={each: due for each, due in self.due.items() if each.pk in member_ids})


class _WorkTimes(NamedTuple):
    final_at: datetime
    frozen_at: datetime | None


def behind_in(assignment: Assignment, task: OwedTask, among: QuerySet[Membership] | None = None) -> Behind:
    """Whoever is excused owes nothing."""
    roster = assignment.course.members.students() if among is None else among
    students = roster.exclude(pk__in=assignment.excusals.values("member")).select_related("user")
    timelines = timelines_of(assignment, list(students.order_by("name", "pk")))
    return Behind(task, assignment, FINDERS[task](assignment, timelines))


def open_tasks(
    assignments: Iterable[Assignment], tasks: Collection[OwedTask]
) -> list[tuple[Assignment, OwedTask]]:
    """Which of these hand-ins and reviews the class can do now. `behind_in` says who still has to."""
    found = []
    for assignment in assignments:
        timeline = class_timeline(assignment)
        is_open = {
            OwedTask.HAND_IN: timeline.can_hand_in,
            OwedTask.REVIEWS: timeline.phase == Phase.REVIEWING,
        }
        found += [(assignment, task) for task in tasks if is_open[task]]
    return found


def owed_now(assignment: Assignment, member_ids: Collection[int]) -> list[tuple[Assignment, OwedTask]]:
    """Whether any of these students has yet to hand in or to review, and still can."""
    students = assignment.course.members.students()
    return [
        (assignment, task)
        for task in (OwedTask.HAND_IN, OwedTask.REVIEWS)
        if any(behind_in(assignment, task, students.filter(pk__in=ids)).due for ids in in_batches(member_ids))
    ]


def not_joined(course: Course, among: QuerySet[Membership] | None = None) -> Behind:
    students = unclaimed(course.members.students() if among is None else among)
    return Behind(OwedTask.JOIN, None, dict.fromkeys(students.order_by("name", "pk")))


def timelines_of(assignment: Assignment, students: list[Membership]) -> Timelines:
    deadlines, now = deadlines_by_member(assignment, students), clock.now()
    own = assignment.authorships.filter(eligibility.among("member", deadlines))
    rows = own.values_list("member", "submission__final_at", "submission__frozen_at")
    work = {pk: [_WorkTimes(final_at, frozen_at)] for pk, final_at, frozen_at in rows}
    teams = assignment.submissions.not_withdrawn().exclude(team=None)
    of_team: dict[int | None, list[_WorkTimes]] = {
        pk: [_WorkTimes(final_at, frozen_at)]
        for pk, final_at, frozen_at in teams.values_list("team", "final_at", "frozen_at")
    }
    return {
        each: Timeline(
            assignment, deadlines[each.pk], now, work.get(each.pk) or of_team.get(each.team_id, [])
        )
        for each in students
    }


def _hand_in(assignment: Assignment, timelines: Timelines) -> DueDates:
    return {each: line.hand_in_by for each, line in timelines.items() if line.can_hand_in and not line.work}


def _draft(assignment: Assignment, timelines: Timelines) -> DueDates:
    writers = set(roster_with_work(assignment).filter(has_draft=True).values_list("pk", flat=True))  # type: ignore[misc]
    return {
        each: line.hand_in_by for each, line in timelines.items() if line.can_hand_in and each.pk in writers
    }


def _reviews(assignment: Assignment, timelines: Timelines) -> DueDates:
    able = [each for each, line in timelines.items() if line.review_barrier is None]
    progress = progress_by_member(assignment, able)
    owing = (each for each in able if progress[each.pk].left and not progress[each.pk].waits_until)
    return {each: timelines[each].reviews_close_at for each in owing}


def _practice(assignment: Assignment, timelines: Timelines) -> DueDates:
    """Practice prepares for reviewing, so it is moot for those who have written their reviews."""
    examples = examples_of(assignment).count()
    tries = PracticeReview.objects.filter(example__question__assignment=assignment).values_list("member")
    tried = dict(tries.annotate(Count("pk")))
    return _reviews(
        assignment, {each: line for each, line in timelines.items() if tried.get(each.pk, 0) < examples}
    )


def _rate_reviews(assignment: Assignment, timelines: Timelines) -> DueDates:
    unrated = yet_to_rate([assignment])
    return {
        each: line.ratings_close_at
        for each, line in timelines.items()
        if (assignment.pk, each.pk) in unrated and line.is_rating_period
    }


def _rate_teammates(assignment: Assignment, timelines: Timelines) -> DueDates:
    due = {
        pk: team.closes_at for team in rated_teams([assignment]) if team.is_open for pk in team.yet_to_rate
    }
    return {each: due[each.pk] for each in timelines if each.pk in due}


FINDERS: dict[OwedTask, Callable[[Assignment, Timelines], DueDates]] = {
    OwedTask.HAND_IN: _hand_in,
    OwedTask.DRAFT: _draft,
    OwedTask.PRACTICE: _practice,
    OwedTask.REVIEWS: _reviews,
    OwedTask.RATE_REVIEWS: _rate_reviews,
    OwedTask.RATE_TEAMMATES: _rate_teammates,
}
