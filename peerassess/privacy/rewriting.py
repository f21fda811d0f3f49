"""Rewriting stored text in place: to nothing, or with a name masked. No number is touched."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from msgspec import UNSET
from msgspec.structs import replace

from peerassess.courses.models import Event, Membership
from peerassess.grades.models import Appeal, FactorDecision, Override, ReleasedGrade
from peerassess.grades.releasing.pinned import PinnedComment, PinnedPeerMark, PinnedResult, PinnedReview
from peerassess.grades.releasing.pinning import pinned_result
from peerassess.reviews.models import Comment, Flag, Score, StaffScore
from peerassess.submissions.models import Submission
from peerassess.submissions.names import Names
from peerassess.submissions.passages import Passages

Rewrite = Callable[[str], str]


def blank(text: str) -> str:
    return ""


def rewrite_rows(rows: QuerySet[Any], rewrite: Rewrite, *fields: str) -> None:
    """Each field holds a text, or a dict of texts."""
    for pk, *values in rows.values_list("pk", *fields):
        rewritten = [_rewritten(value, rewrite) for value in values]
        if rewritten != values:
            rows.model.objects.filter(pk=pk).update(**dict(zip(fields, rewritten, strict=True)))


def rewrite_work(work: Submission, rewrite: Rewrite) -> None:
    """Its every version, and all that was said about it, which may quote it."""
    rewrite_rows(work.answers.all(), rewrite, "text", "attachment_text")
    rewrite_rows(work.versions.all(), rewrite, "texts")
    rewrite_rows(work.reviews.all(), rewrite, "draft", "decline_reason")
    rewrite_rows(Score.objects.filter(answer__submission=work), rewrite, "comment")
    rewrite_rows(StaffScore.objects.filter(answer__submission=work), rewrite, "comment")
    comments = Comment.objects.filter(answer__submission=work)
    rewrite_rows(comments, rewrite, "text")
    comments.filter(text="").delete()
    rewrite_rows(Flag.objects.filter(review__submission=work), rewrite, "reason")
    rewrite_rows(Appeal.objects.filter(answer__submission=work), rewrite, "reason", "reply")
    rewrite_rows(work.team_assessments.all(), rewrite, "note")
    rewrite_rows(work.factor_decisions.all(), rewrite, "reason")
    kept_words = [word for word in work.kept_words if rewrite(word) == word]
    Submission.objects.filter(pk=work.pk).update(kept_words=kept_words)
    if rewrite(work.label) != work.label:
        Submission.objects.filter(pk=work.pk).update(label=work.public_id)

    def amended(result: PinnedResult) -> PinnedResult:
        feedback = (replace(each, comment=rewrite(each.comment)) for each in result.feedback)
        return replace(
            result,
            feedback=tuple(each for each in feedback if each.says_anything),
            reviews=tuple(_rewritten_review(each, rewrite) for each in result.reviews),
            staff_comments=_rewritten_comments(result.staff_comments, rewrite),
        )

    _amend(_pins_of(work), amended)


def move_anchors(work: Submission, names: Names) -> None:
    """Before these names are hidden in it, which shifts the words that comments are on."""
    passages = {each.pk: Passages(each, names) for each in work.answers.all()}
    comments = list(Comment.objects.on_passages().filter(answer__submission=work))
    for comment in comments:
        comment.anchor = passages[comment.answer_id].once_hidden(comment.anchor)
    Comment.objects.bulk_update(comments, ["anchor"])

    def moved(pinned: tuple[PinnedComment, ...]) -> tuple[PinnedComment, ...]:
        return tuple(
            replace(each, anchor=passages[each.answer_id].once_hidden(each.anchor))
            if each.anchor and each.answer_id in passages
            else each
            for each in pinned
        )

    def amended(result: PinnedResult) -> PinnedResult:
        reviews = (
            _with_marks(review, lambda mark: replace(mark, comments=moved(mark.comments)))
            for review in result.reviews
        )
        return replace(result, reviews=tuple(reviews), staff_comments=moved(result.staff_comments))

    _amend(_pins_of(work), amended)


def blank_comments(reviewer: Membership) -> None:
    """All that they said of others' work."""
    Score.objects.filter(review__grader=reviewer).update(comment="")
    Comment.objects.filter(review__grader=reviewer).delete()
    reviewer.reviews.update(kept_words=[])
    written = {
        review.public_id: review.submission for review in reviewer.reviews.select_related("submission")
    }

    def amended(result: PinnedResult) -> PinnedResult:
        reviews = (
            _rewritten_review(each, blank) if each.public_id in written else each for each in result.reviews
        )
        return replace(result, reviews=tuple(reviews))

    for work in written.values():
        _amend(_pins_of(work), amended)


def rewrite_reasons(members: QuerySet[Membership], rewrite: Rewrite) -> None:
    """The reasons that staff gave for what they decided about these people."""
    rewrite_rows(Override.objects.filter(member__in=members), rewrite, "reason")
    rewrite_rows(FactorDecision.objects.filter(member__in=members), rewrite, "reason")
    rewrite_rows(Event.objects.filter(subject__in=members).exclude(reason=""), rewrite, "reason")
    rewrite_rows(Appeal.objects.filter(member__in=members, answer=None), rewrite, "reason", "reply")

    def amended(result: PinnedResult) -> PinnedResult:
        overrides = result.grade.overrides
        overrides = {part: replace(each, reason=rewrite(each.reason)) for part, each in overrides.items()}
        return replace(result, grade=replace(result.grade, overrides=overrides))

    _amend(ReleasedGrade.objects.filter(member__in=members), amended)


def _rewritten(value: str | dict[str, str], rewrite: Rewrite) -> str | dict[str, str]:
    if isinstance(value, str):
        return rewrite(value)
    return {key: rewritten for key, text in value.items() if (rewritten := rewrite(text))}


def _rewritten_review(review: PinnedReview, rewrite: Rewrite) -> PinnedReview:
    def rewritten(mark: PinnedPeerMark) -> PinnedPeerMark:
        return replace(
            mark, comment=rewrite(mark.comment), comments=_rewritten_comments(mark.comments, rewrite)
        )

    return _with_marks(review, rewritten)


def _rewritten_comments(comments: tuple[PinnedComment, ...], rewrite: Rewrite) -> tuple[PinnedComment, ...]:
    return tuple(replace(each, text=text) for each in comments if (text := rewrite(each.text)))


def _with_marks(review: PinnedReview, changed: Callable[[PinnedPeerMark], PinnedPeerMark]) -> PinnedReview:
    return review if review.marks is UNSET else replace(review, marks=tuple(map(changed, review.marks)))


def _pins_of(work: Submission) -> QuerySet[ReleasedGrade]:
    return ReleasedGrade.objects.filter(assignment=work.assignment_id, result__grade__submission_id=work.pk)


def _amend(pins: QuerySet[ReleasedGrade], amended: Callable[[PinnedResult], PinnedResult]) -> None:
    """A pinned copy changes as its source did, so the next release finds nothing new in it."""
    for pin in pins:
        result = amended(pinned_result(pin))
        pin.result, pin.digest = result.as_json(), result.digest
        pin.save(update_fields=["result", "digest"])
