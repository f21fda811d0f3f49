"""What a student has to do, across their courses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from functools import reduce
from operator import or_

from django.db.models import Q

from peerassess import clock
from peerassess.assignments.deadlines import Calendar
from peerassess.assignments.models import Assignment, Excusal
from peerassess.assignments.teams import held_by
from peerassess.assignments.timeline import Timeline, is_ahead_of_class
from peerassess.courses.models import Membership
from peerassess.grades.models import ReleasedGrade
from peerassess.grades.ratings import yet_to_rate
from peerassess.grades.teammates.teams import rated_teams
from peerassess.reviews.allocation.ahead_of_class import has_work_to_review
from peerassess.reviews.allocation.leases import late_and_short, more_on_offer
from peerassess.reviews.allocation.quota import ReviewProgress, progress_table
from peerassess.submissions.drafts import unsent_drafts
from peerassess.submissions.models import Authorship, Submission
from peerassess.submissions.visibility import shown_to


class NextStep(StrEnum):
    WRITE = "write"
    WRITE_LATE = "write-late"
    HAND_IN_CHANGES = "hand-in-changes"
    REVIEW = "review"
    REVIEW_LATER = "review-later"
    REVIEW_MORE = "review-more"
    RATE = "rate"
    REVIEW_SOON = "review-soon"
    FEEDBACK = "feedback"
    RATE_TEAMMATES = "rate-teammates"
    PAUSED = "paused"
    HANDED_IN = "handed-in"
    MISSED = "missed"
    WAIT = "wait"
    GRADED = "graded"
    NO_GRADE = "no-grade"
    EXCUSED = "excused"


@dataclass(frozen=True)
class AgendaItem:
    assignment: Assignment
    step: NextStep
    due: datetime | None = None  # Only while there is something to do.
    timeline: Timeline | None = None
    has_draft: bool = False
    reviews: ReviewProgress | None = None


def agenda_of(memberships: Sequence[Membership]) -> tuple[list[AgendaItem], list[AgendaItem]]:
    """What is due, soonest first, and everything else, latest first."""
    enrolled = _assignments_of(memberships)
    authorships = Authorship.objects.filter(member__in=memberships).select_related("submission")
    submissions = {each.assignment_id: each.submission for each in authorships}
    drafted = set(held_by(unsent_drafts(), memberships).values_list("assignment", flat=True))
    calendar = Calendar.of(enrolled, only=memberships)
    grades = ReleasedGrade.objects.current().filter(member__in=memberships)
    released = {
        pk: NextStep.NO_GRADE if final is None else NextStep.GRADED
        for pk, final in grades.values_list("assignment", "final")
    }
    excused = set(Excusal.objects.filter(member__in=memberships).values_list("assignment", flat=True))

    def timeline_of(assignment: Assignment, member: Membership) -> Timeline:
        work = [submissions[assignment.pk]] if assignment.pk in submissions else []
        return Timeline(assignment, calendar.deadlines(assignment, member), clock.now(), work)

    timelines = {each: timeline_of(each, member) for each, member in enrolled.items()}
    reviewing = {each: member for each, member in enrolled.items() if not timelines[each].review_barrier}
    reviews = progress_table(reviewing, memberships, calendar.deadlines)
    asked = _asked_for_more(reviewing, reviews)
    rating = [each for each in enrolled if timelines[each].is_rating_period and not each.course.archived_at]
    unrated = yet_to_rate(rating, memberships)
    items = []
    for assignment, timeline in timelines.items():
        pk = assignment.pk
        if pk in excused:
            items.append(AgendaItem(assignment, NextStep.EXCUSED))
            continue
        submission = submissions.get(pk)
        item = _open_item(timeline, submission, pk in drafted, reviews.get((pk, enrolled[assignment].pk)))
        if item is None and assignment in asked:
            item = AgendaItem(assignment, NextStep.REVIEW_MORE, timeline.deadlines.review_by)
        if item is None and (pk, enrolled[assignment].pk) in unrated:
            item = AgendaItem(assignment, NextStep.RATE, timeline.ratings_close_at)
        is_early = item and item.step == NextStep.REVIEW and is_ahead_of_class(assignment)
        if item and is_early and not has_work_to_review(enrolled[assignment], assignment):
            item = replace(item, step=NextStep.REVIEW_SOON)
        step = released.get(pk, NextStep.WAIT if submission else NextStep.MISSED)
        if assignment.is_feedback_only:
            step = NextStep.FEEDBACK if submission else NextStep.MISSED
        items.append(item or AgendaItem(assignment, step, has_draft=pk in drafted))
    items += _teammates_to_rate(enrolled)
    due = sorted((item for item in items if item.due), key=lambda item: item.due or clock.now())
    return due, [item for item in reversed(items) if not item.due]


def _assignments_of(memberships: Sequence[Membership]) -> dict[Assignment, Membership]:
    """Those that they can open."""
    members = {member.course_id: member for member in memberships}
    assignments = Assignment.objects.filter(shown_to(memberships), course__in=members).defer("instructions")
    for assignment in assignments:
        assignment.course = members[assignment.course_id].course
    return {assignment: members[assignment.course_id] for assignment in assignments}


def _teammates_to_rate(enrolled: dict[Assignment, Membership]) -> list[AgendaItem]:
    """It runs beside reviewing, so an assignment may be listed twice."""
    current = {each: member for each, member in enrolled.items() if not each.course.archived_at}
    return [
        AgendaItem(team.assignment, NextStep.RATE_TEAMMATES, team.closes_at)
        for team in rated_teams(current, set(current.values()))
        if team.is_open and current[team.assignment].pk in team.yet_to_rate
    ]


def _asked_for_more(
    reviewing: dict[Assignment, Membership], reviews: dict[tuple[int, int], ReviewProgress]
) -> set[Assignment]:
    """Where they owe nothing, and could help late work that is short of reviews."""
    finished = [
        each
        for each, member in reviewing.items()
        if not (reviews[each.pk, member.pk].left or each.course.archived_at)
    ]
    short = Submission.objects.in_pool().filter(reduce(or_, map(late_and_short, finished), Q(pk__in=[])))
    in_need = set(short.values_list("assignment", flat=True))
    return {each for each in finished if each.pk in in_need and more_on_offer(reviewing[each], each)}


def _open_item(
    timeline: Timeline,
    submission: Submission | None,
    has_draft: bool,
    reviews: ReviewProgress | None,
) -> AgendaItem | None:
    assignment = timeline.assignment
    if assignment.course.archived_at:
        return None
    if not timeline.has_opened:
        return AgendaItem(assignment, NextStep.PAUSED, has_draft=has_draft)
    if timeline.can_hand_in:
        if submission and not has_draft:
            return AgendaItem(assignment, NextStep.HANDED_IN, None, timeline)
        writing = NextStep.WRITE_LATE if timeline.is_late else NextStep.WRITE
        step = NextStep.HAND_IN_CHANGES if submission else writing
        return AgendaItem(assignment, step, timeline.hand_in_by, timeline, has_draft)
    if reviews and reviews.left:
        step = NextStep.REVIEW_LATER if reviews.waits_until else NextStep.REVIEW
        return AgendaItem(assignment, step, timeline.deadlines.review_by, timeline, has_draft, reviews)
    return None
