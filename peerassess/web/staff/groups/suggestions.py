"""Reviewing suggested scores, the surest first, and accepting those that are right."""

from collections.abc import Sequence
from decimal import Decimal

from django.http import HttpResponse
from django.urls import path

from peerassess.assignments.access import access_question
from peerassess.assignments.items import ItemRubric
from peerassess.assignments.models import Assignment, Question, RubricItem
from peerassess.courses.access import STAFF
from peerassess.courses.models import Membership
from peerassess.groups.lines import AnswerLine, lines_of
from peerassess.groups.models import StoredSuggestion, Unticked
from peerassess.groups.overview import overview_of
from peerassess.groups.scoring import accept_suggestions
from peerassess.groups.suggested_items import suggested_marks
from peerassess.groups.unticking import keep_unticked, unticked_in
from peerassess.reviews.staff_scores import calibrating_scores
from peerassess.web.lists import page_of
from peerassess.web.marking import shown_score
from peerassess.web.rules import Request, assignment_page
from peerassess.web.staff.groups import common
from peerassess.web.staff.groups.reading import fill_in

# Few enough to be read before they are accepted.
LINES_A_PAGE = 25


@assignment_page(STAFF)
def suggestions(
    request: Request, member: Membership, assignment: Assignment, question_id: int
) -> HttpResponse:
    question = access_question(assignment, question_id)
    if request.method == "POST":
        (ticked, items), shown = _ticked(request), common.ids_in(request.POST.getlist("shown"))
        common.report(request, accept_suggestions(member, question, ticked, items))
        keep_unticked(question, Unticked.Place.SUGGESTIONS, set(shown) - set(ticked))
        return common.back(request, question)
    overview, rejected = overview_of(question), unticked_in(question, Unticked.Place.SUGGESTIONS)
    page = page_of(request, lines_of(overview.whole.suggested, question.answers.all()), LINES_A_PAGE)
    fill_in(request, question, page)
    by_hand = len(calibrating_scores(question))
    return common.show(
        request,
        "suggestions",
        question,
        overview,
        page=page,
        lines=_with_items(question, page),
        rejected=rejected,
        by_hand=by_hand,
    )


def _ticked(request: Request) -> tuple[dict[int, Decimal], dict[int, list[int]]]:
    """Each box has the score that it was shown with, the ids of its answers, and those of any items."""
    scores, items = {}, {}
    for box in request.POST.getlist("answers"):
        value, answer_ids, item_ids, *_rest = f"{box}::".split(":")
        for pk in common.ids_in([answer_ids]):
            scores[pk], items[pk] = shown_score(value), common.ids_in([item_ids])
    return scores, items


def _with_items(question: Question, lines: Sequence[AnswerLine]) -> list[tuple[AnswerLine, list[RubricItem]]]:
    rubric = ItemRubric.of(question)
    shown = StoredSuggestion.objects.filter(answer__in=[line.first.answer_id for line in lines])
    marks = suggested_marks(rubric, shown)
    items = {pk: [rubric.items[each] for each in mark.items] for pk, mark in marks.items()}
    return [(line, items.get(line.first.answer_id, [])) for line in lines]


urlpatterns = [path(f"{common.QUESTION}suggestions/", suggestions, name="staff-groups-suggestions")]
