"""The answers that most need a member of staff."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from math import ceil
from typing import Any

from django.db import models
from django.db.models import Avg, Case, Count, Exists, F, OuterRef, Q, QuerySet, Subquery, When, Window
from django.db.models.functions import Coalesce, RowNumber
from django.db.models.lookups import LessThan
from django.utils.translation import gettext_lazy as _

from peerassess.assignments.models import Assignment
from peerassess.assignments.timeline import class_timeline
from peerassess.courses.models import Membership
from peerassess.grades.claims import claim_first
from peerassess.reviews.models import Flag, Score, StaffScore
from peerassess.runs.models import AnswerResult, Run, RunKind
from peerassess.submissions.models import Answer

ENOUGH_REVIEWS = 2
DISAGREEMENT = 2.5  # Standard deviation of the peers' scores, in points.
WIDE_INTERVAL = 1.25  # Times the question's mean width,
NARROW_INTERVAL = 3  # and never fewer points than this.
DOUBTED_SHARE = 0.05  # Of a question's answers, the most that either doubt brings into the queue.
# One random id in 32 starts with it. Shuffle keys would not do: leasing redraws the low ones.
CHECKED_INITIAL = "a"
CALIBRATING_SHARE = 0.1


class QueueReason(models.IntegerChoices):
    """Most urgent first. Appeals, which go to instructors alone, come before them all."""

    FLAG = 1, _("A review was flagged")
    REPORTED = 2, _("Reported by a reviewer")
    TOO_FEW = 3, _("Too few reviews")
    ESTIMATE = 4, _("Estimate to confirm")
    DISAGREEMENT = 5, _("Reviewers disagree")
    WIDE = 6, _("Uncertain grade")
    RANDOM = 7, _("Random check")
    CALIBRATES = 8, _("Sample to calibrate grades")
    UNSCORED = 9, _("Needs a score")


@dataclass(frozen=True)
class QueueFilter:
    """The part of the queue that one member of staff has taken on. None is no limit."""

    question_id: int | None = None
    section_id: int | None = None
    reason: int | None = None


WHOLE = QueueFilter()


def waiting(assignment: Assignment, share: QueueFilter = WHOLE) -> QuerySet[Any]:
    """Answers in the queue, each with its most urgent `reason`: most urgent first, and then most useful."""
    run = Run.objects.current(assignment, RunKind.GRADING) if assignment.is_peer_graded else None
    usefulness = Subquery(AnswerResult.objects.filter(run=run, answer=OuterRef("pk")).values("usefulness"))
    answers = _markable(assignment).annotate(
        reason=Case(*_reasons(assignment, run), output_field=models.IntegerField())
    )
    limits = {"question": share.question_id, "submission__section": share.section_id, "reason": share.reason}
    answers = answers.filter(**{name: value for name, value in limits.items() if value is not None})
    return answers.filter(reason__isnull=False).order_by(
        "reason", "question__position", usefulness.desc(nulls_last=True), "submission__shuffle", "pk"
    )


def scores_wanted(assignment: Assignment) -> dict[int, int]:
    """By question id, how many more scores by hand would make a tenth of its answers."""
    if assignment.is_feedback_only or not assignment.follows_staff_scale:
        return {}
    answers = _markable(assignment)
    by_hand = Exists(StaffScore.objects.filter(answer=OuterRef("pk"), origin=StaffScore.Origin.HAND))
    counts = answers.values_list("question").annotate(Count("pk"), scored=Count("pk", filter=Q(by_hand)))
    return {pk: max(0, ceil(total * CALIBRATING_SHARE) - scored) for pk, total, scored in counts}


def claim_next(
    marker: Membership, assignment: Assignment, share: QueueFilter = WHOLE, passed: Collection[int] = ()
) -> Answer | None:
    """The most urgent answer that is free."""
    return claim_first(marker, assignment, waiting(assignment, share).exclude(pk__in=passed))


def _markable(assignment: Assignment) -> QuerySet[Answer]:
    return Answer.objects.to_grade().filter(submission__assignment=assignment)


def _reasons(assignment: Assignment, run: Run | None) -> list[When]:
    """The first that holds is an answer's reason."""
    scored = When(Exists(StaffScore.objects.filter(answer=OuterRef("pk"))), then=None)
    if not assignment.is_peer_reviewed:
        return [scored, When(pk__isnull=False, then=QueueReason.UNSCORED)]

    # A flag is about a whole review. It goes with the first answer, so that one person deals with it.
    flagged = Flag.objects.filter(review__assignment=assignment, resolved_at=None)
    earlier = Answer.objects.filter(submission=OuterRef("submission"), pk__lt=OuterRef("pk"))
    declined = assignment.reviews.open_reports()
    reasons = [
        When(
            Q(submission__in=flagged.values("review__submission")) & ~Exists(earlier), then=QueueReason.FLAG
        ),
        scored,
        When(submission__in=declined.values("submission"), then=QueueReason.REPORTED),
    ]
    if class_timeline(assignment).is_over and assignment.is_peer_graded:
        scores = Score.objects.counted().filter(answer=OuterRef("pk")).values("answer")
        reviews = Coalesce(Subquery(scores.annotate(count=Count("pk")).values("count")), 0)
        enough = min(ENOUGH_REVIEWS, assignment.reviews_required)
        if run:
            estimates = run.answer_results.filter(is_estimate=True).values("answer")
            reasons.append(When(pk__in=estimates, then=QueueReason.ESTIMATE))
        reasons.append(When(LessThan(reviews, enough), then=QueueReason.TOO_FEW))
    return reasons + (_doubts(assignment, run) if run else [])


def _doubts(assignment: Assignment, run: Run) -> list[When]:
    results = run.answer_results.filter(is_estimate=False, is_staff_scored=False)
    results = results.alias(width=F("high") - F("low"))
    figures = list(results.values_list("question").annotate(Count("pk"), mean=Avg("width")))
    most = {pk: ceil(count * DOUBTED_SHARE) for pk, count, _mean in figures}
    usual = {pk: max(NARROW_INTERVAL, WIDE_INTERVAL * mean) for pk, _count, mean in figures}
    disputed = _first(results.filter(spread__gte=DISAGREEMENT), "-spread", most)
    wide = _first(results.filter(width__gt=_by_question(usual)), "-width", most)
    unscored = results.exclude(Exists(StaffScore.objects.filter(answer=OuterRef("answer"))))
    useful = _first(
        unscored.filter(answer__in=_markable(assignment)), "-usefulness", scores_wanted(assignment)
    )
    return [
        When(pk__in=disputed, then=QueueReason.DISAGREEMENT),
        When(pk__in=wide, then=QueueReason.WIDE),
        When(submission__public_id__startswith=CHECKED_INITIAL, then=QueueReason.RANDOM),
        When(pk__in=useful, then=QueueReason.CALIBRATES),
    ]


def _first(results: QuerySet[AnswerResult], order: str, most: Mapping[int, int]) -> QuerySet[Any]:
    """The answers of each question's first results, in one subquery however many questions there are."""
    place = Window(RowNumber(), partition_by="question", order_by=[order, "answer"])
    return results.alias(place=place).filter(place__lte=_by_question(most)).values("answer")


def _by_question(values: Mapping[int, float]) -> Case:
    cases = (When(question=pk, then=float(value)) for pk, value in values.items())
    return Case(*cases, default=0.0, output_field=models.FloatField())
