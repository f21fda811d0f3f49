"""Grade and feedback: what was released, and what a student can say back."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from peerassess.assignments.deadlines import deadlines_for
from peerassess.assignments.models import Assignment
from peerassess.courses.access import STUDENTS
from peerassess.courses.models import Membership
from peerassess.grades.access import access_readable_review
from peerassess.grades.appeals import raise_appeal
from peerassess.grades.credit import credit_of
from peerassess.grades.ratings import (
    MAX_REPLY_LENGTH,
    rate_review,
    rating_deadline,
    reply_to_review,
    where_ratings_count,
)
from peerassess.grades.releasing.results import ReleasedResult, result_for
from peerassess.grades.work_with_feedback import WorkWithFeedback, released_work, work_with_feedback
from peerassess.reviews.allocation.quota import progress_for
from peerassess.reviews.feedback import Helpfulness, flag_review
from peerassess.reviews.moderation import MAX_REASON_LENGTH
from peerassess.submissions.drafts import work_status_of
from peerassess.submissions.visibility import visible_assignments
from peerassess.web.forms import refusals_on
from peerassess.web.rules import Request, assignment_page

OTHER = "other"


class AppealForm(forms.Form):
    question = forms.TypedChoiceField(
        label=gettext_lazy("What should be looked at again?"),
        coerce=lambda value: None if value == OTHER else int(value),
        error_messages={"invalid_choice": gettext_lazy("That cannot be appealed now.")},
    )
    reason = forms.CharField(
        label=gettext_lazy("Why?"),
        help_text=gettext_lazy(
            "Point to the rubric or to your answer. The grade can go up, stay or go down."
        ),
        max_length=MAX_REASON_LENGTH,
        widget=forms.Textarea({"rows": 5}),
    )

    def __init__(self, result: ReleasedResult | None, data: Any = None) -> None:
        super().__init__(data)
        titles = {each.question.pk: each.question.title for each in result.answers} if result else {}
        self.fields["question"].choices = [  # type: ignore[attr-defined]
            (pk, titles[pk]) if pk else (OTHER, _("Something else, such as a penalty or my reviewing"))
            for pk in (result.appealable if result else [])
        ]


@assignment_page(STUDENTS)
def result_page(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    if assignment.is_feedback_only:
        return _feedback_page(request, member, assignment)
    result = result_for(assignment, member)
    return _page(request, result, AppealForm(result))


def _feedback_page(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    work_status = work_status_of(member, assignment)
    context = {
        "work": work_with_feedback(member, assignment),
        "work_status": work_status,
        "timeline": work_status.timeline,
        "progress": progress_for(assignment, member),
        "credit": credit_of(member, assignment),
        "revision": visible_assignments(member).filter(revises=assignment).last(),
    }
    return render(request, "student/result/feedback.html", context | _actions(request))


@assignment_page(STUDENTS)
@require_POST
def appeal(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    result = result_for(assignment, member)
    form = AppealForm(result, request.POST)
    if form.is_valid():
        with refusals_on(form):
            raise_appeal(member, assignment, form.cleaned_data["question"], form.cleaned_data["reason"])
            messages.success(request, _("Your appeal is with the instructors. Their reply will appear here."))
            return redirect("result", assignment.public_id)
    return _page(request, result, form)


@assignment_page(STUDENTS)
@require_POST
def rate(request: Request, member: Membership, assignment: Assignment, review_id: str) -> HttpResponse:
    ratings = {str(value): value for value in Helpfulness.values}
    review = access_readable_review(member, assignment, review_id)
    rate_review(member, review, ratings.get(request.POST.get("helpfulness", ""), 0))
    return redirect(reverse("result", args=[assignment.public_id], fragment=f"review-{review_id}"))


@assignment_page(STUDENTS)
@require_POST
def reply(request: Request, member: Membership, assignment: Assignment, review_id: str) -> HttpResponse:
    review = access_readable_review(member, assignment, review_id)
    reply_to_review(member, review, request.POST.get("reply", ""))
    return redirect(reverse("result", args=[assignment.public_id], fragment=f"review-{review_id}"))


@assignment_page(STUDENTS)
@require_POST
def flag(request: Request, member: Membership, assignment: Assignment, review_id: str) -> HttpResponse:
    flag_review(member, access_readable_review(member, assignment, review_id), request.POST.get("reason", ""))
    messages.success(
        request, _("Staff will look at that review. Its writer is not told that you flagged it.")
    )
    return redirect("result", assignment.public_id)


def _page(request: Request, result: ReleasedResult | None, form: AppealForm) -> HttpResponse:
    if result is None:
        if request.assignment.counts_helpfulness and (
            work := work_with_feedback(request.member, request.assignment)
        ):
            return _rating_page(request, work)
        deadlines = deadlines_for(request.assignment, request.member)
        return render(request, "student/result/awaited.html", {"deadlines": deadlines})
    context = {
        "result": result,
        "work": released_work(request.assignment, result),
        "grade": result.grade,
        "form": form,
    }
    return render(request, "student/result/released.html", context | _actions(request))


def _rating_page(request: Request, work: WorkWithFeedback) -> HttpResponse:
    actions = _actions(request)
    ratable = [each for each in work.reviews if each.has_comments and each.public_id in actions["counting"]]
    context = {
        "work": work,
        "rate_by": rating_deadline(request.member, request.assignment),
        "ratable": len(ratable),
        "left": sum(each.helpfulness is None for each in ratable),
    }
    return render(request, "student/result/rating.html", context | actions)


def _actions(request: Request) -> dict[str, Any]:
    """For student/result/review_actions.html."""
    return {
        "ratings": Helpfulness.choices,
        "counting": where_ratings_count(request.member, request.assignment),
        "max_reply": MAX_REPLY_LENGTH,
        "max_reason": MAX_REASON_LENGTH,
    }


RESULT = "assignments/<slug:assignment_id>/result/"
urlpatterns = [
    path(RESULT, result_page, name="result"),
    path(RESULT + "appeal/", appeal, name="result-appeal"),
    path(RESULT + "reviews/<slug:review_id>/rate/", rate, name="result-rate"),
    path(RESULT + "reviews/<slug:review_id>/reply/", reply, name="result-reply"),
    path(RESULT + "reviews/<slug:review_id>/flag/", flag, name="result-flag"),
]
