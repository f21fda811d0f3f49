from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from peerassess.api.anchors import AnchorSerializer, ShownAnchorField
from peerassess.api.fields import Shape
from peerassess.api.operations import ASSIGNMENT, MINE, operation, route
from peerassess.assignments.marks import MAX_COMMENT_LENGTH
from peerassess.assignments.models import Assignment
from peerassess.courses.access import STAFF, STUDENTS
from peerassess.courses.models import Membership
from peerassess.refusals import Conflict
from peerassess.reviews.access import access_own_review, access_reviewed_answer
from peerassess.reviews.barriers import barrier
from peerassess.reviews.margins import MarginComment, comments_for_staff, comments_of_review
from peerassess.reviews.models import Review
from peerassess.reviews.own_reviews import refuse_unless_readable
from peerassess.reviews.passage_comments import CommentEdit, save_review_comment, save_staff_comment
from peerassess.reviews.writing import names_in
from peerassess.rules import in_assignment
from peerassess.submissions.access import access_answer
from peerassess.submissions.handing_in import NeedsConfirmation


class PassageCommentSerializer(Shape):
    id = serializers.CharField(source="key", help_text="Empty for someone else's.")
    text = serializers.CharField()
    anchor = ShownAnchorField(
        source="passage.anchor", allow_null=True, help_text="Null if the passage is gone."
    )


class SignedCommentSerializer(PassageCommentSerializer):
    writer = serializers.CharField()
    review = serializers.CharField(source="review_id", help_text="Empty for one by staff.")


class NewCommentSerializer(Shape):
    text = serializers.CharField(max_length=MAX_COMMENT_LENGTH)
    anchor = AnchorSerializer(required=False, help_text="For a new comment. None changes its passage.")


class NewReviewCommentSerializer(NewCommentSerializer):
    despite_warnings = serializers.BooleanField(default=False, help_text="Although it names you.")


@operation(in_assignment(STUDENTS), lists=PassageCommentSerializer)
def list_review_comments(
    student: Membership, assignment: Assignment, review_id: str, question_id: int
) -> list[MarginComment]:
    """Your comments on passages of this answer, in the order of the work."""
    review = access_own_review(student, assignment, review_id)
    refuse_unless_readable(review, barrier(student, assignment))
    return comments_of_review(review).get(access_reviewed_answer(review, question_id).question_id, [])


@operation(in_assignment(STUDENTS), takes=NewReviewCommentSerializer, gives=PassageCommentSerializer)
def put_review_comment(
    student: Membership,
    assignment: Assignment,
    review_id: str,
    question_id: int,
    comment_id: str,
    data: dict[str, Any],
) -> MarginComment:
    """Add a comment under an id that you choose, or reword it. It counts once the review is finished."""
    review = access_own_review(student, assignment, review_id)
    answer = access_reviewed_answer(review, question_id)
    if not data.pop("despite_warnings") and (names := names_in(student, review, [data["text"]])):
        warning = _("Your comments name you: %s. We will hide that from the author.")
        raise NeedsConfirmation([warning % ", ".join(names)])
    save_review_comment(student, review, answer, CommentEdit(comment_id, **data))
    return _with_id(comment_id, comments_of_review(review).get(question_id, []))


@operation(in_assignment(STUDENTS))
def delete_review_comment(
    student: Membership, assignment: Assignment, review_id: str, question_id: int, comment_id: str
) -> None:
    review = access_own_review(student, assignment, review_id)
    save_review_comment(student, review, access_reviewed_answer(review, question_id), CommentEdit(comment_id))


@operation(in_assignment(STAFF), lists=SignedCommentSerializer)
def list_passage_comments(staff: Membership, assignment: Assignment, answer_id: int) -> list[MarginComment]:
    """Those of staff and of finished reviews, in the order of the work."""
    answer = access_answer(assignment, answer_id)
    return comments_for_staff(staff, answer, answer.submission.reviews.filter(state=Review.State.FINISHED))


@operation(in_assignment(STAFF), takes=NewCommentSerializer, gives=PassageCommentSerializer)
def put_staff_comment(
    staff: Membership, assignment: Assignment, answer_id: int, comment_id: str, data: dict[str, Any]
) -> MarginComment:
    """Add a comment under an id that you choose, or reword it. Its authors read it with the next release."""
    answer = access_answer(assignment, answer_id)
    save_staff_comment(staff, answer, CommentEdit(comment_id, **data))
    return _with_id(comment_id, comments_for_staff(staff, answer))


@operation(in_assignment(STAFF))
def delete_staff_comment(staff: Membership, assignment: Assignment, answer_id: int, comment_id: str) -> None:
    """One of your own."""
    save_staff_comment(staff, access_answer(assignment, answer_id), CommentEdit(comment_id))


def _with_id(comment_id: str, comments: list[MarginComment]) -> MarginComment:
    if found := [each for each in comments if each.key == comment_id]:
        return found[0]
    raise Conflict(_("The comment was deleted just now."))


OF_REVIEW = f"{MINE}reviews/<slug:review_id>/questions/<int:question_id>/comments/"
OF_ANSWER = f"{ASSIGNMENT}answers/<int:answer_id>/comments/"
urlpatterns = [
    route(OF_REVIEW, get=list_review_comments),
    route(f"{OF_REVIEW}<slug:comment_id>/", put=put_review_comment, delete=delete_review_comment),
    route(OF_ANSWER, get=list_passage_comments),
    route(f"{OF_ANSWER}<slug:comment_id>/", put=put_staff_comment, delete=delete_staff_comment),
]
