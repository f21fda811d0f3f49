"""What all pages of the workspace share: the bar around them, their addresses, and their forms' fields."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, Exists, OuterRef
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from peerassess.assignments.marks import Mark
from peerassess.assignments.models import Assignment, Question
from peerassess.groups.copies import near_copies_in
from peerassess.groups.models import Workspace
from peerassess.groups.overview import GroupView, QuestionOverview
from peerassess.groups.scoring import ScoringOutcome
from peerassess.groups.steps import steps_of, undone_steps_of
from peerassess.groups.suggesting import is_stale
from peerassess.groups.visits import colleagues_by_group
from peerassess.refusals import Refused
from peerassess.reviews.models import StaffScore
from peerassess.submissions.models import Answer
from peerassess.web.rules import Request
from peerassess.web.staff_marking import ItemMarkForm

QUESTION = "assignments/<slug:assignment_id>/groups/<int:question_id>/"
# In a query string, `within` keeps to one group by its id, or with this to the answers that are in none.
UNGROUPED = "ungrouped"
ID = forms.IntegerField(min_value=1, max_value=2**63 - 1)


def show(
    request: Request, template: str, question: Question, overview: QuestionOverview, **context: Any
) -> HttpResponse:
    workspace = Workspace.objects.filter(question=question).first()
    shared = {
        "id": request.assignment.public_id,
        "question": question,
        "questions": progress_by_question(request.assignment),
        "overview": overview,
        "workspace": workspace,
        "is_stale": workspace and is_stale(workspace),
        "last_step": steps_of(request.member, question).defer("changes").first(),
        "undone_step": undone_steps_of(request.member, question).defer("changes").first(),
        "near_copies": near_copies_in(question).count(),
        "colleagues": colleagues_by_group(request.member, question),
    }
    return render(request, f"staff/groups/{template}.html", shared | context)


def progress_by_question(assignment: Assignment) -> list[tuple[Question, int]]:
    """Each question, and how many of its answers have no staff score."""
    unscored = ~Exists(StaffScore.objects.filter(answer=OuterRef("pk")))
    answers = Answer.objects.to_grade().filter(unscored, question__assignment=assignment)
    left = dict(answers.values_list("question").annotate(Count("pk")))
    return [(question, left.get(question.pk, 0)) for question in assignment.questions.all()]


def to(question: Question, route: str = "question", *ids: int) -> HttpResponse:
    return redirect(f"staff-groups-{route}", question.assignment.public_id, question.pk, *ids)


def to_group(question: Question, group_view: GroupView | None) -> HttpResponse:
    if group_view is None:
        return to(question)
    return to(question, "group", group_view.group.pk) if group_view.group else to(question, "ungrouped")


def back(request: Request, question: Question) -> HttpResponse:
    """To the page that the request came from, with its search and its page number."""
    came_from = request.headers.get("Referer", "")
    is_ours = url_has_allowed_host_and_scheme(came_from, request.get_host())
    return redirect(came_from) if is_ours else to(question)


def next_group(
    request: Request, question: Question, overview: QuestionOverview, after: int = 0
) -> GroupView | None:
    """The next with answers to grade, from the given place on. One that a colleague has open comes last."""
    taken = colleagues_by_group(request.member, question)
    waiting = [
        group_view
        for group_view in overview.group_views[after:] + overview.group_views[:after]
        if group_view.left
    ]
    return min(
        waiting, key=lambda group_view: bool(group_view.group and group_view.group.pk in taken), default=None
    )


def ids_in(values: Iterable[str]) -> list[int]:
    """A box that stands for several answers has their ids with commas between."""
    try:
        return [ID.clean(each) for value in values for each in value.split(",") if each]
    except forms.ValidationError:
        raise Refused(_("The form did not arrive complete. Reload the page and try again.")) from None


def posted_id(request: Request, name: str) -> int | None:
    return next(iter(ids_in(request.POST.getlist(name))), None)


def posted_mark(request: Request, question: Question) -> Mark:
    """A refusal leaves the page as it is, with all that was ticked and typed."""
    form = ItemMarkForm(request.member, question, request.POST)
    if not form.is_valid():
        name, (error, *_others) = next(iter(form.errors.items()))
        label = form.fields[name].label if name in form.fields else ""
        raise Refused(f"{label}: {error}" if label else str(error))
    return form.mark()


def report(request: Request, outcome: ScoringOutcome) -> None:
    done = ngettext("%(count)s answer scored.", "%(count)s answers scored.", outcome.scored)
    messages.success(request, done % {"count": outcome.scored})
    if outcome.left:
        left = ngettext(
            "%(count)s other was left as it is: it already has a score, or its suggestion changed.",
            "%(count)s others were left as they are: they already have a score, or their suggestion changed.",
            outcome.left,
        )
        messages.warning(request, left % {"count": outcome.left})
