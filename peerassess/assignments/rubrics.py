"""A rubric as a value: to edit, copy and start from."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.db import transaction
from django.utils.translation import gettext as _

from peerassess.assignments.models import Criterion, Level, Question
from peerassess.refusals import Refused, refuse_if_invalid

MAX_CRITERIA = 15
MAX_LEVELS = 11


@dataclass(frozen=True)
class LevelSpec:
    title: str
    points: Decimal
    description: str = ""


@dataclass(frozen=True)
class CriterionSpec:
    title: str
    levels: Sequence[LevelSpec]
    weight: Decimal = Decimal(1)


Rubric = Sequence[CriterionSpec]


def rubric_of(question: Question) -> Rubric:
    return [
        CriterionSpec(
            criterion.title,
            [LevelSpec(level.title, level.points, level.description) for level in criterion.levels.all()],
            criterion.weight,
        )
        for criterion in question.criteria.prefetch_related("levels")
    ]


@transaction.atomic
def set_rubric(question: Question, rubric: Rubric) -> None:
    """An empty rubric means a plain score. Once it is in use, only its wording may differ."""
    _check(rubric)
    frozen = Question.objects.select_for_update(no_key=True).get(pk=question.pk).frozen_at
    if _scoring(rubric) != _scoring(rubric_of(question)):
        if frozen:
            raise Refused(
                _("This rubric is in use, so its wording can change but not its criteria or points.")
            )
        question.criteria.all().delete()

    # Rows are reworded in place, because scores and drafts point at them.
    criteria = list(Criterion.objects.filter(question=question)) or [
        Criterion(question=question) for _spec in rubric
    ]
    for position, (criterion, spec) in enumerate(zip(criteria, rubric, strict=True)):
        criterion.position, criterion.title, criterion.weight = position, spec.title, spec.weight
        refuse_if_invalid(criterion)
        criterion.save()
        levels = list(criterion.levels.all()) or [Level(criterion=criterion) for _spec in spec.levels]
        for level, wanted in zip(levels, sorted(spec.levels, key=lambda each: each.points), strict=True):
            level.title, level.description, level.points = wanted.title, wanted.description, wanted.points
            refuse_if_invalid(level)
            level.save()


def _scoring(rubric: Rubric) -> list[tuple[Decimal, list[Decimal]]]:
    return [(criterion.weight, sorted(level.points for level in criterion.levels)) for criterion in rubric]


def _check(rubric: Rubric) -> None:
    if len(rubric) > MAX_CRITERIA:
        raise Refused(_("A rubric may have at most %(limit)s criteria.") % {"limit": MAX_CRITERIA})
    for criterion in rubric:
        if len(criterion.levels) > MAX_LEVELS or len({level.points for level in criterion.levels}) < 2:
            raise Refused(
                _("“%(criterion)s” needs 2 to %(limit)s levels, not all worth the same points.")
                % {"criterion": criterion.title, "limit": MAX_LEVELS}
            )
