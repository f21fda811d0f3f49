"""What a grader does with a review that they hold: draft it, finish it, correct it or decline it."""

from collections.abc import Mapping, Sequence

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from peerassess.assignments.marks import MAX_COMMENT_LENGTH, Mark, freeze_rubrics, peer_mark
from peerassess.assignments.models import Assignment
from peerassess.courses.models import Membership
from peerassess.markup import check_markdown, checked_text
from peerassess.refusals import Conflict, Refused, StaleDraft
from peerassess.reviews.allocation.eligibility import may_review
from peerassess.reviews.allocation.leases import lock_grader
from peerassess.reviews.allocation.loads import shift_loads
from peerassess.reviews.asked_comments import AskedComments, asked_comments_of, checked_comments
from peerassess.reviews.barriers import begin_reviewing
from peerassess.reviews.comment_words import (
    comments_by_review,
    different_words,
    finished_by_grader_of,
    recount_one,
    refuse_too_few_words,
    repeated_among,
)
from peerassess.reviews.models import Comment, Review, Score
from peerassess.reviews.moderation import checked_reason
from peerassess.reviews.received_ratings import is_settled_by_rating
from peerassess.submissions.access import own_submission
from peerassess.submissions.authors import names_of
from peerassess.submissions.models import Answer
from peerassess.submissions.names import Names
from peerassess.text_merge import merge_fields

State = Review.State
MAX_DRAFT_FIELDS = 2000
# For each student and assignment. Work that is plainly blank can always be declined.
MAX_DECLINES = 2
MAX_REPEATS_NAMED = 3
NOT_BLANK = Q(text__regex=r"\S") | Q(attachment_text__regex=r"\S") | Q(is_opaque=True)


def save_draft(review: Review, values: Mapping[str, str], revision: int) -> int:
    """Keep what has been typed, whatever has become of the lease, and return the draft's new revision."""
    if len(values) > MAX_DRAFT_FIELDS:
        raise Refused(_("A draft may have at most %(limit)s fields.") % {"limit": MAX_DRAFT_FIELDS})
    draft = {name: checked_text(value, MAX_COMMENT_LENGTH) for name, value in values.items()}
    if not Review.objects.filter(pk=review.pk, revision=revision).update(draft=draft, revision=revision + 1):
        review.refresh_from_db(fields=["draft", "revision"])
        raise StaleDraft(review.revision, review.draft)
    review.draft, review.revision = draft, revision + 1
    return review.revision


def merged_draft(
    review: Review, typed: dict[str, str], bases: dict[str, list[str]], saved: dict[str, str], keep_both: bool
) -> dict[str, str]:
    """Comments are merged with those of other tabs. Of two levels or scores, the later one counts."""
    changed = {name: bases[name] for name in bases.keys() & typed.keys()}
    comments = {name: texts for name, texts in changed.items() if name.endswith("comment")}
    values, conflicts = merge_fields(typed, comments, saved)
    if conflicts and not keep_both:
        raise StaleDraft(review.revision, saved, conflicts)
    return values | {name: typed[name] for name in changed.keys() - comments.keys()}


def finish_review(
    member: Membership,
    review: Review,
    marks: Mapping[int, Mark],
    kept_words: Sequence[str] | None = None,
    asked: AskedComments | None = None,
) -> None:
    """Give every answer its mark, by question id. Until the deadline, doing it again corrects the review.

    `kept_words` are the grader's names that are ordinary words here. With None, the earlier ones stay.
    So do the earlier comments on criteria and prompts that `asked` does not have.
    """
    begin_reviewing(member, review.assignment)
    _refuse_if_replaced(review)
    scores = [_score(review, each, marks) for each in review.answers]
    if marks.keys() - {each.question_id for each in review.answers}:
        raise Refused(_("There is a score for a question that this work does not have."))
    comments = checked_comments(review, asked or {})
    with transaction.atomic():
        held = lock_review(member, review)
        texts = comments_in(review, marks, asked or {})
        refuse_too_few_words(held, different_words(texts))
        if not (texts or any(each.value is not None or each.levels for each in scores)):
            raise Refused(_("Write a comment first: this review has nothing in it for its author."))
        kept = _grader_names(member, review, kept_words).kept_in("\n\n".join(texts))
        if held.state == State.FINISHED:
            held.scores.all().delete()
            held.comments.filter(anchor__isnull=True).delete()
        Score.objects.bulk_create(scores)
        Comment.objects.bulk_create(comments)
        now = timezone.now()
        times = {"finished_at": now, "first_finished_at": held.first_finished_at or held.finished_at or now}
        _settle(review, held, state=State.FINISHED, kept_words=kept, **times)
        recount_one(review)


def comments_in(review: Review, marks: Mapping[int, Mark], asked: AskedComments) -> list[str]:
    """Every comment that the review would have, were it finished with these."""
    on_passages = review.comments.on_passages().values_list("text", flat=True)
    on_topics = (asked_comments_of(review) | dict(asked)).values()
    return [text for text in (*on_passages, *on_topics, *(mark.comment for mark in marks.values())) if text]


def repeat_warnings(review: Review, comments: Sequence[str]) -> list[str]:
    """For each comment that it has twice, or that another of the grader's reviews has too."""
    if review.kind == Review.Kind.SELF:
        return []
    others = comments_by_review(finished_by_grader_of(review).exclude(pk=review.pk)).values()
    warning = _(
        "You have used this comment more than once: “%(comment)s”. A comment helps most when it is about "
        "this particular work."
    )
    repeated = repeated_among(comments, (text for texts in others for text in texts))
    return [warning % {"comment": Truncator(text).chars(80)} for text in repeated[:MAX_REPEATS_NAMED]]


def names_in(
    member: Membership, review: Review, comments: Sequence[str], kept_words: Sequence[str] | None = None
) -> list[str]:
    """Where the comments tell the author who wrote them. The grader is warned of these first."""
    return _grader_names(member, review, kept_words).found_in("\n\n".join(comments))


def keepable_words_in(member: Membership, review: Review, comments: Sequence[str]) -> list[str]:
    return _grader_names(member, review, ()).keepable_in("\n\n".join(comments))


def _grader_names(member: Membership, review: Review, kept_words: Sequence[str] | None) -> Names:
    if review.kind == Review.Kind.SELF:
        return Names()
    return names_of([member]).keeping(review.kept_words if kept_words is None else kept_words)


def decline_review(member: Membership, review: Review, reason: str) -> None:
    """Report blank or off-topic work to staff. It costs the student nothing, and they can have another."""
    begin_reviewing(member, review.assignment)
    reason = checked_reason(reason)
    with transaction.atomic():
        held = lock_review(member, review)
        if held.kind != Review.Kind.PEER or not held.is_unfinished:
            raise Conflict(_("You can report work only before you finish its peer review."))
        if held.decline_resolved_at:
            raise Refused(_("Staff have looked at this work, and ask you to review it."))
        if Answer.objects.filter(NOT_BLANK, submission=held.submission_id).exists():
            _refuse_unless_allowed_to_decline(held, reason)
        _settle(review, held, state=State.DECLINED, decline_reason=reason or _("The work is blank."))


def begin_self_assessment(member: Membership, assignment: Assignment) -> Review:
    """A review of one's own work, which counts for nothing and which no peer sees."""
    if not assignment.self_assessment:
        raise Refused(_("This assignment has no self-assessment."))
    begin_reviewing(member, assignment)
    if not (submission := own_submission(member, assignment)):
        raise Refused(_("You handed in nothing, so there is nothing to assess."))
    freeze_rubrics(assignment.questions.all())
    defaults = {"assignment": assignment, "kind": Review.Kind.SELF, "opened_at": timezone.now()}
    return Review.objects.get_or_create(grader=member, submission=submission, defaults=defaults)[0]


def _refuse_if_replaced(review: Review) -> None:
    """A hand-in that was sent in time can be stored just after a reviewer opened the earlier version."""
    if review.opened_at and review.opened_at < review.submission.final_at <= timezone.now():
        Review.objects.filter(pk=review.pk).update(opened_at=timezone.now())
        raise Conflict(
            _("The author's last version came in as you opened this work. Read it again, then finish.")
        )


def _score(review: Review, answer: Answer, marks: Mapping[int, Mark]) -> Score:
    given = marks.get(answer.question_id, Mark(None) if review.assignment.is_feedback_only else None)
    if given is None:
        raise Refused(_("“%(question)s” has no score yet.") % {"question": answer.question})
    comment = checked_text(given.comment, MAX_COMMENT_LENGTH)
    check_markdown(comment)
    mark = peer_mark(
        review.assignment, answer.question, levels=given.levels, value=given.value, comment=comment
    )
    return Score(
        review=review, answer=answer, value=mark.value, levels=list(mark.levels), comment=mark.comment
    )


def lock_review(member: Membership, review: Review) -> Review:
    """The row as it is now, or a refusal if its grader may not change it."""
    grader = lock_grader(member)
    held = Review.objects.select_for_update(no_key=True).filter(pk=review.pk, grader=grader).first()
    if held is None or held.is_unopened:
        raise Refused(_("Open this review from your list first."))
    if held.excluded_at:
        raise Refused(_("Staff have excluded this review, so it can no longer change."))
    if is_settled_by_rating(review):
        raise Refused(_("Its author has rated this review, so it can no longer change."))
    is_own = held.kind == Review.Kind.SELF
    if held.state in (State.DECLINED, State.CANCELLED) or not (
        is_own or may_review(grader, review.assignment, held.submission_id)
    ):
        raise Conflict(_("This work is no longer yours to review. That does not count against you."))
    held.assignment = review.assignment
    return held


def _settle(review: Review, held: Review, **outcome: object) -> None:
    """`held` is the locked row as it was, and `review` the caller's copy, which is brought up to date."""
    outcome |= {"draft": {}, "revision": held.revision + 1}
    Review.objects.filter(pk=held.pk).update(**outcome)
    for name, value in outcome.items():
        setattr(review, name, value)
    if held.state == State.EXPIRED:
        shift_loads({held.submission_id: 1})


def _refuse_unless_allowed_to_decline(held: Review, reason: str) -> None:
    if not reason:
        raise Refused(_("Say why this work cannot be reviewed, so that staff know what to look at."))
    declined = Review.objects.filter(
        grader=held.grader_id, assignment=held.assignment_id, state=State.DECLINED
    )
    written = Answer.objects.filter(NOT_BLANK, submission__reviews__in=declined)
    if written.values("submission").distinct().count() >= MAX_DECLINES:
        message = _("You have already reported %(limit)s pieces of work. Review this one as it stands.")
        raise Refused(message % {"limit": MAX_DECLINES})
