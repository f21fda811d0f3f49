"""From what a grader ticked or typed to a score from 0 to 10. Peers and staff go through the same door."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from django.utils import timezone
from django.utils.translation import gettext as _

from peerassess.assignments.models import Assignment, Question
from peerassess.fields import MAX_SCORE
from peerassess.refusals import Refused

MAX_COMMENT_LENGTH = 10_000
HUNDREDTH = Decimal("0.01")


@dataclass(frozen=True)
class Mark:
    """A checked score for one answer, with the rubric levels and items behind it if there were any."""

    value: Decimal | None  # None in a round without grades.
    levels: tuple[int, ...] = ()
    comment: str = ""
    items: tuple[int, ...] = ()  # Only staff tick these.


def to_hundredths(value: Decimal | float) -> Decimal:
    exact = value if isinstance(value, Decimal) else Decimal(str(value))
    return exact.quantize(HUNDREDTH, ROUND_HALF_UP)


def checked_score(value: Decimal | float) -> Decimal:
    number = Decimal(str(value))
    if not number.is_finite() or not 0 <= number <= MAX_SCORE:
        raise Refused(_("A score must be a number from 0 to 10, and %(value)s is not.") % {"value": value})
    return to_hundredths(number)


def plain_mark(value: Decimal | float, comment: str = "") -> Mark:
    return Mark(checked_score(value), comment=checked_comment(comment))


def rubric_mark(question: Question, level_ids: Iterable[int], comment: str = "") -> Mark:
    chosen = tuple(sorted(set(level_ids)))
    return Mark(to_hundredths(MAX_SCORE * share_of(question, chosen)), chosen, checked_comment(comment))


def share_of(question: Question, level_ids: Iterable[int]) -> Decimal:
    """The weighted mean, over the criteria, of the chosen level's share of the best level's points."""
    chosen = set(level_ids)
    criteria = list(question.criteria.all())
    if not criteria or chosen - {level.pk for criterion in criteria for level in criterion.levels.all()}:
        raise _foreign_level(question)
    earned = Decimal(0)
    for criterion in criteria:
        points = [level.points for level in criterion.levels.all() if level.pk in chosen]
        if len(points) != 1:
            raise Refused(_("Choose one level for “%(criterion)s”.") % {"criterion": criterion})
        earned += criterion.weight * points[0] / max(level.points for level in criterion.levels.all())
    return earned / sum(criterion.weight for criterion in criteria)


def make_mark(
    question: Question, *, levels: Iterable[int] = (), value: Decimal | None = None, comment: str = ""
) -> Mark:
    """Levels where the question has a rubric, else a plain score. Prefetch `criteria__levels` for many."""
    if (levels := list(levels)) or question.criteria.all():
        return rubric_mark(question, levels, comment)
    if value is None:
        raise Refused(_("Give “%(question)s” a score from 0 to 10.") % {"question": question})
    return plain_mark(value, comment)


def peer_mark(
    assignment: Assignment,
    question: Question,
    *,
    levels: Iterable[int] = (),
    value: Decimal | None = None,
    comment: str = "",
) -> Mark:
    """In a round without grades it has no value, and any criterion may go without a level."""
    if not assignment.is_feedback_only:
        return make_mark(question, levels=levels, value=value, comment=comment)
    chosen = set(levels)
    of_criteria = {each: {level.pk for level in each.levels.all()} for each in question.criteria.all()}
    if chosen.difference(*of_criteria.values()):
        raise _foreign_level(question)
    for criterion, its_levels in of_criteria.items():
        if len(chosen & its_levels) > 1:
            raise Refused(_("Choose one level for “%(criterion)s”.") % {"criterion": criterion})
    return Mark(None, tuple(sorted(chosen)), checked_comment(comment))


def _foreign_level(question: Question) -> Refused:
    return Refused(_("That level does not belong to the rubric of “%(question)s”.") % {"question": question})


def freeze_rubrics(questions: Iterable[Question]) -> None:
    """Once someone grades by a rubric, only its wording may change."""
    if unfrozen := [question.pk for question in questions if question.frozen_at is None]:
        Question.objects.filter(pk__in=unfrozen, frozen_at=None).update(frozen_at=timezone.now())


def checked_comment(comment: str) -> str:
    if len(comment) > MAX_COMMENT_LENGTH:
        raise Refused(_("A comment may have at most %(limit)s characters.") % {"limit": MAX_COMMENT_LENGTH})
    return comment.strip()
