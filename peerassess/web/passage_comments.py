"""The server's half of static/js/comments/saving.js, for reviewers and for staff.

A comment is posted whole: its `key`, `text` and `anchor`, and as `base` the texts that it was edited from.
The answer has the `text` that is saved, which another tab may have added to, and perhaps a `warning`.
"""

from collections.abc import Iterable

import msgspec
from django.http import HttpRequest, JsonResponse
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from peerassess.assignments.models import Assignment
from peerassess.courses.access import STAFF, STUDENTS
from peerassess.courses.models import Membership
from peerassess.markup import display_cautions
from peerassess.refusals import Refused
from peerassess.reviews.access import access_own_review, access_reviewed_answer
from peerassess.reviews.margins import Margin, comments_for_staff, comments_of_review
from peerassess.reviews.models import Review
from peerassess.reviews.passage_comments import CommentEdit, save_review_comment, save_staff_comment
from peerassess.reviews.writing import names_in
from peerassess.submissions.access import access_answer
from peerassess.submissions.models import Answer
from peerassess.web.rules import Request, assignment_page
from peerassess.web.staff.grades.queue_session import hides_names


def reviewer_margins(request: Request, review: Review, is_editable: bool) -> dict[int, Margin]:
    """By question id."""
    comments = comments_of_review(review)
    can_write = is_editable and not request.member.course.archived_at

    def margin(question_id: int) -> Margin:
        ids = [request.assignment.public_id, review.public_id, question_id]
        return Margin(
            comments.get(question_id, []), reverse("reviews-comment", args=ids) if can_write else ""
        )

    return {each.question_id: margin(each.question_id) for each in review.answers}


def staff_margin(request: Request, answer: Answer, reviews: Iterable[Review] = ()) -> Margin:
    """With the comments of all staff, and of these reviews."""
    comments = comments_for_staff(request.member, answer, reviews, masked=hides_names(request))
    if request.member.course.archived_at or not Answer.objects.in_pool().filter(pk=answer.pk).exists():
        return Margin(comments)
    return Margin(comments, reverse("staff-grades-comment", args=[request.assignment.public_id, answer.pk]))


@assignment_page(STUDENTS)
@require_POST
def reviewer_comment(
    request: Request, member: Membership, assignment: Assignment, review_id: str, question_id: int
) -> JsonResponse:
    review = access_own_review(member, assignment, review_id)
    text = save_review_comment(member, review, access_reviewed_answer(review, question_id), _posted(request))
    warnings = display_cautions(text)
    if names := names_in(member, review, [text]):
        warning = _(
            "This seems to name you: “%s”. Reviews are anonymous, so the author will see that hidden."
        )
        warnings.insert(0, warning % ", ".join(names))
    return JsonResponse({"text": text, "warning": " ".join(warnings)})


@assignment_page(STAFF)
@require_POST
def staff_comment(
    request: Request, member: Membership, assignment: Assignment, answer_id: int
) -> JsonResponse:
    answer = access_answer(assignment, answer_id)
    text = save_staff_comment(member, answer, _posted(request), masked=hides_names(request))
    return JsonResponse({"text": text, "warning": " ".join(display_cautions(text))})


def _posted(request: HttpRequest) -> CommentEdit:
    try:
        anchor = msgspec.json.decode(request.POST.get("anchor") or "null")
        bases = msgspec.json.decode(request.POST.get("base") or "[]", type=list[str])
    except (msgspec.DecodeError, RecursionError):
        raise Refused(_("The comment did not arrive whole. Copy your text and reload.")) from None
    return CommentEdit(request.POST.get("key", ""), request.POST.get("text", ""), anchor, bases)


ASSIGNMENT = "assignments/<slug:assignment_id>/"
urlpatterns = [
    path(
        f"{ASSIGNMENT}reviews/<slug:review_id>/questions/<int:question_id>/comment/",
        reviewer_comment,
        name="reviews-comment",
    ),
    path(f"staff/{ASSIGNMENT}answers/<int:answer_id>/comment/", staff_comment, name="staff-grades-comment"),
]
