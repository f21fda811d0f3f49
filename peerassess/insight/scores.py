"""The scores that insight goes by."""

from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q, QuerySet

from peerassess.assignments.models import Assignment
from peerassess.reviews.models import Score, StaffScore


def scores_by_peers(assignments: Collection[Assignment]) -> QuerySet[Score]:
    counted = Score.objects.counted().filter(review__assignment__in=assignments)
    return counted.filter(review__submission__withdrawn_at=None)


def scores_by_staff(assignments: Collection[Assignment]) -> QuerySet[StaffScore]:
    """Without penalties, which say nothing about how good an answer is."""
    return StaffScore.objects.filter(
        answer__submission__assignment__in=assignments, answer__submission__withdrawn_at=None
    ).exclude(origin=StaffScore.Origin.PENALTY)


def standing_staff_scores(assignments: Collection[Assignment]) -> QuerySet[StaffScore]:
    """Less those that an instructor or an appeal has corrected."""
    decisive = StaffScore.objects.filter(answer=OuterRef("answer"), is_decisive=True)
    decisive = decisive.exclude(origin=StaffScore.Origin.PENALTY)
    at = OuterRef("scored_at")
    later = decisive.filter(Q(scored_at__gt=at) | Q(scored_at=at, pk__gt=OuterRef("pk")))
    return scores_by_staff(assignments).filter((Q(is_decisive=True) & ~Exists(later)) | ~Exists(decisive))
