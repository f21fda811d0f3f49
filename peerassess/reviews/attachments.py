"""Who may open an attachment. It is decided here, since a review is one of the ways in."""

from django.http import Http404
from django.shortcuts import get_object_or_404

from peerassess.assignments.models import Assignment
from peerassess.assignments.revisions import earlier_rounds
from peerassess.courses.models import Membership
from peerassess.reviews.barriers import Barrier, barrier
from peerassess.reviews.models import Review, ReviewQuerySet
from peerassess.submissions.access import versions_of
from peerassess.submissions.drafts import draft_of, earlier_work_of
from peerassess.submissions.earlier_work import EarlierWork, revised_by
from peerassess.submissions.models import Attachment


def access_attachment(
    member: Membership, assignment: Assignment, public_id: str, *, original: bool = False
) -> Attachment:
    """Staff and its authors get everything. A reviewer gets the cleaned copy of what was handed in."""
    attachments = Attachment.objects.filter(public_id=public_id).defer("text")
    attachment = attachments.filter(question__assignment=assignment).first()
    if attachment is None:
        return _access_earlier(member, assignment, get_object_or_404(attachments), original)
    if member.is_staff or _is_author(member, assignment, attachment):
        return attachment
    if not original and _is_reviewer(member, assignment, attachment):
        return attachment
    raise Http404


def _access_earlier(
    member: Membership, revision: Assignment, attachment: Attachment, original: bool
) -> Attachment:
    """A file of the work that was revised opens through the revision, to those who may read that."""

    def holds_it(work: EarlierWork | None) -> bool:
        return work is not None and work.files().filter(pk=attachment.pk).exists()

    if member.is_staff:
        is_allowed = any(
            each.assignment == attachment.question.assignment for each in earlier_rounds(revision)
        )
    else:
        is_allowed = holds_it(earlier_work_of(member, revision))
        if not (is_allowed or original or barrier(member, revision) == Barrier.OWN_WORK_OPEN):
            reviews = _opened(member, revision).select_related("submission__assignment__course")
            is_allowed = any(holds_it(revised_by(each.submission)) for each in reviews)
    if not is_allowed:
        raise Http404
    return attachment


def _is_author(member: Membership, assignment: Assignment, attachment: Attachment) -> bool:
    if versions_of(member, assignment).filter(attachments=attachment).exists():
        return True
    draft = draft_of(member, assignment)
    return draft is not None and draft.pk == attachment.draft_id


def _is_reviewer(member: Membership, assignment: Assignment, attachment: Attachment) -> bool:
    opened = _opened(member, assignment).filter(submission__answers__attachments=attachment)
    return opened.exists() and barrier(member, assignment) != Barrier.OWN_WORK_OPEN


def _opened(member: Membership, assignment: Assignment) -> ReviewQuerySet:
    states = [Review.State.LEASED, Review.State.EXPIRED, Review.State.FINISHED]
    return assignment.reviews.filter(grader=member, state__in=states, opened_at__isnull=False)
