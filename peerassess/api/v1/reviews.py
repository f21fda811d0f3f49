from statistics import median_low
from typing import Any

from django.db.models import Prefetch, prefetch_related_objects
from django.http import FileResponse
from rest_framework import serializers

from peerassess.api.fields import IdField, MarkSerializer, ModelShape, PublicIdField, ReasonSerializer, Shape
from peerassess.api.formats import Rows
from peerassess.api.operations import ASSIGNMENT, operation, route
from peerassess.assignments.models import Assignment
from peerassess.courses.access import STAFF
from peerassess.courses.models import Membership
from peerassess.reviews import moderation
from peerassess.reviews.access import access_rating, access_review
from peerassess.reviews.comment_lists import Weakness, comments_file, reviews_with
from peerassess.reviews.models import Comment, Flag, Rating, Review, Score
from peerassess.rules import in_assignment


class PeerScoreSerializer(MarkSerializer):
    answer = IdField(source="answer_id")
    question = IdField(source="answer.question_id")


class FlagSerializer(ModelShape):
    class Meta:
        model = Flag
        fields = ["raised_by", "reason", "raised_at", "resolved_at"]


class AuthorRatingSerializer(ModelShape):
    class Meta:
        model = Rating
        fields = ["author", "helpfulness", "counted_helpfulness", "reply", "reply_removed_at"]
        extra_kwargs = {"counted_helpfulness": {"help_text": "Given in the time to rate, before any score."}}


class ReviewCommentSerializer(ModelShape):
    """On a `criterion`, in answer to a `prompt`, or with neither, on a passage."""

    class Meta:
        model = Comment
        fields = ["answer", "criterion", "prompt", "text"]


class ReviewSerializer(ModelShape):
    id = PublicIdField(source="public_id")
    submission = PublicIdField(source="submission.public_id")
    marks = PeerScoreSerializer(source="scores", many=True)
    comments = ReviewCommentSerializer(many=True, help_text="Besides the overall ones in `marks`.")
    flags = FlagSerializer(many=True)
    ratings = AuthorRatingSerializer(many=True)
    helpfulness = serializers.SerializerMethodField(help_text="The median of its authors' `ratings`.")

    class Meta:
        model = Review
        fields = [
            *("id", "submission", "grader", "kind", "state", "marks", "flags", "ratings", "helpfulness"),
            *("decline_reason", "opened_at", "expires_at", "finished_at", "excluded_at"),
            *("comments", "comment_words", "repeats_comment"),
        ]

    def get_helpfulness(self, review: Review) -> int | None:
        given = [each.helpfulness for each in review.ratings.all()]
        return median_low(given) if given else None


class ReviewFilters(Shape):
    grader = IdField(required=False)
    submission = PublicIdField(source="submission__public_id", required=False)
    state = serializers.ChoiceField(Review.State.choices, required=False)
    comments = serializers.ChoiceField(Weakness.choices, required=False, help_text="Among those that count.")


@operation(in_assignment(STAFF), filters=ReviewFilters, lists=ReviewSerializer)
def list_reviews(staff: Membership, assignment: Assignment, filters: dict[str, Any]) -> Rows:
    """Only finished peer reviews that are not excluded count for grades."""
    weakness = filters.pop("comments", None)
    reviews = reviews_with(assignment, weakness) if weakness else assignment.reviews.all()
    return Rows(reviews.filter(**filters).select_related("submission").order_by("pk"), _in_full)


@operation(in_assignment(STAFF), gives=ReviewSerializer)
def get_review(staff: Membership, assignment: Assignment, review_id: str) -> Review:
    return _in_full([access_review(assignment, review_id)])[0]


@operation(in_assignment(STAFF), takes=ReasonSerializer)
def exclude_review(staff: Membership, assignment: Assignment, review_id: str, data: dict[str, Any]) -> None:
    """Its author no longer sees it, and later runs leave it out."""
    moderation.exclude_review(staff, access_review(assignment, review_id), **data)


@operation(in_assignment(STAFF))
def restore_review(staff: Membership, assignment: Assignment, review_id: str) -> None:
    moderation.restore_review(staff, access_review(assignment, review_id))


@operation(in_assignment(STAFF), sends_file=True)
def download_comments(staff: Membership, assignment: Assignment) -> FileResponse:
    """A CSV file with a row for each comment of each finished peer review."""
    return comments_file(assignment)


@operation(in_assignment(STAFF))
def remove_reply(staff: Membership, assignment: Assignment, review_id: str, member_id: int) -> None:
    """Hide this author's reply from the reviewer. Their rating stands."""
    moderation.remove_reply(staff, access_rating(assignment, review_id, member_id))


@operation(in_assignment(STAFF))
def restore_reply(staff: Membership, assignment: Assignment, review_id: str, member_id: int) -> None:
    moderation.restore_reply(staff, access_rating(assignment, review_id, member_id))


def _in_full(reviews: list[Review]) -> list[Review]:
    scores = Score.objects.select_related("answer").defer("answer__text", "answer__attachment_text")
    prefetch_related_objects(
        reviews, Prefetch("scores", scores.order_by("answer")), "comments", "flags", "ratings"
    )
    return reviews


REVIEW = f"{ASSIGNMENT}reviews/<slug:review_id>/"
urlpatterns = [
    route(f"{ASSIGNMENT}reviews/", get=list_reviews),
    route(REVIEW, get=get_review),
    route(f"{REVIEW}exclusion/", put=exclude_review, delete=restore_review),
    route(f"{REVIEW}replies/<int:member_id>/removal/", put=remove_reply, delete=restore_reply),
    route(f"{ASSIGNMENT}review-comments/", get=download_comments),
]
