"""Adding files to a draft, and taking them away."""

import hashlib
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Count, Q, QuerySet, Sum
from django.utils.translation import gettext as _

from peerassess import clock
from peerassess.assignments.models import Assignment, Question
from peerassess.courses.models import Membership
from peerassess.refusals import Refused
from peerassess.submissions import cleaning, contents, drafts, file_limits
from peerassess.submissions.authors import names_of
from peerassess.submissions.cleaner import run_cleaner
from peerassess.submissions.file_messages import why_refused
from peerassess.submissions.models import Attachment, Draft
from peerassess.submissions.names import Names


def attach(member: Membership, assignment: Assignment, question: Question, upload: File[bytes]) -> Attachment:
    """Clean a file and add it to the draft. It reaches reviewers with the next hand-in.

    It needs no worker, so a hand-in can follow at once. A file that is sent again is not added again.
    """
    name = "".join(filter(str.isprintable, Path(upload.name or "").name))[-255:]
    drafts.open_work_status(member, assignment)
    drafts.begin_revising(member, assignment)
    names = names_of(drafts.writers_ever_with(member, assignment))
    attachment = Attachment(question=question, uploaded_by=member, name=name, size=upload.size)
    try:
        _check_size(attachment, assignment)
        with TemporaryDirectory() as folder:
            attachment.digest = _received(upload, Path(folder, "original"))
            if same := _same_in_draft(attachment, assignment, names):
                return same
            _check_room(attachment, assignment)
            cleaned = run_cleaner(Path(folder), name, names, file_limits.megabytes_for(question))
            for field, value in asdict(cleaned).items():
                setattr(attachment, field, value)
            attachment.contents_version = contents.VERSION
            return _store(attachment, Path(folder), assignment, names)
    except cleaning.Unusable as unusable:
        facts = {"name": name, "reason": why_refused(unusable, question)}
        raise Refused(_("%(name)s was not attached. %(reason)s") % facts) from None


def detach(member: Membership, assignment: Assignment, public_id: str) -> int | None:
    """Take a file out of the draft, and return its question's id. A version handed in with it keeps it."""
    drafts.begin_revising(member, assignment)
    public_id = public_id.replace("\0", "")
    with transaction.atomic():
        draft = drafts.locked_draft(member, assignment)
        drafts.open_work_status(member, assignment)
        # Until its first change, a revision shows the earlier work's own files.
        attached = draft.attachments.filter(Q(public_id=public_id) | Q(carried_from__public_id=public_id))
        question_id = attached.values_list("question", flat=True).first()
        if question_id:
            _take_out(attached)
            _mark_changed(draft)
    return question_id


def _take_out(attached: QuerySet[Attachment]) -> None:
    delete_attachments(attached.filter(versions=None))
    attached.update(draft=None)


def delete_attachments(attachments: QuerySet[Attachment]) -> None:
    """Delete the rows now, and their files once that is committed."""
    paths = [path for attachment in attachments.defer("text") for path in attachment.paths]
    attachments.delete()
    transaction.on_commit(lambda: _delete_files(paths))


def _check_size(attachment: Attachment, assignment: Assignment) -> None:
    megabytes = file_limits.megabytes_for(attachment.question)
    if attachment.question.assignment_id != assignment.pk or not megabytes:
        raise cleaning.Unusable("unwanted")
    if not attachment.size:
        raise cleaning.Unusable("empty")
    if attachment.size > max(megabytes.values()) * 1024**2:
        raise cleaning.Unusable("size")


def _check_room(attachment: Attachment, assignment: Assignment) -> None:
    if _beside(attachment, assignment).count() >= file_limits.MAX_FILES_AN_ANSWER:
        raise cleaning.Unusable("count")
    own = attachment.question.attachments.filter(uploaded_by=attachment.uploaded_by)
    kept = own.aggregate(files=Count("pk"), size=Sum("size", default=0))
    is_full = kept["size"] + attachment.size > file_limits.megabytes_kept() * 1024**2
    if is_full or kept["files"] >= file_limits.MAX_FILES_KEPT:
        raise cleaning.Unusable("kept")


def _beside(attachment: Attachment, assignment: Assignment) -> QuerySet[Attachment]:
    """The files that the draft's answer has already."""
    draft = Draft.objects.filter(**drafts.holder_of(attachment.uploaded_by, assignment))
    return attachment.question.attachments.filter(draft__in=draft)


def _same_in_draft(attachment: Attachment, assignment: Assignment, names: Names) -> Attachment | None:
    """Unless it names a teammate who has joined since, and so is worth cleaning again."""
    same = _beside(attachment, assignment).filter(name=attachment.name, digest=attachment.digest).last()
    return same if same and not names.spans(same.text) else None


def _received(upload: File[bytes], to: Path) -> str:
    """Writes it piece by piece, and returns its digest."""
    digest = hashlib.sha256()
    with to.open("wb") as file:
        for piece in upload.chunks(2**20):
            digest.update(piece)
            file.write(piece)
    return digest.hexdigest()


def _store(attachment: Attachment, folder: Path, assignment: Assignment, names: Names) -> Attachment:
    """Files first, so that no row ever points at a missing one."""
    member, stored = attachment.uploaded_by, None
    try:
        for path in attachment.paths:
            with (folder / Path(path).name).open("rb") as file:
                default_storage.save(path, file)
        with transaction.atomic():
            attachment.draft = drafts.locked_draft(member, assignment)
            # Cleaning takes seconds, in which a teammate may hand in or add files.
            if same := _same_in_draft(attachment, assignment, names):
                return same
            drafts.open_work_status(member, assignment)
            if assignment.revises_id:  # The new version of a file takes the place of the earlier one.
                _take_out(
                    _beside(attachment, assignment).filter(name=attachment.name).exclude(carried_from=None)
                )
            _check_room(attachment, assignment)
            attachment.save()
            _mark_changed(attachment.draft)
        stored = attachment
        return stored
    finally:
        if not stored:
            _delete_files(attachment.paths)


def _mark_changed(draft: Draft) -> None:
    draft.saved_at, draft.is_handed_in = clock.now(), False
    draft.save(update_fields=["saved_at", "is_handed_in"])


def _delete_files(paths: Iterable[str]) -> None:
    for path in paths:
        default_storage.delete(path)
