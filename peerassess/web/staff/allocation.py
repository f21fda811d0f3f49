"""Instructors steer who reviews whom. People are found by searching, since a class may have thousands."""

from django.contrib import messages
from django.core.paginator import Page
from django.db.models import QuerySet
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST, require_safe

from peerassess.assignments.deadlines import Phase
from peerassess.assignments.models import Assignment
from peerassess.assignments.timeline import class_timeline, last_timeline
from peerassess.courses.access import INSTRUCTORS, access_member
from peerassess.courses.models import Membership
from peerassess.reviews.access import access_separation, access_work
from peerassess.reviews.allocation.batch_allocation import request_allocation
from peerassess.reviews.allocation.manual_allocation import allocate_review, end_separation, separate
from peerassess.reviews.barriers import with_time_left
from peerassess.reviews.coverage import with_review_counts
from peerassess.web.lists import page_of, searched
from peerassess.web.rules import Request, assignment_page

CHOICES_A_PAGE = 15


@assignment_page(INSTRUCTORS)
@require_safe
def choose_work(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    work = with_review_counts(assignment)
    if author := _chosen(member, request.GET, "author"):
        work = work.filter(authors=author)
    if request.GET.get("q"):
        found = searched(request, assignment.submissions.all(), "authors__name", "team__name", "label")
        work = work.filter(pk__in=found.values("pk"))
    work = work.select_related("team").prefetch_related("authors").order_by("load", "pk")
    context = {
        "page": page_of(request, work, CHOICES_A_PAGE),
        "is_open": class_timeline(assignment).phase == Phase.REVIEWING,
        "can_allocate": last_timeline(assignment).reviews_can_still_be_written,
    }
    return render(request, "staff/reviews/choose_work.html", context)


@assignment_page(INSTRUCTORS)
def choose_grader(
    request: Request, member: Membership, assignment: Assignment, submission_id: str
) -> HttpResponse:
    work = access_work(assignment, submission_id)
    if request.method == "POST":
        grader = _required(member, request.POST, "student")
        allocate_review(member, grader, work)
        messages.success(request, _("%(name)s has been given this work to review.") % {"name": grader})
        return redirect(request.path)
    given = work.reviews.peer()
    others = member.course.members.students().exclude(submissions=work).exclude(pk__in=given.values("grader"))
    page = _people(request, others)
    context = {
        "work": work,
        "given": given.select_related("grader"),
        "page": page,
        "with_time_left": with_time_left(assignment, list(page)),
    }
    return render(request, "staff/reviews/choose_grader.html", context)


@assignment_page(INSTRUCTORS)
@require_POST
def allocate_all(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    added = request_allocation(member, assignment)
    if added is None:
        messages.info(request, _("The class is large, so its reviews will appear here in a minute or two."))
    else:
        outcome = ngettext("%(count)s review was handed out.", "%(count)s reviews were handed out.", added)
        messages.success(request, outcome % {"count": added})
    return redirect("staff-reviews", assignment.public_id)


@assignment_page(INSTRUCTORS)
@require_safe
def separations(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    pairs = member.course.separations.select_related("first", "second").order_by("-pk")
    page = page_of(request, searched(request, pairs, "first__name", "second__name"))
    return render(request, "staff/reviews/separations.html", {"page": page})


@assignment_page(INSTRUCTORS)
def add_separation(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    if request.method == "POST":
        separate(member, _required(member, request.POST, "first"), _required(member, request.POST, "student"))
        messages.success(request, _("These two will not be given each other's work in this course."))
        return redirect("staff-reviews-apart", assignment.public_id)
    students = member.course.members.students()
    if first := _chosen(member, request.GET, "first"):
        students = students.exclude(pk=first.pk)
    return render(
        request, "staff/reviews/separate.html", {"first": first, "page": _people(request, students)}
    )


@assignment_page(INSTRUCTORS)
@require_POST
def remove_separation(
    request: Request, member: Membership, assignment: Assignment, separation_id: int
) -> HttpResponse:
    end_separation(member, access_separation(member, separation_id))
    messages.success(request, _("These two may review each other again."))
    return redirect("staff-reviews-apart", assignment.public_id)


def _people(request: Request, students: QuerySet[Membership]) -> Page[Membership]:
    found = searched(request, students, "name", "email", "student_id")
    return page_of(request, found.select_related("section").order_by("name", "pk"), CHOICES_A_PAGE)


def _chosen(staff: Membership, data: QueryDict, name: str) -> Membership | None:
    member_id = data.get(name, "")
    return access_member(staff, int(member_id[:18])) if member_id.isdecimal() else None


def _required(staff: Membership, data: QueryDict, name: str) -> Membership:
    if not (member := _chosen(staff, data, name)):
        raise Http404
    return member


ALLOCATION = "assignments/<slug:assignment_id>/allocation/"
APART = "assignments/<slug:assignment_id>/kept-apart/"
urlpatterns = [
    path(ALLOCATION, choose_work, name="staff-reviews-allocate"),
    path(f"{ALLOCATION}all/", allocate_all, name="staff-reviews-allocate-all"),
    path(f"{ALLOCATION}<slug:submission_id>/", choose_grader, name="staff-reviews-allocate-work"),
    path(APART, separations, name="staff-reviews-apart"),
    path(f"{APART}new/", add_separation, name="staff-reviews-apart-new"),
    path(f"{APART}<int:separation_id>/delete/", remove_separation, name="staff-reviews-apart-delete"),
]
