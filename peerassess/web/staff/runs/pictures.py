"""The charts of a run's results."""

from collections import Counter
from collections.abc import Sequence
from math import ceil, floor
from statistics import median
from typing import Any

from django.utils.translation import gettext as _

from peerassess.runs.models import QuestionRun
from peerassess.web.charts import Axis, Chart

MAX_RANKED = 90
ANSWER_FIGURES = ("grade", "low", "high", "reviews", "mean", "spread", "is_estimate", "is_staff_scored")


def ranking_chart(answers: Sequence[Any]) -> Chart:
    """`answers` have the ANSWER_FIGURES and come best first. Of many, evenly spaced ones are drawn."""
    count = len(answers)
    drawn = min(count, MAX_RANKED)
    places = [round(step * (count - 1) / max(drawn - 1, 1)) for step in range(drawn)]
    shown = [(place + 1, answers[place]) for place in places]
    margin = count / drawn / 2
    chart = Chart(
        _("Grades from best to weakest, each with its likely range. They run from %(best).1f to %(worst).1f.")
        % {"best": answers[0].grade, "worst": answers[-1].grade},
        Axis(_("Place in the class"), 1 - margin, count + margin, is_whole=True),
        Axis(_("Grade"), 0, 10),
    )
    ranges = (
        ((place, answer.low), (place, answer.high)) for place, answer in shown if answer.low < answer.high
    )
    chart.segments(ranges, "ranges", _("Likely range"))
    for flags, style, legend in (
        ((False, False), "dots", _("From reviews")),
        ((True, False), "dots second", _("Scored by staff")),
        ((False, True), "dots third", _("Estimated from the text")),
    ):
        dots = (
            (place, each.grade) for place, each in shown if (each.is_staff_scored, each.is_estimate) == flags
        )
        chart.dots(dots, style, legend)
    return chart


def distribution(grades: Sequence[float]) -> list[tuple[int, int]]:
    """How many have each grade, rounded to a whole point."""
    counts = Counter(floor(grade + 0.5) for grade in grades)
    return [(grade, counts[grade]) for grade in range(11)]


def distribution_chart(counts: list[tuple[int, int]], counted: str) -> Chart:
    commonest, most = max(counts, key=lambda pair: pair[1])
    chart = Chart(
        _("How many have each grade. The commonest is %(grade)s.") % {"grade": commonest},
        Axis(_("Grade"), -0.5, 10.5, is_whole=True),
        Axis(counted, 0, ceil(most * 1.1), is_whole=True),
    )
    chart.bars(counts, 0.8)
    return chart


def spread_chart(answers: Sequence[Any]) -> Chart | None:
    """Figure 1 of the factorization paper."""
    points = [(answer.mean, answer.spread) for answer in answers if answer.reviews > 1]
    if not points:
        return None
    spreads = [spread for _mean, spread in points]
    chart = Chart(
        _("Each answer's mean peer score, and how far its scores lie apart: typically %(spread).1f points.")
        % {"spread": median(spreads)},
        Axis(_("Mean of the reviewers' scores"), 0, 10),
        Axis(_("Spread, in points"), 0, floor(max(2, *spreads)) + 1),
    )
    chart.scatter(points)
    return chart


def graders_chart(points: Sequence[tuple[float, float]]) -> Chart | None:
    """Each point is a grader's leniency and agreement."""
    if not points:
        return None
    reach = floor(max(abs(leniency) for leniency, _agreement in points)) + 1
    chart = Chart(
        _(
            "Reviewers by how generous they are and how well they agree. The typical one agrees with others "
            "on %(share)d%% of pairs of answers."
        )
        % {"share": round(100 * median(agreement for _leniency, agreement in points))},
        Axis(_("← stricter · points given above others · more generous →"), -reach, reach),
        Axis(_("Agreement with others"), 0, 100, suffix="%"),
    )
    chart.segments([((0, 0), (0, 100))], "axis")
    chart.segments([((-reach, 50), (reach, 50))], "guide", _("What guessing would give"))
    chart.scatter((leniency, 100 * agreement) for leniency, agreement in points)
    return chart


def elbow_chart(question_run: QuestionRun, groups: int) -> Chart | None:
    """`groups` is how many the run made, besides that of the blank answers."""
    curve = [(number, 100 * left) for number, left in question_run.elbow]
    if len(curve) < 2:
        return None
    lowest = 10 * floor(min(90, *(left for _number, left in curve)) / 10)
    chart = Chart(
        _("How much answers still differ within groups, for each number of groups. %(groups)s were made.")
        % {"groups": groups},
        Axis(_("Number of groups"), 0.5, curve[-1][0] + 0.5, is_whole=True),
        Axis(_("Variation left"), lowest, 100, suffix="%"),
    )
    chart.line(curve)
    chart.dots(curve)
    chart.dots((point for point in curve if point[0] == groups), "dots many second", _("This calculation"))
    return chart
