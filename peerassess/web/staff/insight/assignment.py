"""What the class found hard in an assignment, and how its markers compare."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from peerassess.assignments.models import Assignment, Criterion, Question, RubricItem
from peerassess.courses.access import STAFF
from peerassess.courses.models import Membership
from peerassess.insight.criteria import CriterionInsight, criteria_of
from peerassess.insight.examples import examples_of
from peerassess.insight.items import ItemInsight, items_of
from peerassess.insight.markers import disagreements_of, markers_of
from peerassess.web.rules import Request, assignment_page
from peerassess.web.staff.groups.reading import texts_of

HARDEST = 5


@assignment_page(STAFF)
def insight(request: Request, staff: Membership, assignment: Assignment) -> HttpResponse:
    criteria, items = criteria_of([assignment]), items_of(assignment)
    hardest: list[tuple[float, Criterion | RubricItem]] = [
        *((each.overall.low_share, each.criterion) for each in criteria),
        *((each.failed_share, each.item) for each in items),
    ]
    hardest.sort(key=lambda row: -row[0])
    questions = list(assignment.questions.filter(pk__in={part.question_id for _share, part in hardest}))
    context: dict[str, Any] = {
        "questions": questions,
        "hardest": [(share, part) for share, part in hardest[:HARDEST] if share],
        "markers": markers_of(assignment),
        "disagreements": disagreements_of(assignment),
    }
    if questions:
        by_id = {str(each.pk): each for each in questions}
        question = by_id.get(request.GET.get("question", "")) or by_id[str(hardest[0][1].question_id)]
        context |= _about(request, question, criteria, items)
    return render(request, "staff/insight/assignment.html", context)


def _about(
    request: Request, question: Question, criteria: list[CriterionInsight], items: list[ItemInsight]
) -> dict[str, Any]:
    criteria = [each for each in criteria if each.criterion.question_id == question.pk]
    items = [each for each in items if each.item.question_id == question.pk]
    examples = examples_of(question, criteria, items)
    shown = {pk for ids in (*examples.by_criterion.values(), *examples.by_item.values()) for pk in ids}
    texts = texts_of(request, question, shown)

    def with_texts(ids: list[int]) -> list[tuple[int, str]]:
        return [(pk, texts[pk]) for pk in ids]

    return {
        "question": question,
        "criteria": [(each, with_texts(examples.by_criterion[each.criterion.pk])) for each in criteria],
        "rubric_items": [(each, with_texts(examples.by_item[each.item.pk])) for each in items],
    }


urlpatterns = [path("assignments/<slug:assignment_id>/insight/", insight, name="staff-insight")]
