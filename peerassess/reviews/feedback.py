"""What authors read of the reviews of their work, and what they can say back."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Protocol

from django.db.models import Exists, OuterRef, Prefetch
from django.utils.translation import gettext as _

from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.refusals import Conflict, Refused
from peerassess.reviews.models import Flag, Rating, Review, Score
from peerassess.reviews.moderation import checked_reason
from peerassess.submissions.authors import names_of
from peerassess.submissions.models import Answer
from peerassess.submissions.names import Names
from peerassess.submissions.passages import Passage, Passages, StoredAnchor

Helpfulness = Rating.Helpfulness


class WrittenComment(Protocol):
    """A `Comment`, or a release's copy of one."""

    @property
    def text(self) -> str: ...
    @property
    def criterion_id(self) -> int | None: ...
    @property
    def prompt_id(self) -> int | None: ...
    @property
    def anchor(self) -> StoredAnchor | None: ...


@dataclass(frozen=True)
class ReceivedComment:
    text: str
    criterion_id: int | None = None
    prompt_id: int | None = None
    passage: Passage | None = None


class CommentReader:
    """Reads the comments on one submission for its authors or, `hiding` their names, for someone else."""

    def __init__(self, submission_id: int | None, hiding: Names | None = None) -> None:
        self._submission_id, self._hiding = submission_id, hiding

    def read(
        self, question_id: int, comments: Iterable[WrittenComment], writer: Names | None = None
    ) -> tuple[ReceivedComment, ...]:
        """With their writer's names hidden, and in the order of the work, not that of writing."""
        received = [
            ReceivedComment(
                writer.mask(each.text) if writer else each.text,
                each.criterion_id,
                each.prompt_id,
                self._passages[question_id].find(each.anchor) if each.anchor else None,
            )
            for each in comments
        ]
        return tuple(sorted(received, key=lambda each: each.passage.order if each.passage else ()))

    @cached_property
    def _passages(self) -> dict[int, Passages]:
        answers = Answer.objects.filter(submission=self._submission_id).defer("attachment_text")
        return {
            each.question_id: Passages(each, self._hiding) for each in answers.prefetch_related("attachments")
        }


@dataclass(frozen=True)
class PeerMark:
    question_id: int
    value: Decimal | None
    levels: tuple[int, ...]
    comment: str
    comments: tuple[ReceivedComment, ...] = ()  # On criteria, prompts and passages.


@dataclass(frozen=True)
class PeerFeedback:
    """One review, with nothing that tells who wrote it or when."""

    public_id: str
    number: int
    marks: tuple[PeerMark, ...]
    flagged: bool
    # What this author said of it.
    helpfulness: int | None = None
    reply: str = ""
    is_reply_removed: bool = False

    @property
    def has_comments(self) -> bool:
        return any(mark.comment or mark.comments for mark in self.marks)


def feedback_for(
    author: Membership, assignment: Assignment, hiding: Names | None = None
) -> list[PeerFeedback]:
    """The reviews of this student's work that count. The caller decides whether it is time to show them."""
    reviews = (
        assignment.reviews.done()
        .filter(submission__authorships__member=author)
        .annotate(flagged=Exists(Flag.objects.filter(review=OuterRef("pk"), raised_by=author)))
        .select_related("grader__user")
        # Where reviews are read as they arrive, a new one must not renumber the others.
        .order_by(*(["first_finished_at"] if assignment.is_feedback_only else []), "public_id")
    )
    scores = Score.objects.select_related("answer").order_by("answer__question__position", "answer__question")
    found = list(reviews.prefetch_related(Prefetch("scores", scores), "comments"))
    reader = CommentReader(found[0].submission_id if found else None, hiding)
    said = {
        each.review_id: (each.helpfulness, each.reply, each.reply_removed_at is not None)
        for each in Rating.objects.filter(review__in=found, author=author)
    }
    return [
        PeerFeedback(
            review.public_id, number, _marks(review, reader), review.flagged, *said.get(review.pk, ())
        )
        for number, review in enumerate(found, 1)
    ]


def flag_review(author: Membership, review: Review, reason: str) -> Flag:
    if not (reason := checked_reason(reason)):
        raise Refused(_("Say what is wrong with the review, so that staff know what to look at."))
    refuse_unless_received(author, review)
    flag, is_new = Flag.objects.get_or_create(review=review, raised_by=author, defaults={"reason": reason})
    if not is_new:
        raise Conflict(_("You have already flagged this review."))
    return flag


def refuse_unless_received(author: Membership, review: Review) -> None:
    if not Review.objects.done().filter(pk=review.pk, submission__authorships__member=author).exists():
        raise Refused(_("That is not a review of your work."))


def _marks(review: Review, reader: CommentReader) -> tuple[PeerMark, ...]:
    grader = names_of([review.grader]).keeping(review.kept_words)

    def mark(score: Score) -> PeerMark:
        question_id = score.answer.question_id
        comments = (each for each in review.comments.all() if each.answer_id == score.answer_id)
        received = reader.read(question_id, comments, grader)
        return PeerMark(question_id, score.value, tuple(score.levels), grader.mask(score.comment), received)

    return tuple(map(mark, review.scores.all()))
