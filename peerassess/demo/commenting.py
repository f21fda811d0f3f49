"""What a made-up reviewer writes."""

from collections.abc import Iterable

from peerassess.reviews.comment_words import comments_by_review, finished_by_grader_of
from peerassess.reviews.models import Review
from peerassess.reviews.passage_comments import CommentEdit, save_review_comment


def not_yet_said(review: Review, comments: Iterable[str]) -> list[str]:
    """So that a reviewer repeats themselves only when they have nothing else to say."""
    said = {text for texts in comments_by_review(finished_by_grader_of(review)).values() for text in texts}
    return [each for each in comments if each not in said] or list(comments)


def comment_on_words(review: Review, words: str, text: str) -> None:
    """In the attached file if there is one, and else in the typed answer."""
    (answer,) = review.answers
    file = answer.attachments.first()
    anchor = {"kind": "words", "quote": words} | ({"attachment": file.public_id, "block": 1} if file else {})
    edit = CommentEdit(f"passage-{review.comments.count()}", text, anchor)
    save_review_comment(review.grader, review, answer, edit)
