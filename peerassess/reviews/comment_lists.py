"""All that reviewers wrote, for staff to read, sift and download."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from decimal import Decimal
from io import BytesIO

from django.db import models
from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from django.http import FileResponse
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from peerassess.assignments.models import Assignment
from peerassess.batches import in_batches
from peerassess.reviews.models import Comment, Rating, Review, Score
from peerassess.submissions.models import Answer
from peerassess.submissions.passages import Passages, StoredAnchor
from peerassess.tables import Cell, Dialect, write_csv

SHORT_REVIEW = 15  # Different words: about one sentence.
COLUMNS = [
    *("review", "reviewer", "reviewer_email", "authors", "question", "score", "kind", "about", "comment"),
    *("different_words", "repeats_a_comment", "excluded", "ratings", "replies"),
]

PassageNamer = Callable[[int, StoredAnchor], str]


class Weakness(models.TextChoices):
    EMPTY = "empty", gettext_lazy("No comment")
    SHORT = "short", gettext_lazy("Short")
    REPEATED = "repeated", gettext_lazy("Repeated")
    BADLY_RATED = "badly-rated", gettext_lazy("Rated not helpful")


@dataclass(frozen=True)
class ListedComment:
    question: str
    kind: str  # One of "overall", "criterion", "prompt" and "passage".
    about: str  # The criterion, the prompt or the passage.
    text: str
    score: Decimal | None = None


def short_below(assignment: Assignment) -> int:
    return max(SHORT_REVIEW, assignment.min_comment_words)


def reviews_with(assignment: Assignment, weakness: str) -> QuerySet[Review]:
    """Among those that count."""
    ratings = Rating.objects.alias(level=Coalesce("counted_helpfulness", "helpfulness"))
    conditions = {
        Weakness.EMPTY: Q(comment_words=0),
        Weakness.SHORT: Q(comment_words__gt=0, comment_words__lt=short_below(assignment)),
        Weakness.REPEATED: Q(repeats_comment=True),
        Weakness.BADLY_RATED: Q(
            pk__in=ratings.filter(level=Rating.Helpfulness.NOT, review__assignment=assignment).values(
                "review"
            )
        ),
    }
    return assignment.reviews.done().filter(conditions[Weakness(weakness)])


def listed_comments(review_ids: Collection[int], *, quotes: bool = False) -> dict[int, list[ListedComment]]:
    """By review id, question by question. Each answer has its overall comment last, even if it is empty.

    To give the `quotes` of passages, it has to read the work.
    """
    on_answer: dict[tuple[int, int], list[tuple[str, str, str]]] = defaultdict(list)
    comments = Comment.objects.filter(review__in=review_ids)
    name: PassageNamer = _passage_namer(comments) if quotes else lambda answer_id, anchor: _("On a passage")
    for pk, answer_id, criterion, prompt, anchor, text in comments.values_list(
        "review", "answer", "criterion__title", "prompt__text", "anchor", "text"
    ):
        kind = "criterion" if criterion else "prompt" if prompt else "passage"
        on_answer[pk, answer_id].append((kind, criterion or prompt or name(answer_id, anchor or {}), text))

    listed: dict[int, list[ListedComment]] = defaultdict(list)
    scores = Score.objects.filter(review__in=review_ids).order_by("answer__question__position", "answer")
    for pk, answer_id, question, value, text in scores.values_list(
        "review", "answer", "answer__question__title", "value", "comment"
    ):
        parts = [*on_answer[pk, answer_id], ("overall", "", text)]
        listed[pk] += [ListedComment(question, *part, score=value) for part in parts]
    return listed


def comments_file(assignment: Assignment) -> FileResponse:
    """A CSV file with a row for each comment of each finished peer review."""
    # Without the byte order mark, Excel misreads accents.
    content = write_csv(COLUMNS, _rows(assignment), Dialect(encoding="utf_8_sig"))
    name = f"{slugify(assignment.title, allow_unicode=True)[:80] or 'assignment'}-comments.csv"
    return FileResponse(
        BytesIO(content), as_attachment=True, filename=name, headers={"Cache-Control": "no-store"}
    )


def _rows(assignment: Assignment) -> Iterator[list[Cell]]:
    finished = assignment.reviews.peer().filter(state=Review.State.FINISHED).order_by("grader__name", "pk")
    for batch in in_batches(finished.values_list("pk", flat=True)):
        comments = listed_comments(batch, quotes=True)
        reviews = finished.filter(pk__in=batch).select_related("grader", "submission")
        for review in reviews.prefetch_related("submission__authors", "ratings"):
            work, ratings = review.submission, review.ratings.all()
            who = [review.public_id, review.grader.name, review.grader.email]
            who.append("; ".join(each.name for each in work.authors.all()) or work.label)
            facts: list[Cell] = [
                review.comment_words,
                _yes_or_no(review.repeats_comment),
                _yes_or_no(bool(review.excluded_at)),
                "; ".join(str(each.standing.label) for each in ratings),
                "\n\n".join(each.reply for each in ratings if each.reply),
            ]
            for each in comments[review.pk]:
                yield [*who, each.question, each.score, each.kind, each.about, each.text, *facts]


def _passage_namer(comments: QuerySet[Comment]) -> PassageNamer:
    """It quotes the words, or names the lines, the page or the moment."""
    answers = Answer.objects.filter(pk__in=comments.filter(anchor__isnull=False).values("answer"))
    passages = {
        each.pk: Passages(each) for each in answers.defer("attachment_text").prefetch_related("attachments")
    }

    def name(answer_id: int, anchor: StoredAnchor) -> str:
        passage = passages[answer_id].find(anchor)
        return ": ".join(filter(None, [passage.place, passage.quote]))

    return name


def _yes_or_no(is_so: bool) -> str:
    return "yes" if is_so else "no"
