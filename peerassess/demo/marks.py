"""What a made-up grader ticks."""

from decimal import Decimal
from itertools import pairwise
from random import Random

from peerassess.assignments.marks import Mark, plain_mark, rubric_mark
from peerassess.assignments.models import Level, Question


def mark_near(question: Question, score: float, random: Random, comment: str = "") -> Mark:
    scales = [list(criterion.levels.all()) for criterion in question.criteria.all()]
    if not scales:
        return plain_mark(Decimal(round(score)), comment)
    return rubric_mark(question, [_level(levels, score, random).pk for levels in scales], comment)


def _level(levels: list[Level], score: float, random: Random) -> Level:
    """Rounding up or down by chance gives the score on average."""
    points = score / 10 * float(levels[-1].points)
    for lower, upper in pairwise(levels):
        if points < random.uniform(float(lower.points), float(upper.points)):
            return lower
    return levels[-1]
