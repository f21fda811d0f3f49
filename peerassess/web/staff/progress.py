"""The Students tab: where everyone on the roster stands, and the drafts that they left."""

from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST
from django_stubs_ext import StrOrPromise

from peerassess import clock
from peerassess.assignments.deadlines import deadlines_by_member
from peerassess.assignments.models import Assignment
from peerassess.assignments.timeline import Timeline, class_timeline
from peerassess.courses.access import STAFF, access_member
from peerassess.courses.models import Membership
from peerassess.reviews.allocation.quota import progress_by_member
from peerassess.reviews.practice import examples_of
from peerassess.submissions import drafts
from peerassess.submissions.access import access_version
from peerassess.submissions.display import shown_copy
from peerassess.submissions.handing_in import accept_draft, accept_kept_text, why_not_acceptable
from peerassess.submissions.kept_texts import with_answers
from peerassess.submissions.roster import roster_with_work
from peerassess.submissions.timing import lateness_by_submission
from peerassess.web.autosave import posted_revision
from peerassess.web.lists import page_of, searched
from peerassess.web.rules import Request, assignment_page
from peerassess.workflows.behind import OwedTask, behind_in

FILTERS = {
    "": gettext_lazy("Everyone"),
    "handed-in": gettext_lazy("Handed in"),
    "missing": gettext_lazy("Not handed in"),
    "drafts": gettext_lazy("With a draft"),
    "late": gettext_lazy("Late"),
    "owing": gettext_lazy("Reviews to write"),
}
# Lists that hold only those who can do the task now.
LISTED_TASKS = (OwedTask.PRACTICE, OwedTask.RATE_REVIEWS, OwedTask.RATE_TEAMMATES)
# What the students of each list can be reminded of.
TASKS = {"missing": OwedTask.HAND_IN, "drafts": OwedTask.DRAFT, "owing": OwedTask.REVIEWS}
TASKS |= {task.value: task for task in LISTED_TASKS}
LOOKUPS = {
    "handed-in": {"work_id__isnull": False},
    "missing": {"work_id__isnull": True},
    "drafts": {"has_draft": True},
}


@assignment_page(STAFF)
def progress(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    roster = roster_with_work(assignment)
    lateness = lateness_by_submission(assignment)
    show = request.GET.get("show", "")
    found = students_found(request, assignment)
    students: Any = found.filter(**LOOKUPS.get(show, {})).select_related("section")
    if show == "late":
        students = [student for student in students if student.work_id in lateness]
    elif show == "owing":
        owed = progress_by_member(assignment, students)
        students = [student for student in students if owed[student.pk].left]
    elif show in LISTED_TASKS:
        students = list(behind_in(assignment, OwedTask(show), students).due)
    page = page_of(request, students)

    deadlines, reviews = deadlines_by_member(assignment, page), progress_by_member(assignment, page)
    work = assignment.submissions.annotate(version_count=Count("versions"))
    work_by_id = work.in_bulk([student.work_id for student in page if student.work_id])
    rows = [
        {
            "student": student,
            "work": work_by_id.get(student.work_id),
            "lateness": lateness.get(student.work_id),
            "deadlines": deadlines[student.pk],
            "is_overdue": Timeline(assignment, deadlines[student.pk], clock.now()).is_late,
            "reviews": reviews[student.pk],
        }
        for student in page
    ]
    context = {
        "assignment": assignment,
        "page": page,
        "rows": rows,
        "show": show,
        "filters": _filters(assignment),
        "task": TASKS.get(show),
        "enrolled": roster.count(),
        "handed_in": roster.filter(**LOOKUPS["handed-in"]).count(),
        "drafts": roster.filter(**LOOKUPS["drafts"]).count(),
        "is_closed": class_timeline(assignment).is_late,
    }
    return render(request, "staff/progress/list.html", context)


@assignment_page(STAFF)
def student_work(
    request: Request, member: Membership, assignment: Assignment, member_id: int
) -> HttpResponse:
    student = access_member(member, member_id)
    if student.is_staff:
        raise Http404
    work_status = drafts.work_status_of(student, assignment)
    own = work_status.own
    draft = drafts.unsent_drafts().filter(**drafts.holder_of(student, assignment)).first()
    kept_texts = assignment.kept_texts.filter(member=student)
    context = {
        "assignment": assignment,
        "student": student,
        "kept_texts": with_answers(
            kept_texts if work_status.timeline.is_late else kept_texts.acceptable(),
            assignment.questions.all(),
        ),
        "work_status": work_status,
        "team": assignment.course.teams.filter(pk=drafts.team_id_of(student, assignment) or 0).first(),
        "draft": draft,
        "obstacle": why_not_acceptable(work_status),
        # Until their deadline, a draft is the student's own business.
        "is_left": work_status.timeline.is_late,
        "left": shown_copy(assignment, assignment.questions.all(), draft) if draft else [],
    }
    if own:
        context |= {
            "lateness": None
            if own.is_imported
            else replace(work_status.timeline, at=own.handed_in_at).lateness,
            "authors": own.authors.order_by("name"),
            "answers": own.answers.select_related("question").order_by("question__position", "question"),
            "page": page_of(
                request, own.versions.select_related("handed_in_by").defer("texts").reverse(), 20
            ),
        }
    return render(request, "staff/progress/student.html", context)


@assignment_page(STAFF)
@require_POST
def accept(request: Request, member: Membership, assignment: Assignment, member_id: int) -> HttpResponse:
    student, kept_id = access_member(member, member_id), request.POST.get("kept", "")[:18]
    if kept_id.isdecimal():
        accept_kept_text(member, assignment, int(kept_id))
    else:
        accept_draft(member, assignment, student, posted_revision(request))
    messages.success(request, _("The draft now counts as handed in."))
    return redirect("staff-progress-student", assignment.public_id, member_id)


@assignment_page(STAFF)
def version(request: Request, member: Membership, assignment: Assignment, version_id: str) -> HttpResponse:
    handed_in = access_version(member, assignment, version_id)
    answers = shown_copy(assignment, assignment.questions.all(), handed_in)
    context = {"assignment": assignment, "version": handed_in, "answers": answers}
    return render(request, "staff/progress/version.html", context)


def students_found(request: Request, assignment: Assignment) -> QuerySet[Membership]:
    """By the search box, with their work."""
    team_name = Subquery(assignment.course.teams.filter(pk=OuterRef("team_here")).values("name"))
    named = roster_with_work(assignment).annotate(team_name=team_name)
    return searched(request, named, "name", "email", "student_id", "section__name", "team_name")


def _filters(assignment: Assignment) -> list[tuple[str, StrOrPromise]]:
    applies = {
        "owing": assignment.is_peer_reviewed,
        OwedTask.PRACTICE: assignment.is_peer_reviewed and examples_of(assignment).exists(),
        OwedTask.RATE_REVIEWS: assignment.counts_helpfulness,
        OwedTask.RATE_TEAMMATES: assignment.has_teammate_ratings,
    }
    filters = FILTERS | {task.value: task.label for task in LISTED_TASKS}
    return [(name, label) for name, label in filters.items() if applies.get(name, True)]


STUDENTS = "assignments/<slug:assignment_id>/students/"

urlpatterns = [
    path(STUDENTS, progress, name="staff-progress"),
    path(f"{STUDENTS}<int:member_id>/", student_work, name="staff-progress-student"),
    path(f"{STUDENTS}<int:member_id>/accept-draft/", accept, name="staff-progress-accept"),
    path(f"{STUDENTS}receipts/<slug:version_id>/", version, name="staff-progress-receipt"),
]
