"""Where a course's assignments stand, and what to do next about one of them."""

from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from peerassess.assignments.deadlines import Phase
from peerassess.assignments.models import Assignment
from peerassess.assignments.timeline import class_timeline
from peerassess.courses.access import STAFF
from peerassess.courses.models import Membership
from peerassess.grades.queue import waiting
from peerassess.grades.ratings import rating_progress
from peerassess.reviews.allocation.quota import progress_by_member
from peerassess.runs.models import Run, RunKind
from peerassess.submissions.models import Answer
from peerassess.web.lists import page_of, searched
from peerassess.web.rules import Request, assignment_page, course_page


@course_page(STAFF)
def assignments(request: Request, staff: Membership) -> HttpResponse:
    rows = staff.course.assignments.annotate(
        handed_in=Count("submissions", filter=Q(submissions__withdrawn_at=None))
    ).order_by("-submit_by", "pk")
    page = page_of(request, searched(request, rows, "title"))
    context = {
        "page": page,
        "rows": [(assignment, class_timeline(assignment).phase) for assignment in page],
        "students": staff.course.members.students().count(),
        "pending": staff.course.members.filter(status=Membership.Status.PENDING).count(),
    }
    return render(request, "staff/assignments.html", context)


@assignment_page(STAFF)
def overview(request: Request, staff: Membership, assignment: Assignment) -> HttpResponse:
    phase = class_timeline(assignment).phase
    students = staff.course.members.students()
    answers = Answer.objects.filter(question__assignment=assignment, submission__withdrawn_at=None)
    context = {
        "phase": phase,
        "rating": rating_progress(assignment),
        "ratings_close_at": class_timeline(assignment).ratings_close_at,
        "questions": assignment.questions.count(),
        "revisions": list(assignment.revisions.only("public_id", "title", "revises")),
        "students": students.count(),
        "authors": students.filter(authorships__assignment=assignment).count(),
        "answers": answers.count(),
        "scored": answers.filter(staff_scores__isnull=False).distinct().count(),
    }
    if phase not in (Phase.DRAFT, Phase.SUBMITTING):
        context["waiting"] = waiting(assignment).count()
        if assignment.is_peer_reviewed:
            progress = progress_by_member(assignment).values()
            context |= {
                "reviews": assignment.reviews.done().count(),
                "reviewers": sum(1 for each in progress if each.required),
                "reviewers_done": sum(1 for each in progress if each.required and not each.left),
            }
    run = Run.objects.current(assignment, RunKind.GRADING)
    return render(request, "staff/overview.html", context | {"run": run})


urlpatterns = [
    path("courses/<slug:course_id>/", assignments, name="staff-assignments"),
    path("assignments/<slug:assignment_id>/", overview, name="staff-overview"),
]
