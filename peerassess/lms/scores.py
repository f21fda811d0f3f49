"""Files of peer reviews and of staff scores."""

import math
import re
import unicodedata
from typing import NamedTuple

from peerassess.lms import headers
from peerassess.lms.columns import ColumnMapping, Layout, Records, find_table, tidy_text
from peerassess.tables import Source, TableError

REVIEW_COLUMNS = {
    "question": headers.QUESTION,
    "grader": headers.GRADER,
    "answer": headers.ANSWER,
    "score": headers.SCORE,
    "comment": headers.COMMENT,
}
STAFF_COLUMNS = {
    "question": headers.QUESTION,
    "answer": headers.ANSWER,
    "staff": headers.STAFF + headers.GRADER,
    "score": headers.SCORE,
    "comment": headers.COMMENT,
}
_NO_SCORE = {"", "-", "--", "–", "—", "n/a", "na", "null", "none", "not yet graded"}
_SCORE = re.compile(
    r"(?P<points>[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?) ?"
    r"(?:(?P<percent>%)|/ ?(?P<out_of>[1-9]\d*(?:[.,]\d+)?)|pts?\.?|points?|puntos?|punkte?)?"
)


class Review(NamedTuple):
    question: str
    grader: str
    answer: str
    score: float
    row: int
    comment: str = ""


class StaffScore(NamedTuple):
    question: str
    answer: str
    staff: str
    score: float
    row: int
    comment: str = ""


def read_reviews(
    source: Source, name: str = "", *, max_score: float = 10, mapping: ColumnMapping | None = None
) -> Records[Review]:
    """Scores out of `max_score`, rescaled to 0-10. Of a grader's scores for one answer, the last counts."""
    layout = Layout(find_table(source, name, REVIEW_COLUMNS), REVIEW_COLUMNS, mapping)
    grader, answer, score = layout.require("grader", "answer", "score")
    question, comment = layout.column("question"), layout.column("comment")
    scale, named = _Scale(layout, max_score), layout.name
    reviews: dict[tuple[str, str, str], Review] = {}
    for row, cells in layout.body():
        if (points := scale.score(cells[score], row)) is not None:
            key = layout.question(cells, question, row), named(cells, grader, row), named(cells, answer, row)
            if key in reviews:
                layout.skip(reviews[key].row, f"the same reviewer scores this answer again in row {row}")
            reviews[key] = Review(*key, points, row, "" if comment is None else tidy_text(cells[comment]))
    return layout.records(reviews.values(), "reviews")


def read_staff_scores(
    source: Source, name: str = "", *, max_score: float = 10, mapping: ColumnMapping | None = None
) -> Records[StaffScore]:
    """Scores out of `max_score`, rescaled to 0-10. An answer may have several, and the file may have none."""
    layout = Layout(find_table(source, name, STAFF_COLUMNS), STAFF_COLUMNS, mapping)
    answer, score = layout.require("answer", "score")
    question, staff, comment = map(layout.column, ("question", "staff", "comment"))
    scale, named = _Scale(layout, max_score), layout.name
    scores: dict[tuple[str, str, str | int], StaffScore] = {}
    for row, cells in layout.body():
        if (points := scale.score(cells[score], row)) is not None:
            place, marker = (
                (layout.question(cells, question, row), named(cells, answer, row)),
                layout.short(cells, staff, row),
            )
            # Scores with no marker's name may each be a different person's.
            key = (*place, marker or row)
            if key in scores:
                layout.skip(scores[key].row, f"{marker} scores this answer again in row {row}")
            remark = "" if comment is None else tidy_text(cells[comment])
            scores[key] = StaffScore(*place, marker, points, row, remark)
    return layout.records(scores.values(), "scores", may_be_empty=True)


class _Scale:
    """Turns cells into scores from 0 to 10, parsing each spelling once."""

    def __init__(self, layout: Layout, max_score: float) -> None:
        if not 0 < max_score < math.inf:
            raise layout.table.error(f"the highest score must be above 0, not {max_score:g}")
        self.layout, self.max_score = layout, max_score
        self.seen: dict[str, float] = {}

    def score(self, cell: str, row: int) -> float | None:
        score = self.seen.get(cell)
        if score is None:
            text = " ".join(unicodedata.normalize("NFKC", cell[:100]).replace("−", "-").split())
            if text.casefold() in _NO_SCORE:
                self.layout.skip(row, "it has no score")
                return None
            score = self.seen[cell] = self._parse(text, row)
        return score

    def _parse(self, text: str, row: int) -> float:
        def refusal(cause: str) -> TableError:
            return self.layout.table.error(f"the score “{text}” {cause}", row)

        match = _SCORE.fullmatch(text.casefold())
        if not match:
            raise refusal("is not a number")
        points = float(match["points"].replace(",", "."))
        top = 100 if match["percent"] else float((match["out_of"] or "0").replace(",", ".")) or self.max_score
        if top >= 1000 and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", match["points"]) and points * 1000 <= top:
            raise refusal("may have decimals or thousands; write it without a thousands separator")
        if not 0 <= points <= top:
            hint = "; if the scale is another, give its highest score" if points > 0 else ""
            raise refusal(f"is not between 0 and {top:g}{hint}")
        return abs(points) if top == 10 else min(abs(points) * 10 / top, 10.0)
