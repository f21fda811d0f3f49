"""What a made-up reviewer writes."""

from django.db.models import Q

from peerassess.reviews.models import Comment, Review
from peerassess.reviews.passage_comments import CommentEdit, save_review_comment


def not_yet_said(review: Review, comments: list[str]) -> list[str]:
    """Those that are new to this work and, if there are any, to this reviewer too."""
    for earlier in (Q(review__submission=review.submission_id), Q(review__grader=review.grader_id)):
        said = set(Comment.objects.filter(earlier).values_list("text", flat=True))
        comments = [each for each in comments if each not in said] or comments
    return comments


def comment_on_words(review: Review, words: str, text: str) -> None:
    """In the attached file if there is one, and else in the typed answer."""
    (answer,) = review.answers
    file = answer.attachments.first()
    anchor = {"kind": "words", "quote": words} | ({"attachment": file.public_id, "block": 1} if file else {})
    edit = CommentEdit(f"passage-{review.comments.count()}", text, anchor)
    save_review_comment(review.grader, review, answer, edit)
