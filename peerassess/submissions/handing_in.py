"""Turning a draft into a version of a submission."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from peerassess import clock
from peerassess.assignments.models import Assignment, Question
from peerassess.assignments.timeline import Timeline
from peerassess.batches import upsert
from peerassess.courses import log
from peerassess.courses.access import refuse_if_archived
from peerassess.courses.models import Membership
from peerassess.markup import check_markdown, display_cautions
from peerassess.refusals import Conflict, Refused, TooLate
from peerassess.submissions import drafts
from peerassess.submissions.authors import names_of
from peerassess.submissions.display import writers_of
from peerassess.submissions.draft_edits import Bases, DraftEdit, revise
from peerassess.submissions.drafts import WorkStatus
from peerassess.submissions.kept_texts import set_aside
from peerassess.submissions.models import Answer, Attachment, Draft, KeptText, Submission, Version
from peerassess.submissions.names import Names
from peerassess.submissions.team_work import add_authors
from peerassess.word_count import count_words

MAX_NAMES_QUOTED = 5
TIME_TO_REPLY = timedelta(seconds=30)
NOW_LATE = gettext_lazy(
    "The deadline has passed since you opened this page. Late work is final as soon as you hand it in."
)


class NeedsConfirmation(Refused):
    """The work can be handed in as it is, but its author should read these warnings first."""

    def __init__(self, warnings: list[str], keepable_words: Sequence[str] = ()) -> None:
        super().__init__(" ".join(warnings))
        self.warnings, self.keepable_words = warnings, keepable_words


class ReviewingHasBegun(TooLate, Conflict):
    """The work became final while a hand-in that would replace it was on its way."""


@dataclass(frozen=True)
class _DraftAnswer:
    """A draft's answer to one question."""

    question: Question
    text: str
    attachments: list[Attachment]

    @property
    def is_blank(self) -> bool:
        return not (self.text.strip() or self.attachments)


def hand_in(
    member: Membership,
    assignment: Assignment,
    texts: Mapping[int, str],
    revision: int | None = None,
    *,
    bases: Bases | None = None,
    kept_words: Sequence[str] | None = None,
    warn: bool = False,
    warn_of_display: bool = False,
    expects_on_time: bool = False,
) -> Version:
    """Hand in these texts, by question id, with the draft's attachments.

    With a `revision`, they are merged with newer text as a save would be. `NeedsConfirmation` is raised with
    `warn` for a name in the text, an unanswered question or too many words, and with `expects_on_time` for
    late work. `warn_of_display` adds what readers would not see as it was meant.
    `kept_words` are the authors' names that are ordinary words here. With None, the earlier ones stay.
    """
    refuse_if_archived(assignment.course)
    questions = drafts.questions_to_answer(assignment)
    edit = DraftEdit.of(assignment, questions, texts, revision, bases)
    _check_markdown(questions, edit.texts)
    drafts.begin_revising(member, assignment)
    with drafts.keeping_late_text(member, assignment, edit), transaction.atomic():
        draft = drafts.locked_draft(member, assignment)
        work_status = drafts.work_status_of(member, assignment)
        if kept_words is None:
            kept_words = work_status.own.kept_words if work_status.own else []
        if work_status.own and (repeated := _repeated_version(work_status.own, draft, edit, kept_words)):
            return repeated  # A second click, or a request that is sent again.
        drafts.refuse_if_closed(work_status)
        edit.apply_to(draft)
        entries = _entries(draft, questions)
        writers = drafts.writers_ever_with(member, assignment)
        names = names_of(writers).keeping(kept_words)
        warnings = _warnings(assignment, entries, names) if warn else []
        if warn_of_display:
            warnings += [f"{each.question}: {why}" for each in entries for why in display_cautions(each.text)]
        if expects_on_time and work_status.timeline.is_late:
            warnings.insert(0, str(NOW_LATE))
        if warnings and not is_last_chance(work_status.timeline):
            keepable = names.keepable_in(_joined(draft)) if assignment.is_peer_reviewed else []
            raise NeedsConfirmation(warnings, keepable)
        submission = _submission(member, assignment, work_status, writers, work_status.timeline.at)
        if (kept := names.kept_in(_joined(draft))) != submission.kept_words:
            submission.kept_words = kept
            submission.save(update_fields=["kept_words"])
        return _add_version(submission, draft, entries, member, by=member, is_first=work_status.own is None)


def _repeated_version(
    submission: Submission, draft: Draft, edit: DraftEdit, kept_words: Sequence[str]
) -> Version | None:
    if not draft.is_handed_in or edit.merged_with(draft) != (draft.texts, []):
        return None
    kept = writers_of(submission).keeping(kept_words).kept_in(_joined(draft))
    return submission.versions.last() if kept == submission.kept_words else None


def _joined(draft: Draft) -> str:
    return "\n\n".join(text for _pk, text in sorted(draft.texts.items()))


def is_last_chance(timeline: Timeline) -> bool:
    """If this request were answered with a question, the student's reply could come too late."""
    ends_at = timeline.deadlines.cut_off if timeline.is_late else timeline.deadlines.closes_at
    return timezone.now() + TIME_TO_REPLY > ends_at


def why_not_acceptable(work_status: WorkStatus) -> str | None:
    """Why staff cannot accept this student's draft now."""
    if not work_status.timeline.is_late:
        return _("The student can still hand it in, as their deadline has not passed.")
    if work_status.own and work_status.own.reviewing_since:
        return _(
            "Its authors have been able to read their classmates’ answers, so the version that they handed "
            "in cannot be replaced."
        )
    if work_status.own and work_status.own.frozen_at:
        return _("Reviewing or grading has begun for the version that was handed in, so that version stays.")
    return None


@transaction.atomic
def accept_draft(staff: Membership, assignment: Assignment, student: Membership, revision: int) -> Version:
    """Hand in a draft left at the deadline, as of its last save. `revision` is the one that staff read."""
    draft = drafts.locked_draft(student, assignment)
    if draft.is_handed_in:
        raise Conflict(_("This draft has been handed in already."))
    if draft.revision != revision:
        raise Conflict(_("The draft has changed since you opened it. Read it again first."))
    return _accept(staff, assignment, student, draft)


@transaction.atomic
def accept_kept_text(staff: Membership, assignment: Assignment, text_id: int) -> Version:
    """Hand it in as of when it arrived. The draft that it replaces is kept in its turn."""
    found = assignment.kept_texts.acceptable().filter(pk=text_id)
    if (kept := found.select_for_update().first()) is None:
        raise Conflict(_("This text can no longer be accepted. Someone may have accepted it already."))
    found.delete()
    draft = drafts.locked_draft(kept.member, assignment)
    if draft.texts != kept.texts:
        set_aside(draft, kept.member, KeptText.Reason.REPLACED)
    revise(draft, kept.texts)
    draft.saved_at = kept.saved_at
    return _accept(staff, assignment, kept.member, draft)


def _accept(staff: Membership, assignment: Assignment, student: Membership, draft: Draft) -> Version:
    refuse_if_archived(assignment.course)
    if student.is_staff or student.status != Membership.Status.ACTIVE:
        raise Refused(_("Only the draft of a student on the roster can be accepted."))
    work_status = drafts.work_status_of(student, assignment)
    if reason := why_not_acceptable(work_status):
        raise Refused(reason)
    entries = _entries(draft, drafts.questions_to_answer(assignment))
    writers = drafts.writers_ever_with(student, assignment)
    submission = _submission(student, assignment, work_status, writers, draft.saved_at, timezone.now())
    version = _add_version(submission, draft, entries, student, by=staff, is_first=work_status.own is None)
    after = {"receipt": version.public_id}
    log.record(staff, gettext_noop("accepted a draft"), about=assignment, subject_id=student.pk, after=after)
    return version


def _entries(draft: Draft, questions: Sequence[Question]) -> list[_DraftAnswer]:
    files = list(draft.attachments.all()) if any(each.takes_attachments for each in questions) else []
    entries = [
        _DraftAnswer(
            each, draft.texts.get(str(each.pk), ""), [file for file in files if file.question_id == each.pk]
        )
        for each in questions
    ]
    if all(entry.is_blank for entry in entries):
        raise Refused(_("There is nothing to hand in yet: every answer is empty."))
    return entries


def _check_markdown(questions: Sequence[Question], texts: Mapping[str, str]) -> None:
    for question in questions:
        try:
            check_markdown(texts.get(str(question.pk), ""))
        except Refused as refusal:
            raise Refused(f"{question}: {refusal}") from None


def _warnings(assignment: Assignment, entries: list[_DraftAnswer], names: Names) -> list[str]:
    warnings = []
    for entry in entries:
        facts = {"question": entry.question}
        if entry.is_blank:
            warnings.append(_("You have not answered “%(question)s”.") % facts)
        if (limit := entry.question.word_limit) and (words := count_words(entry.text)) > limit:
            message = _(
                "Your answer to “%(question)s” has %(words)d words, and the limit is %(limit)d. "
                "Whoever grades it will be told so."
            )
            warnings.append(message % (facts | {"words": words, "limit": limit}))
        if not assignment.is_peer_reviewed:
            continue
        if found := names.found_in(entry.text)[:MAX_NAMES_QUOTED]:
            message = _(
                "Your answer to “%(question)s” names you: %(found)s. We will hide that from reviewers."
            )
            warnings.append(message % (facts | {"found": ", ".join(found)}))
        for file in entry.attachments:
            # Its text is stored masked, so this finds only someone who joined the team after the upload.
            if names.found_in(file.text):
                message = _("%(file)s names a new member of your team. Attach it again to have that hidden.")
                warnings.append(message % {"file": file.name})
    return warnings


def _submission(
    member: Membership,
    assignment: Assignment,
    work_status: WorkStatus,
    writers: list[Membership],
    at: datetime,
    accepted_at: datetime | None = None,
) -> Submission:
    submission = work_status.own or Submission(
        assignment=assignment, team_id=drafts.team_id_of(member, assignment)
    )
    # Runs and allocation look for work that joined the pool since they last did, so never in the past.
    final_at = (
        timezone.now() if submission.frozen_at else max(work_status.deadlines.closes_at, timezone.now())
    )
    fields = {
        "handed_in_at": at,
        "accepted_at": accepted_at,
        "final_at": final_at,
        "section_id": member.section_id,
        "withdrawn_at": None,
    }
    for name, value in fields.items():
        setattr(submission, name, value)
    # A hand-in counts though a reviewer overtook it, unless its authors were reviewing before its last byte.
    can_change = Q(frozen_at=None) | Q(frozen_at__gt=clock.now())
    can_change &= Q(reviewing_since=None) | Q(reviewing_since__gt=clock.received_at())
    if work_status.own is None:
        submission.save()
        add_authors(submission, drafts.writers_with(member, assignment))
    elif not Submission.objects.filter(can_change, pk=submission.pk).update(**fields):
        raise ReviewingHasBegun(_("Reviewing has just begun, so this work can no longer change."))
    if assignment.in_teams or assignment.revises_id:
        authors = set(submission.authors.all())
        submission.former_authors.add(*(each for each in writers if each not in authors))
    return submission


def _add_version(
    submission: Submission,
    draft: Draft,
    entries: list[_DraftAnswer],
    student: Membership,
    *,
    by: Membership,
    is_first: bool,
) -> Version:
    answers = [
        Answer(
            submission=submission,
            question=entry.question,
            text=entry.text,
            attachment_text="\n\n".join(file.text for file in entry.attachments if file.text),
            is_opaque=any(file.is_opaque for file in entry.attachments),
        )
        for entry in entries
    ]
    upsert(Answer, answers, ["submission", "question"], update=["text", "attachment_text", "is_opaque"])
    version = Version.objects.create(
        submission=submission,
        handed_in_by=by,
        handed_in_at=submission.handed_in_at,
        was_accepted=by.is_staff,
        texts=draft.texts,
    )
    is_alone = is_first and submission.team_id is None  # The usual case on deadline night needs no query.
    authors = [student] if is_alone else Membership.objects.students().filter(submissions=submission)
    version.authors.add(*authors)
    for answer, entry in zip(answers, entries, strict=True):
        if entry.attachments or (entry.question.takes_attachments and not is_first):
            answer.attachments.set(entry.attachments)
            version.attachments.add(*entry.attachments)
    draft.is_handed_in = True
    draft.save(update_fields=["texts", "revision", "history", "saved_at", "is_handed_in"])
    return version
