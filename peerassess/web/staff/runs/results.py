"""The Ranking tab: what the current grading run made of one question's answers and graders."""

from statistics import median
from typing import Any

from django.db.models import F, QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.translation import gettext as _

from peerassess.assignments.models import Assignment
from peerassess.courses.access import STAFF
from peerassess.courses.models import Membership
from peerassess.reviews.models import StaffScore
from peerassess.reviews.staff_scores import effective_scores
from peerassess.runs import reports
from peerassess.runs.control import why_nothing_to_run
from peerassess.runs.models import AnswerResult, QuestionRun, Run, RunKind
from peerassess.runs.schedules import is_run_due, upcoming_run
from peerassess.web.lists import page_of, searched
from peerassess.web.rules import Request, assignment_page
from peerassess.web.staff.runs import pictures
from peerassess.web.staff.runs.question_runs import chosen_question_run

SUGGESTED = 5
ANSWER_ORDERS = {
    "spread": F("spread").desc(nulls_last=True),
    "factorization": F("factorization_rank").asc(nulls_last=True),
}
GRADER_ORDERS = {"leniency": F("leniency").desc(), "agreement": F("agreement").asc(nulls_last=True)}


@assignment_page(STAFF)
def answers(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    context = _current_results(request, assignment)
    if question_run := context.get("question_run"):
        context |= _ranking(request, assignment, question_run)
        context["comparison"] = reports.comparison_of(context["question_runs"])
    return render(request, "staff/runs/answers.html", context)


@assignment_page(STAFF)
def graders(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    context = _current_results(request, assignment)
    if question_run := context.get("question_run"):
        rows = reports.graders(question_run)
        points: Any = rows.exclude(agreement=None).values_list("leniency", "agreement")
        found = searched(request, rows, "grader__name").select_related("grader")
        context["chart"] = pictures.graders_chart(list(points))
        context["undecided"] = rows.filter(agreement=None).count()
        context["page"] = page_of(request, _ordered(request, found, GRADER_ORDERS))
    return render(request, "staff/runs/graders.html", context)


def _current_results(request: Request, assignment: Assignment) -> dict[str, Any]:
    run = Run.objects.current(assignment, RunKind.GRADING)
    latest = reports.with_progress(assignment.runs.filter(kind=RunKind.GRADING)).first()
    context: dict[str, Any] = {"run": run, "latest": latest, "is_due": is_run_due(assignment)}
    # Only who asks for it meets the names of the methods.
    context["compares_methods"] = "methods" in request.GET or request.GET.get("order") == "factorization"
    if run:
        return context | chosen_question_run(request, run) | {"changes": reports.changes_since(run)}
    return context | {
        "obstacle": why_nothing_to_run(assignment, RunKind.GRADING),
        "upcoming": upcoming_run(assignment, RunKind.GRADING),
    }


def _ranking(request: Request, assignment: Assignment, question_run: QuestionRun) -> dict[str, Any]:
    rows = reports.ranking(question_run)
    figures = list(rows.values_list(*pictures.ANSWER_FIGURES, named=True))
    if not figures:
        return {}
    if request.GET.get("q"):
        matching = searched(request, assignment.submissions.all(), "authors__name", "team__name", "label")
        rows = rows.filter(answer__submission__in=matching)
    page = page_of(request, _with_authors(_ordered(request, rows, ANSWER_ORDERS)))
    staff_scores = effective_scores(StaffScore.objects.filter(answer__in=[row.answer_id for row in page]))
    margins = [(each.high - each.low) / 2 for each in figures if not each.is_staff_scored]
    return {
        "graded": len(figures),
        "is_sampled": len(figures) > pictures.MAX_RANKED,
        "median": median(each.grade for each in figures),
        "margin": median(margins) if margins else None,
        "suggested": _with_authors(reports.most_worth_scoring(question_run))[:SUGGESTED],
        "ranking_chart": pictures.ranking_chart(figures),
        "distribution": (counts := pictures.distribution([answer.grade for answer in figures])),
        "distribution_chart": pictures.distribution_chart(counts, _("Answers")),
        "spread_chart": pictures.spread_chart(figures),
        "page": page,
        "rows": [(row, staff_scores.get(row.answer_id)) for row in page],
    }


def _with_authors(rows: QuerySet[AnswerResult]) -> QuerySet[AnswerResult]:
    return rows.select_related("answer__submission__team").prefetch_related("answer__submission__authors")


def _ordered(request: Request, rows: QuerySet[Any], orders: dict[str, Any]) -> QuerySet[Any]:
    order = orders.get(request.GET.get("order", ""))
    return rows.order_by(order, "pk") if order else rows


urlpatterns = [
    path("assignments/<slug:assignment_id>/results/", answers, name="staff-results"),
    path("assignments/<slug:assignment_id>/results/graders/", graders, name="staff-results-graders"),
]
