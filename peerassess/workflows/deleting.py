"""Deleting an assignment that holds no student's hand-in, with what it has put on the disk."""

from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.assignments.models import Assignment, Question
from peerassess.assignments.question_files import delete_files_of
from peerassess.courses import log
from peerassess.courses.models import Membership
from peerassess.refusals import Conflict, Refused
from peerassess.runs.encoders import delete_vectors
from peerassess.submissions.attachments import delete_attachments
from peerassess.submissions.drafts import unsent_drafts
from peerassess.submissions.models import Attachment


@dataclass(frozen=True)
class AssignmentContents:
    """What goes with an assignment."""

    writers: list[str]  # The students and teams who have written in it, though nothing is handed in.
    imported: int
    reviews: int


def why_not_deletable(assignment: Assignment) -> str | None:
    is_released = assignment.released_at or assignment.released_grades.exists()
    if is_released or assignment.submissions.filter(is_imported=False).exists():
        return _("This assignment has students' work or released grades, so it cannot be deleted.")
    return None


def contents_of_assignment(assignment: Assignment) -> AssignmentContents:
    drafts = unsent_drafts().filter(assignment=assignment).select_related("member", "team")
    writers = {draft.member or draft.team for draft in drafts.defer("texts", "history")}
    writers |= set(Membership.objects.filter(kept_texts__assignment=assignment))
    return AssignmentContents(
        sorted(map(str, writers)), assignment.submissions.count(), assignment.reviews.done().count()
    )


@transaction.atomic
def delete_assignment(
    instructor: Membership, assignment: Assignment, writers_seen: int | None = None
) -> None:
    """A page says how many writers it showed, so that nobody's draft goes unseen."""
    if reason := why_not_deletable(assignment):
        raise Refused(reason)
    writers = len(contents_of_assignment(assignment).writers)
    if writers_seen is not None and writers > writers_seen:
        raise Conflict(_("More students have begun to write since you opened the page. Nothing was deleted."))
    lost = {"drafts": writers} if writers else None
    log.record(instructor, gettext_noop("deleted an assignment"), about=assignment, before=lost)
    delete_attachments(Attachment.objects.filter(question__assignment=assignment))
    delete_files_of(assignment.questions.all(), assignment.course)
    delete_vectors(assignment)
    # A revision of it then revises what it revised.
    for pk, earlier_id in assignment.questions.values_list("pk", "revises"):
        Question.objects.filter(revises=pk).update(revises=earlier_id)
    unlinked = {} if assignment.revises_id else {"same_reviewers": False}
    assignment.revisions.update(revises=assignment.revises_id, **unlinked)
    assignment.delete()
