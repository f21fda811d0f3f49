"""One answer with all that is known of it, to score: on its own, or as a step through the queue."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _

from peerassess.assignments.marks import to_hundredths
from peerassess.assignments.models import Assignment
from peerassess.courses.access import STAFF
from peerassess.courses.models import Membership
from peerassess.grades.claims import holder_of
from peerassess.grades.evidence import confirm_estimate, evidence_on
from peerassess.grades.queue import Reason, waiting
from peerassess.refusals import Refused
from peerassess.reviews.staff_scores import Origin, score_answer, withdraw_score
from peerassess.submissions.access import access_answer
from peerassess.submissions.display import answer_for_staff
from peerassess.submissions.models import Answer
from peerassess.web.forms import refusals_on
from peerassess.web.marking import MarkForm
from peerassess.web.rules import Request, assignment_page
from peerassess.web.staff.grades.sitting import byline, hides_names, move_on


class EstimateForm(forms.Form):
    estimate = forms.DecimalField(max_digits=4, decimal_places=2)


@assignment_page(STAFF)
def answer_page(
    request: Request, member: Membership, assignment: Assignment, answer_id: int, in_queue: bool = False
) -> HttpResponse:
    answer = access_answer(assignment, answer_id)
    if "withdraw" in request.POST:
        withdraw_score(member, answer)
        messages.success(request, _("Your score is withdrawn."))
        return redirect(request.get_full_path())

    own = answer.staff_scores.filter(marker=member).exclude(origin=Origin.APPEAL).first()
    earlier = {"levels": own.levels, "value": own.value, "comment": own.comment} if own else {}
    is_scoring = request.method == "POST" and "estimate" not in request.POST
    form = MarkForm(answer.question, request.POST if is_scoring else None, **earlier)
    if request.method == "POST" and (
        _scored(member, answer, form) if is_scoring else _confirmed(request, answer)
    ):
        if in_queue:
            return move_on(request, answer.pk)
        messages.success(request, _("Your score is saved. Students see it with the next release."))
        return redirect(request.path)

    reason = waiting(assignment).filter(pk=answer.pk).values_list("reason", flat=True).first()
    holder = holder_of(answer)
    context = answer_context(request, answer) | {
        "form": form,
        "own": own,
        "in_queue": in_queue,
        "reason": reason and Reason(reason),
        "holder": holder if holder != member else None,
        "can_score": Answer.objects.in_pool().filter(pk=answer.pk).exists(),
        "siblings": answer.submission.answers.select_related("question").order_by("question__position"),
        "appeal": answer.appeals.filter(outcome="").first(),
    }
    return render(request, "staff/grades/answer.html", context)


def answer_context(request: Request, answer: Answer) -> dict[str, Any]:
    """For staff/grades/evidence.html."""
    evidence = evidence_on(request.assignment, answer)
    return {
        "answer": answer,
        "shown": answer_for_staff(answer, masked=hides_names(request)),
        "byline": byline(request, answer.submission),
        "hides_names": hides_names(request),
        "evidence": evidence,
        "estimate": str(to_hundredths(evidence.result.grade)) if evidence.result else "",
    }


def _scored(marker: Membership, answer: Answer, form: MarkForm) -> bool:
    if form.is_valid():
        with refusals_on(form):
            score_answer(marker, answer, form.mark())
    return not form.errors


def _confirmed(request: Request, answer: Answer) -> bool:
    form = EstimateForm(request.POST)
    if not form.is_valid():
        raise Refused(_("A score must be a number from 0 to 10."))
    confirm_estimate(request.member, request.assignment, answer, form.cleaned_data["estimate"])
    return True


urlpatterns = [
    path("assignments/<slug:assignment_id>/answers/<int:answer_id>/", answer_page, name="staff-answer"),
    path(
        "assignments/<slug:assignment_id>/queue/<int:answer_id>/",
        answer_page,
        {"in_queue": True},
        name="staff-queue-answer",
    ),
]
