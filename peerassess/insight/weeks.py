"""How the class did on each criterion, week by week."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from statistics import fmean

from peerassess.assignments.models import Assignment
from peerassess.courses.models import Course
from peerassess.insight.criteria import LevelCounts, criteria_of


@dataclass(frozen=True)
class WeekMean:
    number: int  # The week in which the course's first assignment was due is 1.
    monday: date
    mean: float
    choices: int


@dataclass(frozen=True)
class CriterionTrend:
    title: str
    weeks: list[WeekMean]

    @property
    def change(self) -> float:
        """Between the means as they are shown, so that 6.4 and 6.3 are never 0.2 apart."""
        first, last = (
            Decimal(str(week.mean)).quantize(Decimal("0.1"), ROUND_HALF_UP)
            for week in (self.weeks[0], self.weeks[-1])
        )
        return float(last - first)


def criteria_by_week(course: Course) -> list[CriterionTrend]:
    """Criteria with the same title are one. Those that were used in the most weeks come first."""
    assignments = course.assignments.filter(published_at__isnull=False).select_related("course")
    mondays = {each.pk: _monday_of(each) for each in assignments}
    titles: dict[str, str] = {}
    counts: dict[str, dict[date, list[LevelCounts]]] = defaultdict(lambda: defaultdict(list))
    for each in sorted(criteria_of(assignments), key=lambda each: each.criterion.pk):
        key = " ".join(each.criterion.title.casefold().split())
        titles.setdefault(key, each.criterion.title)
        counts[key][mondays[each.criterion.question.assignment_id]].append(each.overall)

    def week(monday: date, given: list[LevelCounts]) -> WeekMean:
        number, totals = (monday - min(mondays.values())).days // 7 + 1, [each.total for each in given]
        return WeekMean(number, monday, fmean([each.mean for each in given], totals), sum(totals))

    trends = [
        CriterionTrend(titles[key], [week(monday, weeks[monday]) for monday in sorted(weeks)])
        for key, weeks in counts.items()
    ]
    return sorted(trends, key=lambda trend: -len(trend.weeks))


def _monday_of(assignment: Assignment) -> date:
    due = assignment.submit_by.astimezone(assignment.course.zone).date()
    return due - timedelta(days=due.weekday())
