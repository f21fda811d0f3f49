"""How often each level of each criterion was chosen."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, QuerySet

from peerassess.assignments.models import Assignment, Criterion, Level
from peerassess.fields import MAX_SCORE
from peerassess.insight.scores import scores_by_peers, standing_staff_scores

LOW = float(MAX_SCORE) / 2  # A level that is worth this or less falls short.


@dataclass(frozen=True)
class LevelCount:
    level: Level
    worth: float  # From 0 to 10.
    count: int

    @property
    def is_low(self) -> bool:
        return self.worth <= LOW


@dataclass(frozen=True)
class LevelCounts:
    """The choices of the reviewers, or of staff, on one criterion. There is at least one."""

    levels: list[LevelCount]

    @property
    def total(self) -> int:
        return sum(each.count for each in self.levels)

    @property
    def mean(self) -> float:
        return sum(each.worth * each.count for each in self.levels) / self.total

    @property
    def low_share(self) -> float:
        return sum(each.count for each in self.levels if each.is_low) / self.total


@dataclass(frozen=True)
class CriterionInsight:
    criterion: Criterion
    # The class's figures: the reviewers', where they chose levels more often than staff. Staff mostly see
    # the doubtful answers there, so the two are never pooled.
    overall: LevelCounts
    by_peers: LevelCounts | None
    by_staff: LevelCounts | None


def criteria_of(assignments: Collection[Assignment]) -> list[CriterionInsight]:
    """Those on which someone has chosen a level, the weakest first."""
    chosen = [count_ids(scores(assignments), "levels") for scores in (scores_by_peers, standing_staff_scores)]
    criteria = Criterion.objects.filter(question__assignment__in=assignments).select_related("question")
    found = []
    for criterion in criteria.defer("question__prompt", "question__reference").prefetch_related("levels"):
        by_peers, by_staff = (_counts(criterion, each) for each in chosen)
        if given := [each for each in (by_staff, by_peers) if each]:
            overall = max(given, key=lambda each: each.total)
            found.append(CriterionInsight(criterion, overall, by_peers, by_staff))
    return sorted(found, key=lambda each: (each.overall.mean, each.criterion.pk))


def count_ids(scores: QuerySet[Any], field: str) -> Counter[int]:
    """How many scores have each id in that list. The database counts the equal lists, which are few."""
    counts: Counter[int] = Counter()
    for ids, count in scores.order_by().values_list(field).annotate(Count("pk")):
        for pk in ids:
            counts[pk] += count
    return counts


def _counts(criterion: Criterion, chosen: Counter[int]) -> LevelCounts | None:
    levels = list(criterion.levels.all())
    if not any(chosen[level.pk] for level in levels):
        return None
    best = max(level.points for level in levels)
    return LevelCounts(
        [LevelCount(each, float(MAX_SCORE * each.points / best), chosen[each.pk]) for each in levels]
    )
