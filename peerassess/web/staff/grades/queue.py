from collections import Counter
from dataclasses import replace

from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils import timezone
from django.views.decorators.http import require_POST

from peerassess.assignments.models import Assignment
from peerassess.assignments.timeline import class_timeline
from peerassess.courses.access import STAFF
from peerassess.courses.models import Membership
from peerassess.grades.appeals import open_appeals
from peerassess.grades.claims import claim, release_claims
from peerassess.grades.models import Claim
from peerassess.grades.queue import QueueReason, waiting
from peerassess.submissions.access import access_answer
from peerassess.submissions.models import Answer
from peerassess.web.lists import page_of, searched
from peerassess.web.rules import Request, assignment_page
from peerassess.web.staff.grades.queue_session import (
    HIDES_NAMES,
    QueueFilterForm,
    byline,
    hides_names,
    move_on,
    to_queue,
)

APPEALS_SHOWN = 10  # The oldest. Deciding one leads to the next.


@assignment_page(STAFF)
def queue(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    form = QueueFilterForm(request)
    share = form.share()
    # Finding the reasons is the costly part, so the counts and the list share one query.
    reasons = dict(waiting(assignment, replace(share, reason=None)).values_list("pk", "reason"))
    counts = Counter(map(QueueReason, reasons.values()))
    listed = [pk for pk, reason in reasons.items() if share.reason in (None, reason)]
    if request.GET.get("q"):
        named = searched(request, assignment.submissions.all(), "authors__name", "label")
        found = set(named.values_list("answers", flat=True))
        listed = [pk for pk in listed if pk in found]
    page = page_of(request, listed)
    answers = Answer.objects.select_related("submission", "question").prefetch_related("submission__authors")
    by_id = answers.defer("attachment_text").in_bulk(list(page))
    claims = Claim.objects.filter(~Q(holder=member), answer__in=list(page), expires_at__gt=timezone.now())
    holders = dict(claims.values_list("answer", "holder__name"))
    appeals = open_appeals(assignment).select_related("member", "answer__question")
    context = {
        "form": form,
        "share": share,
        "counts": dict(counts),
        "total": sum(counts.values()),
        "chosen": counts.get(QueueReason(share.reason), 0) if share.reason else sum(counts.values()),
        "page": page,
        "rows": [
            (answer, QueueReason(reasons[pk]), byline(request, answer.submission), holders.get(pk))
            for pk in page
            if (answer := by_id.get(pk))
        ],
        "appeals": appeals[:APPEALS_SHOWN],
        "appeal_count": appeals.count(),
        "hides_names": hides_names(request),
        "is_early": not class_timeline(assignment).is_over,
    }
    return render(request, "staff/grades/queue.html", context)


@assignment_page(STAFF)
@require_POST
def take_next(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    return move_on(request)


@assignment_page(STAFF)
@require_POST
def take(request: Request, member: Membership, assignment: Assignment, answer_id: int) -> HttpResponse:
    claim(member, access_answer(assignment, answer_id))
    return to_queue(request, "staff-queue-answer", answer_id)


@assignment_page(STAFF)
@require_POST
def skip(request: Request, member: Membership, assignment: Assignment, answer_id: int) -> HttpResponse:
    return move_on(request, access_answer(assignment, answer_id).pk)


@assignment_page(STAFF)
@require_POST
def stop(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    release_claims(member, assignment)
    return to_queue(request)


@assignment_page(STAFF, even_if_archived=True)
@require_POST
def set_names(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    request.session[HIDES_NAMES] = request.POST.get("names") == "hide"
    return to_queue(request)


QUEUE = "assignments/<slug:assignment_id>/queue/"
urlpatterns = [
    path(QUEUE, queue, name="staff-queue"),
    path(QUEUE + "next/", take_next, name="staff-queue-next"),
    path(QUEUE + "stop/", stop, name="staff-queue-stop"),
    path(QUEUE + "names/", set_names, name="staff-queue-names"),
    path(QUEUE + "<int:answer_id>/take/", take, name="staff-queue-take"),
    path(QUEUE + "<int:answer_id>/skip/", skip, name="staff-queue-skip"),
]
