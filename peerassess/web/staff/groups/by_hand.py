"""One answer at a time, the most useful first. No suggestion is shown here, so that none sways the score."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from peerassess.assignments.access import access_question
from peerassess.assignments.models import Assignment, Question
from peerassess.courses.access import STAFF
from peerassess.courses.models import Membership
from peerassess.grades.claims import holder_of
from peerassess.grades.revision_view import revision_for_staff
from peerassess.groups.lines import twins_by_score, twins_scored
from peerassess.groups.overview import overview_of
from peerassess.groups.scoring import comments_to_reuse, score_by_hand
from peerassess.groups.suggesting import refresh_if_quick
from peerassess.groups.training import answers_to_train_on
from peerassess.submissions.access import access_answer
from peerassess.submissions.display import answer_for_staff
from peerassess.web.forms import posted
from peerassess.web.passage_comments import staff_margin
from peerassess.web.rules import Request, assignment_page
from peerassess.web.staff.grades.queue_session import MAX_PASSED, hides_names
from peerassess.web.staff.groups import common
from peerassess.web.staff_marking import StaffScoreForm
from peerassess.workflows.most_useful import claim_in_group, claim_most_useful

PASSED = "groups-passed"


@assignment_page(STAFF)
@require_POST
def take_next(request: Request, member: Membership, assignment: Assignment, question_id: int) -> HttpResponse:
    """What was skipped comes round again once the marker starts afresh."""
    skipped = common.posted_id(request, "skip")
    request.session[PASSED] = [*request.session.get(PASSED, []), skipped][-MAX_PASSED:] if skipped else []
    return _move_on(request, access_question(assignment, question_id))


@assignment_page(STAFF)
def answer_page(
    request: Request, member: Membership, assignment: Assignment, question_id: int, answer_id: int
) -> HttpResponse:
    question, answer = access_question(assignment, question_id), access_answer(assignment, answer_id)
    if answer.question_id != question.pk:
        raise Http404
    form = StaffScoreForm(member, answer, posted(request))
    if form.is_valid():
        twins = common.ids_in(request.POST.getlist("answers"))
        corrected = twins_scored(answer, request.POST.getlist("twins"))
        was_training = bool(answers_to_train_on(assignment))
        outcome = score_by_hand(member, answer, form.mark(), twins, replacing=corrected, origin=form.origin())
        common.report(request, outcome)
        if request.GET.get("from") == "suggestions":
            refresh_if_quick(question)
            return common.to(question, "suggestions")
        if "from" in request.GET:
            return common.to_group(question, overview_of(question).home_of(answer.pk))
        if was_training and not answers_to_train_on(assignment):
            return common.to(question)
        return _move_on(request, question)

    overview = overview_of(question)
    group_view = overview.home_of(answer.pk)
    if group_view is None:
        return redirect("staff-answer", assignment.public_id, answer.pk)  # It says why it cannot be scored.
    scores = list(answer.staff_scores.select_related("marker").order_by("scored_at"))
    scored_twins = twins_by_score(answer)
    unscored_twins = scored_twins.pop(None, [])
    holder = holder_of(answer)
    return common.show(
        request,
        "answer",
        question,
        overview,
        answer=answer,
        shown=answer_for_staff(answer, masked=hides_names(request)),
        revision_view=revision_for_staff(
            answer.submission, only=answer.question_id, masked=hides_names(request)
        ),
        margin=staff_margin(request, answer),
        home=group_view,
        entry=next(entry for entry in group_view.entries if entry.answer_id == answer.pk),
        scores=scores,
        holder=holder if holder != member else None,
        twins=unscored_twins,
        twins_by_score=scored_twins,
        to_train_on=sum(map(len, answers_to_train_on(assignment).values())),
        form=form,
        comments=comments_to_reuse(question),
    )


def _move_on(request: Request, question: Question) -> HttpResponse:
    passed, within = request.session.get(PASSED, []), request.GET.get("within", "")
    if within:
        group_id = None if within == common.UNGROUPED else next(iter(common.ids_in([within])), None)
        answer = claim_in_group(request.member, question, group_id, passed)
    else:
        answer = claim_most_useful(request.member, question, passed)
    if answer is None:
        messages.info(request, _("No more answers there need a score from you."))
        return common.to(question)
    arguments = [request.assignment.public_id, answer.question_id, answer.pk]
    return redirect(
        reverse("staff-groups-answer", args=arguments, query={"within": within} if within else None)
    )


urlpatterns = [
    path(f"{common.QUESTION}next/", take_next, name="staff-groups-next"),
    path(f"{common.QUESTION}answers/<int:answer_id>/", answer_page, name="staff-groups-answer"),
]
