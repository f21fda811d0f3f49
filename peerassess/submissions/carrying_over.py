"""What a revision's draft starts from: the text and files of the earlier work.

Reading writes nothing, so pages show the earlier work until the first change, which copies it.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass

from django.core.files.storage import default_storage
from django.db import transaction

from peerassess.assignments.models import Assignment
from peerassess.fields import random_id
from peerassess.submissions.earlier_work import EarlierWork
from peerassess.submissions.models import Attachment, Draft


@dataclass(frozen=True)
class DraftStart:
    texts: dict[str, str]
    files: list[Attachment]  # The earlier work's own, each set to the revision's question but not saved.

    @classmethod
    def of(cls, revision: Assignment, earlier: EarlierWork) -> "DraftStart":
        taking = revision.questions.filter(takes_attachments=True, pk__in=earlier.questions)
        targets = {earlier.questions[pk]: pk for pk in taking.values_list("pk", flat=True)}
        files = list(earlier.files().filter(question__in=targets))
        for file in files:
            file.question_id, file.carried_from_id = targets[file.question_id], file.pk
        return cls(earlier.texts(), files)


def is_untouched(draft: Draft | None) -> bool:
    """What a student has deleted does not come back."""
    return draft is None or not (
        draft.is_carried_over or draft.texts or draft.history or draft.attachments.exists()
    )


def carry_over(revision: Assignment, earlier: EarlierWork, lock_draft: Callable[[], Draft]) -> None:
    """The draft's revision stays, since that is the text which open editors show already."""
    start, copies, is_stored = DraftStart.of(revision, earlier), [], False
    try:
        # Files first, so that no row ever points at a missing one, and no lock waits for a large file.
        for file in start.files:
            copies.append(_row_for_copy(file))
            _copy_files(file, copies[-1])
        with transaction.atomic():
            if not is_untouched(draft := lock_draft()):
                return
            draft.texts, draft.is_carried_over = start.texts, True
            draft.save(update_fields=["texts", "is_carried_over"])
            work = earlier.submission  # Its text may name those who have left the team.
            draft.former_writers.add(*work.authors.all(), *work.former_authors.all())
            for each in copies:
                each.draft = draft
            Attachment.objects.bulk_create(copies)
        is_stored = True
    finally:
        for path in () if is_stored else {path for each in copies for path in each.paths}:
            default_storage.delete(path)


def _row_for_copy(file: Attachment) -> Attachment:
    row = copy(file)
    row.pk, row.public_id, row.answer = None, random_id(), None
    return row


def _copy_files(file: Attachment, to: Attachment) -> None:
    # Release 0.1.0 wrote no `contents.json`.
    for path in filter(default_storage.exists, file.paths):
        with default_storage.open(path) as stored:
            default_storage.save(path.replace(file.public_id, to.public_id), stored)
