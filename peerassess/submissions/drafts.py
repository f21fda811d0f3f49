"""The one draft of a student or team, and where they stand with it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from peerassess import clock
from peerassess.assignments.deadlines import Deadlines, deadlines_for
from peerassess.assignments.models import Assignment, FixedTeam, Question
from peerassess.assignments.teams import fix_teams, members_of, students_of, team_id_in
from peerassess.assignments.timeline import Timeline
from peerassess.courses.access import refuse_if_archived
from peerassess.courses.models import Membership
from peerassess.refusals import TooLate
from peerassess.submissions.access import own_submission
from peerassess.submissions.carrying_over import DraftStart, carry_over, is_untouched
from peerassess.submissions.draft_edits import Bases, DraftEdit
from peerassess.submissions.earlier_work import EarlierWork, earlier_work
from peerassess.submissions.kept_texts import keep_late_text
from peerassess.submissions.models import Attachment, Draft, Submission


@dataclass(frozen=True)
class WorkStatus:
    """Where a student stands."""

    timeline: Timeline
    own: Submission | None  # What they, or their team, have handed in.

    @property
    def deadlines(self) -> Deadlines:
        return self.timeline.deadlines

    @property
    def is_open(self) -> bool:
        return self.timeline.can_hand_in


def team_id_of(member: Membership, assignment: Assignment) -> int | None:
    """The team that they hand in with. A student without a team hands in alone."""
    return team_id_in(assignment, member) if assignment.in_teams else None


def holder_of(member: Membership, assignment: Assignment) -> dict[str, Any]:
    """The lookup of this student's draft."""
    team_id = team_id_of(member, assignment)
    return {"assignment_id": assignment.pk} | ({"team_id": team_id} if team_id else {"member_id": member.pk})


def draft_of(member: Membership, assignment: Assignment) -> Draft | None:
    return Draft.objects.filter(**holder_of(member, assignment)).first()


def contents_to_edit(
    member: Membership, draft: Draft | None, work_status: WorkStatus
) -> tuple[dict[int, str], list[Attachment]]:
    """The texts, by question id, and the files.

    Imported work has no draft yet, so editing starts from its answers. A revision starts from earlier work.
    """
    assignment, own = work_status.timeline.assignment, work_status.own
    if earlier := _to_carry_over(member, assignment, draft):
        start = DraftStart.of(assignment, earlier)
        return {int(pk): text for pk, text in start.texts.items()}, start.files
    if draft:
        return {int(pk): text for pk, text in draft.texts.items()}, list(draft.attachments.defer("text"))
    return dict(own.answers.values_list("question", "text")) if own else {}, []


def earlier_work_of(member: Membership, assignment: Assignment) -> EarlierWork | None:
    """What they, or their team, revise here."""
    if assignment.revises_id is None:
        return None
    writers = [each.pk for each in writers_with(member, assignment)]
    return earlier_work(assignment, writers, team_id_of(member, assignment))


def begin_revising(member: Membership, assignment: Assignment) -> None:
    """Call before a change to the draft, outside its transaction."""
    if assignment.revises_id is None:
        return
    earlier = _to_carry_over(member, assignment, draft_of(member, assignment))
    if earlier and not assignment.course.archived_at and work_status_of(member, assignment).is_open:
        carry_over(assignment, earlier, partial(locked_draft, member, assignment))


def _to_carry_over(member: Membership, assignment: Assignment, draft: Draft | None) -> EarlierWork | None:
    is_new = assignment.revises_id and is_untouched(draft) and not own_submission(member, assignment)
    return earlier_work_of(member, assignment) if is_new else None


def unsent_drafts() -> QuerySet[Draft]:
    """Drafts with something in them that was not handed in."""
    has_files = Exists(Attachment.objects.filter(draft=OuterRef("pk")))
    return Draft.objects.filter(~Q(texts={}) | has_files, is_handed_in=False)


def writers_with(member: Membership, assignment: Assignment) -> list[Membership]:
    if team_id := team_id_of(member, assignment):
        return list(students_of(assignment, team_id).select_related("user").order_by("name"))
    return [member]


def writers_ever_with(member: Membership, assignment: Assignment) -> list[Membership]:
    """Everyone whom their draft may name: also teammates who have left the team or the course."""
    if team_id := team_id_of(member, assignment):
        present, holder = Q(pk__in=members_of(assignment, team_id).values("pk")), Q(draft__team=team_id)
    elif assignment.revises_id:  # Alone, they may go on with a team's text.
        present, holder = Q(pk=member.pk), Q(draft__member=member)
    else:
        return [member]
    left = Draft.former_writers.through.objects.filter(holder, draft__assignment=assignment)
    ever = present | Q(pk__in=left.values("membership"))
    return list(Membership.objects.filter(ever).select_related("user").order_by("name"))


def work_status_of(member: Membership, assignment: Assignment) -> WorkStatus:
    own = own_submission(member, assignment)
    timeline = Timeline(assignment, deadlines_for(assignment, member), clock.now(), [own] if own else [])
    return WorkStatus(timeline, own)


def open_work_status(member: Membership, assignment: Assignment) -> WorkStatus:
    refuse_if_archived(assignment.course)
    work_status = work_status_of(member, assignment)
    refuse_if_closed(work_status)
    return work_status


def refuse_if_closed(work_status: WorkStatus) -> None:
    if work_status.is_open:
        return
    if work_status.own:
        raise TooLate(_("The work that was handed in is final, so it can no longer change."))
    raise TooLate(_("Handing in is closed."))


def questions_to_answer(assignment: Assignment) -> list[Question]:
    return list(assignment.questions.defer("prompt", "reference"))


def save_draft(
    member: Membership,
    assignment: Assignment,
    texts: Mapping[int, str],
    revision: int,
    *,
    bases: Bases | None = None,
    keep_both: bool = False,
) -> Draft:
    """Merge these texts, by question id, into the draft. An empty draft's revision is 0. See `DraftEdit`."""
    edit = DraftEdit.of(assignment, questions_to_answer(assignment), texts, revision, bases, keep_both)
    begin_revising(member, assignment)
    with keeping_late_text(member, assignment, edit), transaction.atomic():
        draft = locked_draft(member, assignment)
        open_work_status(member, assignment)
        if edit.apply_to(draft):
            draft.save()
            if assignment.in_teams:  # Whoever has written stays with their text.
                fix_teams([FixedTeam(assignment=assignment, member=member, team_id=draft.team_id)])
    return draft


@contextmanager
def keeping_late_text(member: Membership, assignment: Assignment, edit: DraftEdit) -> Iterator[None]:
    """It goes around the transaction that changes the draft, so that what it keeps is not rolled back."""
    try:
        yield
    except TooLate as refusal:
        stored = draft_of(member, assignment)
        draft = stored or Draft()
        if earlier := _to_carry_over(member, assignment, stored):
            draft.texts = earlier.texts()
        texts = edit.merged_with(draft).values
        if texts and texts != draft.texts:
            keep_late_text(member, assignment, texts)
        refusal.is_kept = bool(texts)
        raise


def locked_draft(member: Membership, assignment: Assignment) -> Draft:
    holder = holder_of(member, assignment)
    draft, _is_new = Draft.objects.select_for_update().get_or_create(**holder)
    # A change of teams may have held the lock.
    return draft if holder == holder_of(member, assignment) else locked_draft(member, assignment)
