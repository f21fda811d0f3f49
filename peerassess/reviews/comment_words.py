"""How much a review says: the different words in all its comments, and whether it repeats a comment."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from django.db.models import QuerySet
from django.utils.translation import ngettext

from peerassess.batches import in_batches
from peerassess.refusals import Refused
from peerassess.reviews.models import Comment, Review, Score
from peerassess.word_count import plain_words

# A shorter comment, such as "Typo" or "Well put", is often right in more than one place.
MIN_WORDS_OF_A_REPEAT = 3
COUNTED = ("comment_words", "repeats_comment")


def different_words(texts: Iterable[str]) -> int:
    return len({word for text in texts for word in plain_words(text)})


def words_needed(review: Review) -> int:
    """A finished review need not catch up with a minimum that was raised afterwards."""
    if review.kind == Review.Kind.SELF:
        return 0
    minimum = review.assignment.min_comment_words
    return min(minimum, review.comment_words) if review.state == Review.State.FINISHED else minimum


def refuse_too_few_words(review: Review, words: int) -> None:
    if words < (needed := words_needed(review)):
        message = ngettext(
            "A review needs at least %(needed)s word in its comments, and this one would have %(words)s.",
            "A review needs at least %(needed)s different words in its comments, and this one would have "
            "%(words)s.",
            needed,
        )
        raise Refused(message % {"needed": needed, "words": words})


def repeated_among(texts: Iterable[str], elsewhere: Iterable[str]) -> list[str]:
    """Those of the texts that are there twice, or also `elsewhere`. Case and punctuation do not matter."""
    worded = [(text, _wording(text)) for text in texts]
    counts = Counter([*(wording for _text, wording in worded), *map(_wording, elsewhere)])
    return list({wording: text for text, wording in worded if wording and counts[wording] > 1}.values())


def comments_by_review(reviews: QuerySet[Review] | list[Review]) -> dict[int, list[str]]:
    """The texts of their comments of every kind."""
    texts: dict[int, list[str]] = defaultdict(list)
    overall = Score.objects.filter(review__in=reviews).exclude(comment="").values_list("review", "comment")
    others = Comment.objects.filter(review__in=reviews).order_by().values_list("review", "text")
    for pk, text in overall.union(others, all=True):
        texts[pk].append(text)
    return texts


def finished_by_grader_of(review: Review) -> QuerySet[Review]:
    """The peer reviews among which a comment counts as repeated."""
    return _finished().filter(assignment=review.assignment_id, grader=review.grader_id)


def recount_or_refuse(held: Review) -> None:
    """In the transaction that locked it and changed its comments. A finished one must keep enough words."""
    if held.state == Review.State.FINISHED:
        refuse_too_few_words(held, different_words(comments_by_review([held])[held.pk]))
        recount_one(held)


def recount_one(review: Review) -> None:
    """What `recount` does for many."""
    related = list(finished_by_grader_of(review).only(*COUNTED))
    for each in _recounted(related, comments_by_review(related), {review.pk}):
        each.save(update_fields=COUNTED)


def recount(reviews: QuerySet[Review]) -> None:
    """After their comments changed. Their graders' other reviews may begin or cease to repeat one."""
    changed: dict[tuple[int, int], set[int]] = defaultdict(set)
    for pk, assignment_id, grader_id in reviews.values_list("pk", "assignment", "grader"):
        changed[assignment_id, grader_id].add(pk)
    for batch in in_batches(changed, 100):
        assignment_ids, grader_ids = map(set, zip(*batch, strict=True))
        related = _finished().filter(assignment__in=assignment_ids, grader__in=grader_ids)
        texts, of_grader = comments_by_review(related), defaultdict(list)
        for review in related.only("assignment", "grader", *COUNTED):
            of_grader[review.assignment_id, review.grader_id].append(review)
        differing = [each for key in batch for each in _recounted(of_grader[key], texts, changed[key])]
        Review.objects.bulk_update(differing, COUNTED)


def _recounted(reviews: list[Review], texts: dict[int, list[str]], changed: set[int]) -> list[Review]:
    """Those of one grader's reviews whose figures differ from the stored ones."""
    wordings = {each.pk: [_wording(text) for text in texts[each.pk]] for each in reviews}
    counts = Counter(wording for own in wordings.values() for wording in own if wording)
    differing = []
    for review in reviews:
        words = different_words(texts[review.pk]) if review.pk in changed else review.comment_words
        repeats = any(counts[wording] > 1 for wording in wordings[review.pk])
        if (words, repeats) != (review.comment_words, review.repeats_comment):
            review.comment_words, review.repeats_comment = words, repeats
            differing.append(review)
    return differing


def _finished() -> QuerySet[Review]:
    return Review.objects.peer().filter(state=Review.State.FINISHED)


def _wording(text: str) -> str:
    """Empty for a text that is too short to count as repeated."""
    words = plain_words(text)
    return " ".join(words) if len(words) >= MIN_WORDS_OF_A_REPEAT else ""
