from typing import Any

from django.db.models import Prefetch
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from peerassess.api.fields import (
    AttachmentSerializer,
    IdField,
    KeptWords,
    MarkSerializer,
    PublicIdField,
    QuestionMarkSerializer,
    ReasonSerializer,
    Shape,
)
from peerassess.api.formats import Rows
from peerassess.api.operations import MINE, operation, route
from peerassess.api.revisions import RevisionViewSerializer
from peerassess.assignments.access import access_question
from peerassess.assignments.marks import MAX_COMMENT_LENGTH, make_mark, peer_mark
from peerassess.assignments.models import Assignment, CommentPrompt, Criterion
from peerassess.courses.access import STUDENTS
from peerassess.courses.models import Membership
from peerassess.grades.revision_view import revision_for_reviewer
from peerassess.refusals import Refused
from peerassess.reviews import practice, writing
from peerassess.reviews.access import access_example, access_own_review
from peerassess.reviews.allocation import leases
from peerassess.reviews.asked_comments import Topic, asks_for_comments
from peerassess.reviews.models import Example, PracticeReview, Rating, Review
from peerassess.reviews.own_reviews import (
    AnswerToReview,
    OwnReview,
    ReviewStatus,
    own_reviews,
    review_view_for,
)
from peerassess.rules import in_assignment
from peerassess.submissions.handing_in import NeedsConfirmation


class ReceivedRatingSerializer(Shape):
    helpfulness = serializers.ChoiceField(Rating.Helpfulness.choices)
    is_counted = serializers.BooleanField(help_text="Whether it enters your grade as reviewer.")
    replies = serializers.ListField(child=serializers.CharField(), help_text="With names hidden.")


class AskedCommentSerializer(Shape):
    """A comment on a `criterion`, or the answer to a `prompt`."""

    criterion = IdField(default=None, allow_null=True)
    prompt = IdField(default=None, allow_null=True)
    about = serializers.CharField(read_only=True, help_text="The criterion's title, or the prompt.")
    text = serializers.CharField(max_length=MAX_COMMENT_LENGTH, allow_blank=True)


class OwnReviewSerializer(Shape):
    id = PublicIdField(source="public_id")
    standing = serializers.ChoiceField(ReviewStatus.choices, source="status")
    is_self_assessment = serializers.BooleanField()
    expires_at = serializers.DateTimeField(allow_null=True, help_text="Then someone else may get the work.")
    finished_at = serializers.DateTimeField(allow_null=True)
    rating = ReceivedRatingSerializer(allow_null=True, help_text="What its author made of it.")


class PartSerializer(Shape):
    question = IdField(source="question.pk")
    reference = serializers.CharField(source="question.reference")
    text = serializers.CharField(source="answer.text", help_text="With its authors' names hidden.")
    attachments = AttachmentSerializer(source="answer.attachments", many=True)
    mark = MarkSerializer(allow_null=True)
    asked_comments = serializers.SerializerMethodField(help_text="What you are asked to write about.")

    @extend_schema_field(AskedCommentSerializer(many=True))
    def get_asked_comments(self, to_review: AnswerToReview) -> list[dict[str, Any]]:
        return [
            {
                "criterion": topic.pk if isinstance(topic, Criterion) else None,
                "prompt": topic.pk if isinstance(topic, CommentPrompt) else None,
                "about": str(topic),
                "text": text,
            }
            for topic, text in to_review.asked_comments.items()
        ]


class ReviewSheetSerializer(Shape):
    review = OwnReviewSerializer()
    is_editable = serializers.BooleanField()
    answers = PartSerializer(many=True)
    revision = RevisionViewSerializer(allow_null=True, help_text="Null unless the assignment is a revision.")
    words_needed = serializers.IntegerField(help_text="Different ones, in all its comments together.")
    warnings = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="After finishing: the repeated comments."
    )


class ReviewStartSerializer(Shape):
    kind = serializers.ChoiceField(Review.Kind.choices, default=Review.Kind.PEER.value)


class FinishedReviewSerializer(Shape):
    marks = QuestionMarkSerializer(many=True)
    asked_comments = AskedCommentSerializer(many=True, required=False, help_text="Those left out stay.")
    despite_warnings = serializers.BooleanField(
        default=False, help_text="Although a comment names you, or is repeated."
    )
    kept_words = KeptWords()


class ExampleSerializer(Shape):
    id = PublicIdField(source="public_id")
    question = IdField(source="question_id")
    text = serializers.CharField()
    mark = MarkSerializer(allow_null=True, help_text="Yours.")
    staff_mark = MarkSerializer(allow_null=True, help_text="Shown once you have given yours.")


@operation(in_assignment(STUDENTS), lists=OwnReviewSerializer)
def list_own_reviews(student: Membership, assignment: Assignment) -> list[OwnReview]:
    return own_reviews(student, assignment)


@operation(in_assignment(STUDENTS), takes=ReviewStartSerializer, gives=ReviewSheetSerializer)
def start_review(student: Membership, assignment: Assignment, data: dict[str, Any]) -> dict[str, Any]:
    """The review to write now: one that you hold and have not finished, else a new one."""
    begin = writing.begin_self_assessment if data["kind"] == Review.Kind.SELF else leases.lease_review
    return get_own_review.function(student, assignment, begin(student, assignment).public_id)


@operation(in_assignment(STUDENTS), gives=ReviewSheetSerializer)
def get_own_review(student: Membership, assignment: Assignment, review_id: str) -> dict[str, Any]:
    return _sheet(student, access_own_review(student, assignment, review_id))


@operation(in_assignment(STUDENTS), takes=FinishedReviewSerializer, gives=ReviewSheetSerializer)
def finish_review(
    student: Membership, assignment: Assignment, review_id: str, data: dict[str, Any]
) -> dict[str, Any]:
    """A mark for every answer. Until the deadline, sending it again corrects the review.

    In a round without grades a mark needs no `levels`, and has no `value`.
    Where the assignment asks for comments, a repeated one needs `despite_warnings`.
    """
    review = access_own_review(student, assignment, review_id)
    marks = {
        pk: peer_mark(assignment, access_question(assignment, pk), **mark)
        for pk, mark in data["marks"].items()
    }
    kept_words, asked = data.get("kept_words"), _asked_comments(review, data.get("asked_comments", []))
    comments = writing.comments_in(review, marks, asked)
    repeats = writing.repeat_warnings(review, comments)
    warnings = [*repeats] if asks_for_comments(review) else []
    if names := writing.names_in(student, review, comments, kept_words):
        warning = _("Your comments name you: %s. We will hide that from the author.")
        warnings.insert(0, warning % ", ".join(names))
    if warnings and not data["despite_warnings"]:
        raise NeedsConfirmation(warnings)
    writing.finish_review(student, review, marks, kept_words, asked)
    return _sheet(student, review) | {"warnings": repeats}


@operation(in_assignment(STUDENTS), takes=ReasonSerializer)
def decline_review(student: Membership, assignment: Assignment, review_id: str, data: dict[str, Any]) -> None:
    """Report blank or off-topic work to staff. It costs you nothing, and you can start another."""
    writing.decline_review(student, access_own_review(student, assignment, review_id), data["reason"])


@operation(in_assignment(STUDENTS), lists=ExampleSerializer)
def list_examples(student: Membership, assignment: Assignment) -> Rows:
    """Answers that staff have scored, to practise on. The list is empty until you may review."""
    attempts = Prefetch("attempts", student.practice_reviews.all())
    examples = practice.readable_examples(student, assignment)
    return Rows(
        examples.prefetch_related(attempts, "question__criteria__levels"),
        lambda page: [_example(each, next(iter(each.attempts.all()), None)) for each in page],
    )


@operation(in_assignment(STUDENTS), takes=MarkSerializer, gives=ExampleSerializer)
def practise(
    student: Membership, assignment: Assignment, example_id: str, data: dict[str, Any]
) -> dict[str, Any]:
    example = access_example(assignment, example_id)
    mark = make_mark(example.question, **data)
    return _example(example, practice.practise(student, assignment, example, mark))


def _sheet(student: Membership, review: Review) -> dict[str, Any]:
    return vars(review_view_for(student, review)) | {"revision": revision_for_reviewer(review)}


def _asked_comments(review: Review, given: list[dict[str, Any]]) -> dict[Topic, str]:
    topics: dict[tuple[int | None, int | None], Topic] = {}
    for answer in review.answers:
        topics |= {(each.pk, None): each for each in answer.question.criteria.all()}
        topics |= {(None, each.pk): each for each in answer.question.comment_prompts.all()}
    texts = {(each["criterion"], each["prompt"]): each["text"] for each in given}
    if texts.keys() - topics.keys():
        raise Refused(_("Each asked comment must name one criterion or one prompt of this assignment."))
    if len(texts) < len(given):
        raise Refused(_("A criterion or a prompt is listed twice."))
    return {topics[ids]: text for ids, text in texts.items()}


def _example(example: Example, attempt: PracticeReview | None) -> dict[str, Any]:
    return vars(example) | {
        "mark": attempt,
        "staff_mark": attempt and (practice.staff_mark(example) or example),
    }


urlpatterns = [
    route(f"{MINE}reviews/", get=list_own_reviews, post=start_review),
    route(f"{MINE}reviews/<slug:review_id>/", get=get_own_review, put=finish_review),
    route(f"{MINE}reviews/<slug:review_id>/decline/", post=decline_review),
    route(f"{MINE}examples/", get=list_examples),
    route(f"{MINE}examples/<slug:example_id>/practise/", post=practise),
]
