"""What one request changes in a draft, and how that is merged with what others have saved meanwhile."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from django.utils.translation import gettext as _

from peerassess import clock
from peerassess.assignments.models import Assignment, Question
from peerassess.markup import checked_text
from peerassess.refusals import Refused, StaleDraft
from peerassess.submissions.models import CHANGE_NOTE, MAX_ANSWER_LENGTH, Draft
from peerassess.text_merge import MergedFields, Splice, merge_fields, splice_between, spliced

# How far back a draft knows its own text. A request from further back is merged as if begun from nothing.
MAX_HISTORY_REVISIONS = 100
MAX_HISTORY_CHARACTERS = 2 * MAX_ANSWER_LENGTH

Bases = Mapping[int, Sequence[str]]


@dataclass(frozen=True)
class DraftEdit:
    """All the answers as their writer has them, keyed as in `Draft.texts`."""

    texts: dict[str, str]
    revision: int | None  # The one that they started from. None replaces whatever the draft holds.
    bases: dict[str, Sequence[str]] | None = None  # As in `merge_fields`. They say more than the revision.
    keep_both: bool = False

    @classmethod
    def of(
        cls,
        assignment: Assignment,
        questions: Iterable[Question],
        texts: Mapping[int, str],
        revision: int | None,
        bases: Bases | None = None,
        keep_both: bool = False,
    ) -> Self:
        note = {CHANGE_NOTE} if assignment.revises_id else set()
        if not texts.keys() <= {question.pk for question in questions} | note:
            raise Refused(_("The assignment's questions have changed. Copy your text and reload the page."))
        keyed = None if bases is None else {str(pk): bases[pk] for pk in bases.keys() & texts.keys()}
        return cls(_stored({str(pk): text for pk, text in texts.items()}), revision, keyed, keep_both)

    def merged_with(self, draft: Draft) -> MergedFields:
        bases = self.bases
        if bases is None:
            start = draft.texts if self.revision is None else _texts_at(draft, self.revision)
            bases = {key: [start.get(key, "")] for key in _changed(start, self.texts)}
        values, conflicts = merge_fields(self.texts, bases, draft.texts)
        return MergedFields({key: text for key, text in values.items() if text}, conflicts)

    def apply_to(self, draft: Draft) -> bool:
        """Change a locked draft, unsaved, and say whether it differs. A conflict changes nothing."""
        texts, conflicts = self.merged_with(draft)
        if conflicts and not self.keep_both:
            raise StaleDraft(draft.revision, draft.texts, conflicts)
        return revise(draft, texts)


def revise(draft: Draft, texts: Mapping[str, str]) -> bool:
    before, after = draft.texts, _stored(texts)
    if after == before:
        return False
    undo = {key: splice_between(after.get(key, ""), before.get(key, "")) for key in _changed(before, after)}
    history = [*draft.history, undo][-MAX_HISTORY_REVISIONS:]
    while sum(len(text) for step in history for _start, _end, text in step.values()) > MAX_HISTORY_CHARACTERS:
        del history[0]
    draft.texts, draft.revision, draft.history = after, draft.revision + 1, history
    draft.saved_at, draft.is_handed_in = clock.now(), False
    return True


def _texts_at(draft: Draft, revision: int) -> dict[str, str]:
    steps = draft.revision - revision
    if not 0 <= steps <= len(draft.history):
        return {}
    texts = dict(draft.texts)
    for undo in draft.history[::-1][:steps]:
        texts |= {key: spliced(texts.get(key, ""), [Splice(*splice)]) for key, splice in undo.items()}
    return texts


def _changed(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    return sorted(key for key in {*before, *after} if before.get(key, "") != after.get(key, ""))


def _stored(texts: Mapping[str, str]) -> dict[str, str]:
    return {key: checked_text(texts[key], MAX_ANSWER_LENGTH) for key in sorted(texts, key=int) if texts[key]}
