"""One answer with all that is known of it, to score: on its own, or as a step through the queue."""

from typing import Any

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
from peerassess.grades.queue import QueueReason, waiting
from peerassess.grades.revision_view import revision_for_staff
from peerassess.groups.lines import twins_by_score, twins_scored
from peerassess.groups.scoring import score_by_hand
from peerassess.reviews.models import Flag
from peerassess.reviews.staff_scores import Origin, score_answer, withdraw_score
from peerassess.submissions.access import access_answer
from peerassess.submissions.display import answer_for_staff
from peerassess.submissions.models import Answer
from peerassess.web.forms import refusals_on
from peerassess.web.marking import shown_score
from peerassess.web.passage_comments import staff_margin
from peerassess.web.rules import Request, assignment_page
from peerassess.web.staff.grades.queue_session import byline, hides_names, move_on
from peerassess.web.staff.groups.common import report
from peerassess.web.staff_marking import StaffScoreForm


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
    is_scoring = request.method == "POST" and "estimate" not in request.POST
    form = StaffScoreForm(member, answer, request.POST if is_scoring else None)
    if "estimate" in request.POST:
        confirm_estimate(member, assignment, answer, shown_score(request.POST.get("estimate")))
    if "estimate" in request.POST or _scored(request, answer, form):
        return _after_scoring(request, answer, in_queue)

    reason = waiting(assignment).filter(pk=answer.pk).values_list("reason", flat=True).first()
    holder = holder_of(answer)
    context = answer_context(request, answer) | {
        "form": form,
        "own": own,
        "twins_by_score": twins_by_score(answer),
        "in_queue": in_queue,
        "reason": reason and QueueReason(reason),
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
        "margin": staff_margin(request, answer, [each.review for each in evidence.opinions]),
        "revision_view": revision_for_staff(
            answer.submission, only=answer.question_id, masked=hides_names(request)
        ),
        "byline": byline(request, answer.submission),
        "hides_names": hides_names(request),
        "evidence": evidence,
        "estimate": str(to_hundredths(evidence.result.grade)) if evidence.result else "",
    }


def _scored(request: Request, answer: Answer, form: StaffScoreForm) -> bool:
    if form.is_valid():
        with refusals_on(form):
            mark, origin = form.mark(), form.origin()
            if twins := twins_scored(answer, request.POST.getlist("twins")):
                report(request, score_by_hand(request.member, answer, mark, replacing=twins, origin=origin))
            else:
                score_answer(request.member, answer, mark, origin)
    return form.is_valid()


def _after_scoring(request: Request, answer: Answer, in_queue: bool) -> HttpResponse:
    """A score settles no complaint about a review, so the marker is told of one that is still open."""
    reviews = answer.submission.reviews
    if Flag.objects.filter(review__submission=answer.submission_id, resolved_at=None).exists():
        still_open = _("The flag is still open: keep the review or exclude it.")
    elif reviews.open_reports().exists():
        still_open = _("The reviewer’s report is still open: accept it or send the work back.")
    elif in_queue:
        return move_on(request, answer.pk)
    else:
        still_open = ""
    messages.success(request, _("Your score is saved. Students see it with the next release."))
    if still_open:
        messages.warning(request, still_open)
    return redirect(request.get_full_path())


ASSIGNMENT = "assignments/<slug:assignment_id>/"
urlpatterns = [
    path(f"{ASSIGNMENT}answers/<int:answer_id>/", answer_page, name="staff-answer"),
    path(f"{ASSIGNMENT}queue/<int:answer_id>/", answer_page, {"in_queue": True}, name="staff-queue-answer"),
]
