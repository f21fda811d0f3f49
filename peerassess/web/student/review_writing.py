"""Writing one review: the answer beside its rubric."""

import re

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from peerassess.assignments.marks import Mark
from peerassess.assignments.models import Assignment
from peerassess.courses.access import STUDENTS
from peerassess.courses.models import Membership
from peerassess.grades.revision_view import revision_for_reviewer
from peerassess.markup import display_cautions
from peerassess.refusals import Refused, StaleDraft
from peerassess.reviews.access import access_own_review
from peerassess.reviews.allocation.leases import NothingToReview, lease_review
from peerassess.reviews.asked_comments import Topic, asked_comments_of, asks_for_comments, required_topics
from peerassess.reviews.models import Review
from peerassess.reviews.own_reviews import AnswerToReview, review_view_for
from peerassess.reviews.writing import (
    comments_in,
    decline_review,
    finish_review,
    keepable_words_in,
    merged_draft,
    names_in,
    repeat_warnings,
    save_draft,
)
from peerassess.web.autosave import autosaved, posted_bases, posted_revision
from peerassess.web.forms import posted
from peerassess.web.passage_comments import reviewer_margins
from peerassess.web.rules import Request, assignment_page
from peerassess.web.student.review_form import ReviewForm

MARK_FIELD = re.compile(r"q\d{1,20}-(criterion-\d{1,20}|value|((criterion|prompt)-\d{1,20}-)?comment)")


@assignment_page(STUDENTS)
@never_cache
def write(request: Request, member: Membership, assignment: Assignment, review_id: str) -> HttpResponse:
    review = access_own_review(member, assignment, review_id)
    error, revision, kept_words, keepable_words = "", review.revision, review.kept_words, review.kept_words
    names: list[str] = []
    cautions: list[str] = []
    if request.method == "POST":
        kept_words = request.POST.getlist("kept_words")
        try:
            # First of all, so that nothing typed is lost whatever else goes wrong.
            revision = posted_revision(request) if "revision" in request.POST else revision
            revision = save_draft(review, _typed(request), revision)
            marks, asked = _posted(request, review)
            comments = comments_in(review, marks, asked)
            keepable_words = keepable_words_in(member, review, comments)
            repeats: list[str] = []
            if "despite_name" not in request.POST:
                names = names_in(member, review, comments, kept_words)
                cautions = [caution for comment in comments for caution in display_cautions(comment)]
                repeats = repeat_warnings(review, comments)
                cautions += repeats if asks_for_comments(review) else []
            if not (names or cautions):
                finish_review(member, review, marks, kept_words, asked)
                messages.success(request, _("Your review is saved. You can correct it until the deadline."))
                for warning in repeats:
                    messages.warning(request, warning)
                return redirect("reviews", assignment.public_id)
        except Refused as refusal:
            error = str(refusal)
    try:
        review_view = review_view_for(member, review)
    except Refused as refusal:
        messages.warning(request, str(refusal))
        return redirect("reviews", assignment.public_id)
    required = required_topics(review)
    margins = reviewer_margins(request, review, review_view.is_editable)
    context = {
        "review_view": review_view,
        "revision_view": revision_for_reviewer(review),
        "answers": [
            (each, _form(request, review, each, required), margins[each.question.pk])
            for each in review_view.answers
        ],
        "revision": revision,
        "base": request.POST.get("base", ""),
        "has_draft": bool(review.draft),
        "is_blank": all(to_review.answer.is_blank for to_review in review_view.answers),
        "error": error,
        "names": names,
        "cautions": cautions,
        "keepable_words": keepable_words,
        "kept_words": kept_words,
    }
    return render(request, "student/reviews/write.html", context)


@assignment_page(STUDENTS)
@require_POST
def autosave(request: Request, member: Membership, assignment: Assignment, review_id: str) -> HttpResponse:
    review = access_own_review(member, assignment, review_id)

    def save() -> tuple[int, dict[str, str]]:
        revision, values = posted_revision(request), _typed(request)
        saved = review.draft or _as_finished(review)
        if (bases := posted_bases(request)) is not None:
            revision = review.revision
            values = merged_draft(review, values, bases, saved, "keep_both" in request.POST)
        try:
            return save_draft(review, values, revision), values
        except StaleDraft as stale:
            stale.values = stale.values or saved
            raise

    return autosaved(request, save)


@assignment_page(STUDENTS)
@require_POST
def decline(request: Request, member: Membership, assignment: Assignment, review_id: str) -> HttpResponse:
    decline_review(member, access_own_review(member, assignment, review_id), request.POST.get("reason", ""))
    try:
        other = lease_review(member, assignment)
    except NothingToReview:
        messages.success(request, _("Staff have been told. It does not count against you."))
        return redirect("reviews", assignment.public_id)
    messages.success(request, _("Staff have been told. Here is another piece of work."))
    return redirect("reviews-write", assignment.public_id, other.public_id)


def _typed(request: Request) -> dict[str, str]:
    return {name: request.POST.get(name, "") for name in request.POST if MARK_FIELD.fullmatch(name)}


def _form(request: Request, review: Review, to_review: AnswerToReview, required: set[Topic]) -> ReviewForm:
    mark = to_review.mark
    form = ReviewForm(
        review.assignment,
        to_review.question,
        posted(request),
        written=to_review.asked_comments,
        required=required,
        **{"levels": mark.levels, "value": mark.value, "comment": mark.comment} if mark else {},
    )
    if review.draft:
        form.initial = {field.name: review.draft.get(field.html_name, "") for field in form}
    return form


def _posted(request: Request, review: Review) -> tuple[dict[int, Mark], dict[Topic, str]]:
    required = required_topics(review)
    forms = [
        ReviewForm(review.assignment, each.question, request.POST, required=required)
        for each in review.answers
    ]
    if not all(form.is_valid() for form in forms):
        raise Refused(_("The review is not finished yet. See what is marked below."))
    asked = {topic: text for form in forms for topic, text in form.asked_comments().items()}
    return {form.question.pk: form.mark() for form in forms}, asked


def _as_finished(review: Review) -> dict[str, str]:
    """The form's fields for a review that another tab has finished, and that therefore has no draft."""
    written = asked_comments_of(review)
    forms = (
        ReviewForm(
            review.assignment,
            each.answer.question,
            written=written,
            levels=each.levels,
            value=each.value,
            comment=each.comment,
        )
        for each in review.scores.select_related("answer__question")
    )
    return {
        field.html_name: "" if field.value() is None else str(field.value())
        for form in forms
        for field in form
    }


REVIEW = "assignments/<slug:assignment_id>/reviews/<slug:review_id>/"
urlpatterns = [
    path(REVIEW, write, name="reviews-write"),
    path(f"{REVIEW}draft/", autosave, name="reviews-draft"),
    path(f"{REVIEW}decline/", decline, name="reviews-decline"),
]
