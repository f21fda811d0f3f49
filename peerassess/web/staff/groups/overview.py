"""A question's groups at a glance, and the poll that keeps every page of the workspace up to date."""

from django import forms
from django.db.models import Count, Max
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from peerassess.assignments.access import access_question
from peerassess.assignments.models import Assignment, Question
from peerassess.courses.access import STAFF
from peerassess.courses.models import Membership
from peerassess.groups.models import Workspace
from peerassess.groups.overview import overview_of
from peerassess.groups.regrouping import catch_up
from peerassess.groups.suggesting import refresh_if_quick
from peerassess.groups.training import answers_to_train_on
from peerassess.groups.visits import colleagues_by_group, visit
from peerassess.refusals import Refused
from peerassess.reviews.models import StaffScore
from peerassess.runs.control import MAX_GROUPS, start_run
from peerassess.runs.encoders import encoder_name_of, why_unavailable
from peerassess.runs.models import Run, RunKind
from peerassess.runs.reports import with_progress
from peerassess.web.rules import Request, assignment_page
from peerassess.web.staff.groups.common import QUESTION, next_group, posted_id, progress_by_question, show, to
from peerassess.web.staff.groups.pictures import map_of
from peerassess.web.staff.groups.reading import texts_of

GLIMPSE = 160


class RegroupForm(forms.Form):
    groups = forms.IntegerField(required=False)


@assignment_page(STAFF)
def entrance(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    """The first question that has answers left to grade."""
    questions = progress_by_question(assignment)
    if not questions:
        return render(request, "staff/groups/no_questions.html")
    return _overview(request, next((question for question, left in questions if left), questions[0][0]))


@assignment_page(STAFF)
def overview(request: Request, member: Membership, assignment: Assignment, question_id: int) -> HttpResponse:
    return _overview(request, access_question(assignment, question_id))


@assignment_page(STAFF)
@require_POST
def regroup(request: Request, member: Membership, assignment: Assignment, question_id: int) -> HttpResponse:
    question, form = access_question(assignment, question_id), RegroupForm(request.POST)
    if not form.is_valid():
        raise Refused(_("The number of groups must be from 1 to %(most)s.") % {"most": MAX_GROUPS})
    start_run(assignment, RunKind.CLUSTERING, by=member, groups=form.cleaned_data["groups"])
    return to(question)


@assignment_page(STAFF)
@require_POST
def poll(request: Request, member: Membership, assignment: Assignment, question_id: int) -> HttpResponse:
    """An open page says where its reader is and what it shows, and hears if that has changed."""
    question = access_question(assignment, question_id)
    catch_up(question)
    refresh_if_quick(question)
    visit(member, question, posted_id(request, "group"))
    response = HttpResponse(status=204)
    if "state" in request.POST and request.POST["state"] != _state(member, question):
        trigger_client_event(response, "workspace-changed")
    if "basis" in request.POST and request.POST["basis"] != Workspace.objects.get(question=question).basis:
        trigger_client_event(response, "workspace-changed")
    return response


def _overview(request: Request, question: Question) -> HttpResponse:
    assignment, state = request.assignment, _state(request.member, question)
    overview = overview_of(question)
    answer_map = map_of(overview.group_views)
    dots = [dot.answer_id for disc in answer_map.discs for dot in disc.dots] if answer_map else []
    typical = [group_view.typical_id for group_view in overview.group_views if group_view.typical_id]
    texts = texts_of(request, question, dots + typical)
    return show(
        request,
        "overview",
        question,
        overview,
        state=state,
        map=answer_map,
        glimpses={pk: Truncator(text[: 2 * GLIMPSE]).chars(GLIMPSE) for pk, text in texts.items()},
        first_group=next_group(request, question, overview),
        next_question=next((each for each, left in progress_by_question(assignment) if left), None),
        latest_run=_latest_run(assignment),
        to_train_on=sum(map(len, answers_to_train_on(assignment).values())),
        obstacle=why_unavailable(encoder_name_of(assignment)),
        most_groups=MAX_GROUPS,
    )


def _latest_run(assignment: Assignment) -> Run | None:
    return with_progress(assignment.runs.filter(kind=RunKind.CLUSTERING)).first()


def _state(member: Membership, question: Question) -> str:
    """It changes when the overview would."""
    run = _latest_run(question.assignment)
    marks = [
        run and (run.pk, run.state, round(getattr(run, "progress", 0), 2)),
        Workspace.objects.filter(question=question, run__isnull=False)
        .values_list("run", "basis", "arrangement")
        .first(),
        *StaffScore.objects.filter(answer__question=question).aggregate(Count("pk"), Max("pk")).values(),
        *question.steps.aggregate(Max("pk")).values(),
        question.answers.to_grade().count(),
        sorted(colleagues_by_group(member, question)),
    ]
    return str(marks)


urlpatterns = [
    path("assignments/<slug:assignment_id>/groups/", entrance, name="staff-groups"),
    path(QUESTION, overview, name="staff-groups-question"),
    path(f"{QUESTION}regroup/", regroup, name="staff-groups-regroup"),
    path(f"{QUESTION}pulse/", poll, name="staff-groups-pulse"),
]
