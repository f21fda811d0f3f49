"""The release check's serious warnings. An instructor may release in spite of them, but a date never does."""

from datetime import datetime

from django.db import models
from django.utils.translation import gettext_lazy as _

from peerassess.assignments.models import Assignment
from peerassess.assignments.timeline import class_timeline
from peerassess.runs.models import QuestionRun, Run, RunKind
from peerassess.runs.reports import changes_since

# Points. One staff score alone cannot move a class half as far.
LARGE_MOVE = 1


class ReleaseObstacle(models.TextChoices):
    HAND_IN_OPEN = "hand-in-open", _("Students can still hand in.")
    REVIEWING_OPEN = "reviewing-open", _("Students can still write reviews.")
    RATING_OPEN = "rating-open", _("Authors can still rate the comments that they got.")
    TEAMMATES_OPEN = "teammates-open", _("Teammates can still rate each other.")
    NO_RUN = "no-run", _("No grades have been worked out from reviews.")
    OUTDATED = "outdated", _("Reviews or scores kept changing while the grades were worked out.")
    MOVED_FAR = "moved-far", _("Staff scores moved the class’s grades by a point or more.")
    # Only an automatic release meets these.
    ARCHIVED = "archived", _("The course was archived.")
    UNPUBLISHED = "unpublished", _("The assignment was still a draft on that date.")
    RUN_FAILED = "run-failed", _("Working out the grades failed, or was cancelled.")
    NOBODY_READY = "nobody-ready", _("Every student either has no grade or has something unsettled.")
    RELEASE_FAILED = "release-failed", _("The release failed, or was cancelled.")


def open_periods(assignment: Assignment) -> list[ReleaseObstacle]:
    """The class's. One student's extension stands in nobody else's way."""
    timeline = class_timeline(assignment)
    holds = {
        ReleaseObstacle.HAND_IN_OPEN: timeline.can_hand_in or not timeline.has_opened,
        ReleaseObstacle.REVIEWING_OPEN: timeline.reviews_can_still_be_written,
        ReleaseObstacle.RATING_OPEN: timeline.ratings_can_still_be_given,
        ReleaseObstacle.TEAMMATES_OPEN: assignment.has_teammate_ratings
        and not assignment.released_at
        and timeline.at <= timeline.teammate_ratings_close_at,
    }
    return [obstacle for obstacle, is_so in holds.items() if is_so]


def periods_end_at(assignment: Assignment) -> datetime:
    """When the last of the `open_periods` ends. A release has ended them all."""
    if assignment.released_at:
        return assignment.released_at
    timeline = class_timeline(assignment)
    teammates = timeline.teammate_ratings_close_at if assignment.has_teammate_ratings else None
    others = (timeline.reviews_close_at, timeline.ratings_close_at, teammates)
    return max([timeline.deadlines.cut_off, *filter(None, others)])


def doubts_about_run(assignment: Assignment) -> list[ReleaseObstacle]:
    if not assignment.is_peer_graded:
        return []
    run = Run.objects.current(assignment, RunKind.GRADING)
    if run is None:
        return [ReleaseObstacle.NO_RUN]
    if changes_since(run):
        return [ReleaseObstacle.OUTDATED]
    return [ReleaseObstacle.MOVED_FAR] if moved_far(run) else []


def moved_far(run: Run) -> list[QuestionRun]:
    question_runs = run.question_runs.select_related("question").order_by("question__position")
    return [each for each in question_runs if (each.staff_move or 0) >= LARGE_MOVE]
