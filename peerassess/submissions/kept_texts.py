"""Text that is in no draft and no hand-in, but that its writer and the staff can still read."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from peerassess import clock
from peerassess.assignments.models import Assignment, Question
from peerassess.courses.models import Membership
from peerassess.refusals import Refused
from peerassess.submissions.models import CHANGE_NOTE, Draft, KeptText

MAX_KEPT_TEXTS = 100  # For one student and assignment. An editor that has closed sends one a minute.


def keep_late_text(member: Membership, assignment: Assignment, texts: dict[str, str]) -> None:
    """Each is kept beside the earlier ones: staff may accept what came a second late, but not an hour."""
    earlier = list(assignment.kept_texts.filter(member=member).values_list("texts", flat=True))
    if texts in earlier:
        return
    if len(earlier) >= MAX_KEPT_TEXTS:
        message = _(
            "Handing in is closed. We have kept %d late texts of yours, and cannot keep this one too. Copy "
            "it if you need it."
        )
        raise Refused(message % MAX_KEPT_TEXTS)
    assignment.kept_texts.create(
        member=member, texts=texts, saved_at=clock.now(), reason=KeptText.Reason.LATE
    )


def set_aside(draft: Draft, member: Membership, reason: KeptText.Reason) -> None:
    """Keep a copy of what the draft holds, unless a receipt shows it."""
    if draft.texts and not draft.is_handed_in:
        member.kept_texts.create(
            assignment_id=draft.assignment_id, texts=draft.texts, saved_at=draft.saved_at, reason=reason
        )


def with_answers(
    kept_texts: Iterable[KeptText], questions: Iterable[Question]
) -> list[tuple[KeptText, list[tuple[str, str]]]]:
    """Each text under its title, for components/kept_texts.html."""
    titles = {each.pk: each.title for each in questions} | {CHANGE_NOTE: _("What was changed")}
    return [
        (kept, [(title, text) for pk, title in titles.items() if (text := kept.texts.get(str(pk)))])
        for kept in kept_texts
    ]
