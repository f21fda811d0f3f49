"""A student's list of reviews, and the buttons that start one."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from peerassess.assignments.models import Assignment
from peerassess.assignments.timeline import is_ahead_of_class
from peerassess.courses.access import STUDENTS
from peerassess.courses.models import Membership
from peerassess.grades.reading import Readable, readable_by
from peerassess.reviews.access import access_own_review
from peerassess.reviews.allocation.leases import NothingToReview, lease_review, more_on_offer
from peerassess.reviews.allocation.quota import progress_for, progress_table
from peerassess.reviews.own_reviews import ReviewStatus, own_reviews
from peerassess.reviews.practice import examples_to_practise, must_practise, untried_examples
from peerassess.reviews.writing import begin_self_assessment
from peerassess.submissions.drafts import work_status_of
from peerassess.web.repeats import repeats_safely
from peerassess.web.rules import Request, assignment_page


@assignment_page(STUDENTS)
@require_safe
def reviews(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    work_status = work_status_of(member, assignment)
    timeline = work_status.timeline
    progress = progress_table([assignment], [member], lambda *_: timeline.deadlines)[assignment.pk, member.pk]
    closed, held = timeline.review_barrier, own_reviews(member, assignment, timeline)
    of_peers = [each for each in held if not each.is_self_assessment]
    under_way = next((each for each in of_peers if each.status == ReviewStatus.UNDER_WAY), None)
    has_unopened = any(each.status == ReviewStatus.UNOPENED for each in of_peers)
    examples = examples_to_practise(assignment)
    untried = [each.public_id for each in untried_examples(member, assignment)] if examples else []
    context = {
        "barrier": closed,
        "timeline": timeline,
        "deadlines": timeline.deadlines,
        "progress": progress,
        "reviews": of_peers,
        "under_way": under_way,
        "has_unopened": has_unopened,
        "can_start": not closed and not under_way and (has_unopened or more_on_offer(member, assignment)),
        "is_ahead": is_ahead_of_class(assignment),
        "has_feedback": assignment.is_feedback_only and readable_by(member, assignment) != Readable.NOTHING,
        "examples": examples,
        "untried": untried,
        "must_practise": untried and must_practise(member, assignment),
        "has_handed_in": work_status.own is not None,
        "self_assessment": next((each for each in held if each.is_self_assessment), None),
    }
    return render(request, "student/reviews/list.html", context)


@repeats_safely()
@assignment_page(STUDENTS)
@require_POST
def next_review(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    chosen = request.POST.get("review", "")
    wanted = access_own_review(member, assignment, chosen) if chosen.isalnum() else None
    try:
        review = lease_review(member, assignment, wanted)
    except NothingToReview as refusal:
        if not progress_for(assignment, member).waits_until:  # The list itself says why they wait.
            messages.info(request, str(refusal))
        return redirect("reviews", assignment.public_id)
    return redirect("reviews-write", assignment.public_id, review.public_id)


@assignment_page(STUDENTS)
@require_POST
def assess_self(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    return redirect(
        "reviews-write", assignment.public_id, begin_self_assessment(member, assignment).public_id
    )


urlpatterns = [
    path("assignments/<slug:assignment_id>/reviews/", reviews, name="reviews"),
    path("assignments/<slug:assignment_id>/reviews/next/", next_review, name="reviews-next"),
    path("assignments/<slug:assignment_id>/reviews/self/", assess_self, name="reviews-self"),
]
