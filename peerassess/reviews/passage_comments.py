"""Writing comments on passages. Each is saved by itself, as it is typed."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.assignments.marks import MAX_COMMENT_LENGTH
from peerassess.courses import log
from peerassess.courses.models import Membership
from peerassess.markup import check_markdown, checked_text
from peerassess.refusals import Conflict, Refused
from peerassess.reviews.barriers import begin_reviewing
from peerassess.reviews.comment_words import recount_or_refuse
from peerassess.reviews.margins import passages_for_reviewer, passages_for_staff
from peerassess.reviews.models import Comment, CommentQuerySet, Review
from peerassess.reviews.writing import lock_review
from peerassess.submissions.models import Answer, Authorship, Submission
from peerassess.submissions.passages import Passages
from peerassess.text_merge import merge_fields

KEY = re.compile(r"[A-Za-z0-9_-]{1,40}")
MAX_COMMENTS = 200  # By one writer on one answer.


@dataclass(frozen=True)
class CommentEdit:
    """Without text, it deletes the comment. Only a new comment reads the anchor: none changes its passage."""

    key: str
    text: str = ""
    anchor: object = None
    # The text that was edited, and any sent since without an answer. They merge two tabs' edits.
    bases: Sequence[str] = ()


def save_review_comment(member: Membership, review: Review, answer: Answer, edit: CommentEdit) -> str:
    """Returns the text that is saved. It counts once the review is finished, and from then on at once."""
    _check_key(edit.key)
    begin_reviewing(member, review.assignment)
    with transaction.atomic():
        held = lock_review(member, review)
        if review.comments.filter(key=edit.key).exclude(answer=answer, anchor__isnull=False).exists():
            raise Conflict(_("Another comment of this review has that id."))
        new = Comment(answer=answer, review=review)
        text = _save(
            review.comments.filter(answer=answer), new, edit, lambda: passages_for_reviewer(review, answer)
        )
        recount_or_refuse(held)
    return text


@transaction.atomic
def save_staff_comment(marker: Membership, answer: Answer, edit: CommentEdit, *, masked: bool = False) -> str:
    """Returns the text that is saved. `masked` is whether the marker reads the answer with names hidden."""
    _check_key(edit.key)
    if not Answer.objects.in_pool().filter(pk=answer.pk).select_for_update(of=["self"], no_key=True).exists():
        raise Refused(_("An answer can be commented on only once its authors can no longer change it."))
    own = answer.comments.filter(marker=marker)
    was_there = own.filter(key=edit.key).exists()
    new = Comment(answer=answer, marker=marker)
    text = _save(own, new, edit, lambda: passages_for_staff(answer, masked=masked))
    if text and not was_there:
        Submission.objects.filter(pk=answer.submission_id, frozen_at=None).update(frozen_at=timezone.now())
        _log(marker, gettext_noop("commented on a passage"), answer)
    elif was_there and not text:
        _log(marker, gettext_noop("deleted a comment on a passage"), answer)
    return text


def _check_key(key: str) -> None:
    """Before any query: PostgreSQL cannot even look for a NUL."""
    if not KEY.fullmatch(key):
        raise Refused(_("A comment's id has up to 40 letters, digits, hyphens and underscores."))


def _save(own: CommentQuerySet, new: Comment, edit: CommentEdit, passages: Callable[[], Passages]) -> str:
    """`own` are the writer's comments on the answer, which the caller has locked."""
    text, saved = checked_text(edit.text, MAX_COMMENT_LENGTH), own.filter(key=edit.key)
    stored = saved.values_list("text", flat=True).first()
    if stored is not None and edit.bases:
        # Where both tabs changed the same words, the text has both versions, which its writer then sees.
        merged = merge_fields({"text": text}, {"text": edit.bases}, {"text": stored}).values["text"]
        text = checked_text(merged, MAX_COMMENT_LENGTH)
    if not text.strip():
        saved.delete()
        return ""
    check_markdown(text)
    if stored is not None:
        saved.update(text=text)
    elif own.on_passages().count() >= MAX_COMMENTS:
        raise Refused(
            _("You can comment on at most %(limit)d passages of one answer.") % {"limit": MAX_COMMENTS}
        )
    else:
        new.key, new.text, new.anchor = edit.key, text, passages().checked(edit.anchor)
        new.save()
    return text


def _log(marker: Membership, action: str, answer: Answer) -> None:
    authors = Authorship.objects.filter(submission=answer.submission_id).values_list("member", flat=True)
    if authors:
        log.record_each(marker, action, authors, about=answer.question.full_title)
    else:
        log.record(marker, action, about=answer.question.full_title)
