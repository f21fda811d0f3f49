"""Figures 1 to 3 of the grading study."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from grading import METHODS, study
from grading.dataset import Dataset

#: The tables have everyone; more panels than this would be too small to read.
MOST_STAFF = 6
MARKERS = "os^Dv"


def scores(questions: Sequence[Dataset]) -> Figure:
    figure = Figure(figsize=(10, 3.5), layout="constrained")
    means, spreads = figure.subplots(1, 2, sharey=True)
    means.hist(np.concatenate([data.means for data in questions]), np.arange(-0.5, 11), rwidth=0.9)
    spreads.hist(np.concatenate([data.spreads for data in questions]), np.arange(0, 5.5, 0.5), rwidth=0.9)
    means.set(xlabel="Mean of an answer's peer scores", ylabel="Answers")
    spreads.set(xlabel="Standard deviation of an answer's peer scores")
    return figure


def answer_rankings(rows: Sequence[study.AnswerRanking], staff: Sequence[study.StaffAgreement]) -> Figure:
    figure, panels = _panels(rows, 1)
    for name, (axes,) in panels.items():
        _lines(axes, [row for row in rows if row.staff == name], "auc")
        for other in staff:
            if other.truth == name != other.staff:
                axes.axhline(other.auc, color="grey", linestyle=":", label="other staff")
        axes.set(ylabel="AUC of the answers' ranking")
    return _with_legend(figure)


def grader_rankings(rows: Sequence[study.GraderRanking]) -> Figure:
    figure, panels = _panels(rows, 2)
    for name, (by_auc, by_tercile) in panels.items():
        for truth, style in ((study.GIVEN_SCORES, "-"), (study.PREDICTED_SCORES, "--")):
            chosen = [row for row in rows if (row.staff, row.truth) == (name, truth)]
            _lines(by_auc, chosen, "auc", style, f", {truth}")
            _lines(by_tercile, chosen, "first_tercile", style, f", {truth}")
        by_auc.set(ylabel="AUC of the graders' ranking")
        by_tercile.set(ylabel="Share in common in the first tercile")
    return _with_legend(figure)


def _panels(
    rows: Sequence[study.AnswerRanking | study.GraderRanking], columns: int
) -> tuple[Figure, dict[str, list[Axes]]]:
    """A row of panels for each member of staff."""
    names = list(dict.fromkeys(row.staff for row in rows))[:MOST_STAFF]
    figure = Figure(figsize=(3 + 4.5 * columns, 1 + 3 * len(names)), layout="constrained")
    if not names:
        figure.text(0.5, 0.5, "Too few staff scores to measure this.", horizontalalignment="center")
        return figure, {}
    panels = dict(zip(names, figure.subplots(len(names), columns, squeeze=False).tolist(), strict=True))
    for name, row in panels.items():
        for axes in row:
            axes.set_title(f"Against {name}", parse_math=False)
            axes.set_xlabel("Most reviews a grader")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return figure, panels


def _lines(
    axes: Axes,
    rows: Sequence[study.AnswerRanking | study.GraderRanking],
    measure: str,
    style: str = "-",
    suffix: str = "",
) -> None:
    for number, method in enumerate(METHODS):
        if points := [(row.most_reviews, getattr(row, measure)) for row in rows if row.method == method]:
            axes.plot(*zip(*points, strict=True), f"C{number}{MARKERS[number]}{style}", label=method + suffix)


def _with_legend(figure: Figure) -> Figure:
    if lines := {str(line.get_label()): line for axes in figure.axes for line in axes.lines}:
        figure.legend(lines.values(), lines, loc="outside lower center", ncols=3, frameon=False)
    return figure
