"""Each reviewer's helpfulness as it stands now. It needs no run, as it takes milliseconds for any class."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from grading.helpfulness import RatedReview, estimate_helpfulness
from peerassess.assignments.marks import to_hundredths
from peerassess.assignments.models import Assignment
from peerassess.reviews.models import Rating, Review

# Even steps, which leave a try that did not help above writing nothing.
POINTS: dict[int, int] = {
    Rating.Helpfulness.NOT: 4,
    Rating.Helpfulness.SOMEWHAT: 7,
    Rating.Helpfulness.VERY: 10,
}


@dataclass(frozen=True)
class ReviewerHelpfulness:
    value: Decimal | None = None
    reviews_rated: int = 0
    reviews_without_words: int = 0


def helpfulness_table(assignments: Sequence[Assignment]) -> dict[tuple[int, int], ReviewerHelpfulness]:
    """By the ids of assignment and reviewer, where helpfulness counts. It rests on the whole class."""
    reviews = Review.objects.done().filter(
        assignment__in=[each for each in assignments if each.counts_helpfulness]
    )
    ratings: dict[int, dict[int, float]] = defaultdict(dict)
    counted = Rating.objects.filter(review__in=reviews, counted_helpfulness__isnull=False)
    for review_id, author_id, level in counted.values_list("review", "author", "counted_helpfulness"):
        assert level is not None
        ratings[review_id][author_id] = POINTS[level]

    written: dict[int, list[RatedReview[int]]] = defaultdict(list)
    rows = reviews.order_by("pk").values_list("pk", "assignment", "grader", "comment_words")
    for pk, assignment_id, grader_id, words in rows:
        written[assignment_id].append(RatedReview(grader_id, ratings[pk], has_words=words > 0))
    return {
        (assignment_id, grader_id): each
        for assignment_id, of_class in written.items()
        for grader_id, each in _by_reviewer(of_class).items()
    }


def _by_reviewer(reviews: list[RatedReview[int]]) -> dict[int, ReviewerHelpfulness]:
    rated: dict[int, int] = defaultdict(int)
    wordless: dict[int, int] = defaultdict(int)
    for each in reviews:
        rated[each.reviewer] += each.has_words and bool(each.ratings)
        wordless[each.reviewer] += not each.has_words
    return {
        pk: ReviewerHelpfulness(to_hundredths(round(value, 4)), rated[pk], wordless[pk])
        for pk, value in estimate_helpfulness(reviews).by_reviewer.items()
    }
