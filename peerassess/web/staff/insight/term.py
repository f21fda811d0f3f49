"""How the class is doing over the term, and who needs a word."""

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.translation import gettext as _

from peerassess.courses.access import STAFF
from peerassess.courses.models import Membership
from peerassess.fields import MAX_SCORE
from peerassess.grades.gradebook import MAX_LIVE_STUDENTS
from peerassess.insight.idling import idle_reviewers
from peerassess.insight.slipping import slipping_students
from peerassess.insight.weeks import CriterionTrend, criteria_by_week
from peerassess.web.charts import Axis, Chart
from peerassess.web.lists import page_of
from peerassess.web.rules import Request, course_page
from peerassess.workflows.behind import OwedTask, open_tasks

MAX_CHARTS = 9


@course_page(STAFF)
def weeks(request: Request, staff: Membership) -> HttpResponse:
    trends = criteria_by_week(staff.course)
    mondays = dict(sorted({(week.number, week.monday) for trend in trends for week in trend.weeks}))
    drawn = [trend for trend in trends if len(trend.weeks) > 1][:MAX_CHARTS]
    by_number = [{week.number: week for week in trend.weeks} for trend in trends]
    context = {
        "mondays": mondays,
        "charts": [(trend, _trend_chart(trend, max(mondays))) for trend in drawn],
        "rows": [
            (trend, [own.get(number) for number in mondays])
            for trend, own in zip(trends, by_number, strict=True)
        ],
    }
    return render(request, "staff/insight/weeks.html", context)


@course_page(STAFF)
def slipping(request: Request, staff: Membership) -> HttpResponse:
    found = slipping_students(staff.course)
    context = {
        "page": page_of(request, found, 25),
        "owed": open_tasks(staff.course.assignments.all(), [OwedTask.HAND_IN, OwedTask.REVIEWS]),
        "by_released": staff.course.members.students().count() > MAX_LIVE_STUDENTS,
    }
    return render(request, "staff/insight/slipping.html", context)


@course_page(STAFF)
def idling(request: Request, staff: Membership) -> HttpResponse:
    found = idle_reviewers(staff.course)
    owed = open_tasks(staff.course.assignments.all(), [OwedTask.REVIEWS])
    return render(request, "staff/insight/idling.html", {"page": page_of(request, found), "owed": owed})


def _trend_chart(trend: CriterionTrend, last_week: int) -> Chart:
    description = _("%(criterion)s by week: from %(first).1f to %(last).1f out of 10") % {
        "criterion": trend.title,
        "first": trend.weeks[0].mean,
        "last": trend.weeks[-1].mean,
    }
    x, y = Axis(_("Week"), 0.5, last_week + 0.5, is_whole=True), Axis(_("Average"), 0, float(MAX_SCORE))
    chart, points = Chart(description, x, y), [(float(week.number), week.mean) for week in trend.weeks]
    chart.line(points)
    chart.dots(points, "dots several")
    return chart


INSIGHT = "courses/<slug:course_id>/insight/"
urlpatterns = [
    path(INSIGHT, weeks, name="staff-term"),
    path(f"{INSIGHT}slipping/", slipping, name="staff-term-slipping"),
    path(f"{INSIGHT}idling/", idling, name="staff-term-idling"),
]
