"""Comments on passages as they stand beside an answer, for components/commented_answer.html."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from django.db.models import Q
from django.utils.translation import gettext as _

from peerassess.courses.models import Membership
from peerassess.reviews.models import Comment, Review
from peerassess.submissions.display import writers_of
from peerassess.submissions.models import Answer
from peerassess.submissions.passages import Passage, Passages

STAFF = 0  # In place of a reviewer's number.
COLOURS = 5


@dataclass(frozen=True)
class MarginComment:
    text: str
    passage: Passage
    writer: str = ""
    number: int = STAFF
    key: str = ""  # Only its writer gets this, who changes it by that.
    review_id: str = ""  # Only staff get this.

    @property
    def colour(self) -> int:
        return colour_of(self.number)


@dataclass(frozen=True)
class Margin:
    comments: list[MarginComment] = field(default_factory=list)
    address: str = ""  # Where the reader's own comments are saved, if they may write any.


def colour_of(number: int) -> int:
    return number and (number - 1) % COLOURS + 1


def reviewer_label(number: int) -> str:
    return _("Reviewer %(number)s") % {"number": number}


def in_reading_order(comments: Iterable[MarginComment]) -> list[MarginComment]:
    """Never by age, which would tell an author who reviewed first. Those without a place come last."""
    return sorted(comments, key=lambda each: (not each.passage.anchor, each.passage.order, each.number))


def passages_for_reviewer(review: Review, answer: Answer) -> Passages:
    return Passages(answer, None if review.kind == Review.Kind.SELF else writers_of(review.submission))


def passages_for_staff(answer: Answer, *, masked: bool) -> Passages:
    return Passages(answer, writers_of(answer.submission) if masked else None)


def comments_of_review(review: Review) -> dict[int, list[MarginComment]]:
    """By question id, as their writer reads them."""
    comments = list(review.comments.on_passages())
    found = {}
    for answer in Answer.objects.filter(pk__in={each.answer_id for each in comments}).defer(
        "attachment_text"
    ):
        passages = passages_for_reviewer(review, answer)
        found[answer.question_id] = in_reading_order(
            MarginComment(each.text, passages.find(each.anchor), _("You"), key=each.key)
            for each in comments
            if each.answer_id == answer.pk
        )
    return found


def comments_for_staff(
    marker: Membership, answer: Answer, reviews: Iterable[Review] = (), *, masked: bool = False
) -> list[MarginComment]:
    """Those of all staff, and of these reviews, which are numbered in this order."""
    numbers = {review.pk: number for number, review in enumerate(reviews, 1)}
    rows = answer.comments.on_passages().filter(Q(marker__isnull=False) | Q(review__in=numbers))
    if not (comments := list(rows.select_related("marker", "review__grader"))):
        return []
    passages = passages_for_staff(answer, masked=masked)

    def shown(comment: Comment) -> MarginComment:
        passage = passages.find(comment.anchor)
        if not (review := comment.review):
            is_own = comment.marker_id == marker.pk
            writer = _("You") if is_own else str(comment.marker)
            return MarginComment(comment.text, passage, writer, key=comment.key if is_own else "")
        writer = reviewer_label(numbers[review.pk]) if masked else str(review.grader)
        if review.kind == Review.Kind.SELF:
            writer = _("Self-assessment")
        elif review.excluded_at:
            writer = _("%s (excluded)") % writer
        return MarginComment(comment.text, passage, writer, numbers[review.pk], review_id=review.public_id)

    return in_reading_order(map(shown, comments))
