"""Every review of an assignment, and what staff can do about one."""

from django.contrib import messages
from django.db.models import Avg, Exists, OuterRef, QuerySet, Subquery
from django.http import FileResponse, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from peerassess.assignments.models import Assignment
from peerassess.courses.access import INSTRUCTORS, STAFF, access_member
from peerassess.courses.models import Membership
from peerassess.grades.revision_view import revision_for_staff
from peerassess.reviews import moderation
from peerassess.reviews.access import access_flag, access_rating, access_review
from peerassess.reviews.allocation.manual_allocation import cancel_review
from peerassess.reviews.asked_comments import asked_comments_of
from peerassess.reviews.comment_lists import (
    Weakness,
    comments_file,
    listed_comments,
    reviews_with,
    short_below,
)
from peerassess.reviews.coverage import coverage_of
from peerassess.reviews.margins import Margin, comments_for_staff
from peerassess.reviews.models import Flag, Rating, Review, Score
from peerassess.reviews.own_reviews import marks_of
from peerassess.submissions.display import answer_for_staff
from peerassess.web.lists import page_of, searched
from peerassess.web.rules import Request, assignment_page

SEARCHED = (
    "grader__name",
    "submission__authors__name",
    "submission__label",
    "scores__comment",
    "comments__text",
)
COMMENTS_SHOWN = 4  # Of each review in the list.


@assignment_page(STAFF)
@require_safe
def reviews(request: Request, member: Membership, assignment: Assignment) -> HttpResponse:
    filters = _filters(assignment)
    show = request.GET.get("show", "")
    show = show if show in filters else ""
    rows, grader = filters[show][1], None
    if (member_id := request.GET.get("member", "")).isdecimal():
        grader = access_member(member, int(member_id[:18]))
        rows = rows.filter(grader=grader)
    if request.GET.get("q"):
        rows = rows.filter(pk__in=searched(request, assignment.reviews.all(), *SEARCHED).values("pk"))
    mean = Score.objects.filter(review=OuterRef("pk")).values("review").annotate(mean=Avg("value"))
    page = page_of(request, rows.order_by("-pk"))
    page.object_list = (
        Review.objects.filter(pk__in=[each.pk for each in page])
        .annotate(mean=Subquery(mean.values("mean")), is_flagged=_is_flagged())
        .select_related("grader", "submission__team")
        .prefetch_related("submission__authors", "ratings")
        .order_by("-pk")
    )
    comments = listed_comments([each.pk for each in page.object_list])
    written = [
        (each, [comment for comment in comments[each.pk] if comment.text]) for each in page.object_list
    ]
    context = {
        "rows": [(review, own[:COMMENTS_SHOWN], len(own[COMMENTS_SHOWN:])) for review, own in written],
        "short_below": short_below(assignment),
        "coverage": coverage_of(assignment),
        "filters": [(name, label) for name, (label, _rows) in filters.items()],
        "finished": assignment.reviews.done().count(),
        "under_way": filters["under-way"][1].count(),
        "flagged": filters["flagged"][1].count(),
        "reported": assignment.reviews.open_reports().count(),
        "show": show,
        "grader": grader,
        "page": page,
    }
    return render(request, "staff/reviews/list.html", context)


@assignment_page(STAFF)
@require_safe
def read(request: Request, member: Membership, assignment: Assignment, review_id: str) -> HttpResponse:
    review = access_review(assignment, review_id)
    marks, asked = marks_of(review), asked_comments_of(review)
    answers = review.submission.answers.select_related("question").order_by("question__position", "question")
    context = {
        "review": review,
        "revision_view": revision_for_staff(review.submission),
        "rows": [
            (
                each,
                answer_for_staff(each),
                Margin(comments_for_staff(member, each, [review])),
                marks.get(each.question_id),
                {topic: text for topic, text in asked.items() if topic.question_id == each.question_id},
            )
            for each in answers.prefetch_related("attachments", "question__criteria__levels")
        ],
        "flags": review.flags.select_related("raised_by"),
        "ratings": review.ratings.select_related("author"),
        "can_send_back": moderation.can_send_back(review),
        "max_reason": moderation.MAX_REASON_LENGTH,
    }
    return render(request, "staff/reviews/read.html", context)


@assignment_page(STAFF)
@require_safe
def download(request: Request, member: Membership, assignment: Assignment) -> FileResponse:
    return comments_file(assignment)


@assignment_page(STAFF)
@require_POST
def moderate_reply(
    request: Request, member: Membership, assignment: Assignment, review_id: str, member_id: int
) -> HttpResponse:
    rating = access_rating(assignment, review_id, member_id)
    if "restore" in request.POST:
        moderation.restore_reply(member, rating)
        return _back_to(request, rating.review, _("The reviewer can read the reply again."))
    moderation.remove_reply(member, rating)
    return _back_to(request, rating.review, _("The reply is removed. The reviewer no longer sees it."))


@assignment_page(STAFF)
@require_POST
def exclude(request: Request, member: Membership, assignment: Assignment, review_id: str) -> HttpResponse:
    review = access_review(assignment, review_id)
    moderation.exclude_review(member, review, request.POST.get("reason", ""))
    return _back_to(
        request, review, _("The review is excluded. It is left out the next time that grades are worked out.")
    )


@assignment_page(STAFF)
@require_POST
def restore(request: Request, member: Membership, assignment: Assignment, review_id: str) -> HttpResponse:
    review = access_review(assignment, review_id)
    moderation.restore_review(member, review)
    return _back_to(request, review, _("The review counts again."))


@assignment_page(STAFF)
@require_POST
def settle_report(
    request: Request, member: Membership, assignment: Assignment, review_id: str
) -> HttpResponse:
    review = access_review(assignment, review_id)
    moderation.resolve_decline(member, review, accept="send_back" not in request.POST)
    return _back_to(request, review, _("The report is closed."))


@assignment_page(STAFF)
@require_POST
def close_flag(request: Request, member: Membership, assignment: Assignment, flag_id: int) -> HttpResponse:
    flag = access_flag(assignment, flag_id)
    moderation.resolve_flag(member, flag)
    return _back_to(request, flag.review, _("The flag is closed, and the review stays."))


@assignment_page(INSTRUCTORS)
@require_POST
def take_back(request: Request, member: Membership, assignment: Assignment, review_id: str) -> HttpResponse:
    cancel_review(member, access_review(assignment, review_id))
    messages.success(request, _("The review is taken back. Its student can ask for another."))
    return redirect("staff-reviews", assignment.public_id)


def _filters(assignment: Assignment) -> dict[str, tuple[str, QuerySet[Review]]]:
    every = assignment.reviews.all()
    filters: dict[str, tuple[str, QuerySet[Review]]] = {
        "": (_("All"), every.peer()),
        "under-way": (_("Under way"), every.under_way()),
        "flagged": (_("Flagged"), every.filter(_is_flagged())),
        "declined": (_("Reported"), every.filter(state=Review.State.DECLINED)),
        "excluded": (_("Excluded"), every.filter(excluded_at__isnull=False)),
        **{each.value: (str(each.label), reviews_with(assignment, each)) for each in Weakness},
        "replied": (
            _("With a reply"),
            every.filter(Exists(Rating.objects.filter(review=OuterRef("pk")).exclude(reply=""))),
        ),
    }
    if assignment.self_assessment:
        filters["self"] = (_("Self-assessments"), every.filter(kind=Review.Kind.SELF))
    return filters


def _is_flagged() -> Exists:
    return Exists(Flag.objects.filter(review=OuterRef("pk"), resolved_at=None))


def _back_to(request: Request, review: Review, outcome: str) -> HttpResponse:
    messages.success(request, outcome)
    if url_has_allowed_host_and_scheme(came_from := request.POST.get("next", ""), request.get_host()):
        return HttpResponseRedirect(came_from)
    return redirect("staff-reviews-read", request.assignment.public_id, review.public_id)


REVIEWS = "assignments/<slug:assignment_id>/reviews/"
urlpatterns = [
    path(REVIEWS, reviews, name="staff-reviews"),
    path(f"{REVIEWS}comments.csv", download, name="staff-reviews-download"),
    path(f"{REVIEWS}flags/<int:flag_id>/close/", close_flag, name="staff-reviews-close-flag"),
    path(f"{REVIEWS}<slug:review_id>/", read, name="staff-reviews-read"),
    path(f"{REVIEWS}<slug:review_id>/exclude/", exclude, name="staff-reviews-exclude"),
    path(f"{REVIEWS}<slug:review_id>/restore/", restore, name="staff-reviews-restore"),
    path(f"{REVIEWS}<slug:review_id>/replies/<int:member_id>/", moderate_reply, name="staff-reviews-reply"),
    path(f"{REVIEWS}<slug:review_id>/report/", settle_report, name="staff-reviews-report"),
    path(f"{REVIEWS}<slug:review_id>/take-back/", take_back, name="staff-reviews-take-back"),
]
