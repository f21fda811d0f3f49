"""The small pictures of the Insight pages, as SVG attributes. They use no decimal comma in any language."""

from itertools import accumulate

from django import template
from django.utils import formats

from peerassess.fields import MAX_SCORE
from peerassess.insight.criteria import LevelCount, LevelCounts
from peerassess.insight.slipping import SlippingStudent

register = template.Library()

WIDEST_GAP = 3  # Points from the middle of a marker's bar to its end.


@register.filter
def svg_share(share: float) -> str:
    return f"{100 * share:.1f}%"


@register.filter
def percent(share: float) -> str:
    return f"{round(100 * share)}%"


@register.filter
def signed(points: float) -> str:
    rounded = round(points, 1)
    return ("+" if rounded > 0 else "\N{MINUS SIGN}" if rounded < 0 else "") + formats.number_format(
        abs(rounded), 1
    )


@register.filter
def gap_position(points: float) -> str:
    return svg_share(0.5 + max(-1, min(1, points / WIDEST_GAP)) / 2)


@register.filter
def segments(counts: LevelCounts) -> list[tuple[LevelCount, float, float, str]]:
    """Each level with its start and its share in a bar, and its colour's class."""
    shares = [each.count / counts.total for each in counts.levels]
    starts = accumulate(shares, initial=0.0)
    return [
        (each, start, share, _shade(each))
        for each, start, share in zip(counts.levels, starts, shares, strict=False)
    ]


@register.filter
def own_line(student: SlippingStudent) -> str:
    return _line(student, [each.grade for each in student.grades])


@register.filter
def class_line(student: SlippingStudent) -> str:
    return _line(student, [each.class_mean for each in student.grades])


def _line(student: SlippingStudent, grades: list[float]) -> str:
    """In a box of 100 by 10. It stops short for someone who has handed in nothing since."""
    missed_since = sum(each.submit_by > student.grades[-1].assignment.submit_by for each in student.missed)
    heights = [float(MAX_SCORE) - grade for grade in grades]
    step = 100 / max(len(heights) + missed_since - 1, 1)
    return " ".join(f"{place * step:.1f},{height:.2f}" for place, height in enumerate(heights))


def _shade(count: LevelCount) -> str:
    if count.is_low:
        return "lowest" if count.worth <= MAX_SCORE / 4 else "low"
    return "best" if count.worth == MAX_SCORE else "high"
