"""Phrases for the groups that staff have edited. The others keep those that staff know them by."""

from collections import Counter, defaultdict
from hashlib import sha256

from clustering.phrases import distinctive_phrases
from clustering.question import normalized
from peerassess.groups.models import AnswerGroup, GroupPlacement, Workspace
from peerassess.runs.snapshots import current_inputs

# The arrangement in which staff have edited no group.
AS_FOUND = "as found"


def arrangement_of(workspace: Workspace) -> str:
    """It changes when an answer enters or leaves an edited group."""
    edited = GroupPlacement.objects.filter(group__question=workspace.question_id, group__is_kept=True)
    placements = list(edited.order_by("answer").values_list("answer", "group"))
    return sha256(repr(placements).encode()).hexdigest() if placements else AS_FOUND


def with_new_phrases(workspace: Workspace) -> list[AnswerGroup]:
    question = workspace.question
    similar = question.groups.filter(kind=AnswerGroup.Kind.SIMILAR)
    renamed = (similar.filter(is_kept=True) if workspace.arrangement else similar).in_bulk()
    if not renamed:
        return []
    texts = current_inputs(question).texts
    placements = GroupPlacement.objects.filter(group__question=question).values_list("answer", "group")
    wordings: dict[int, Counter[str]] = defaultdict(Counter)
    for answer, group in placements:
        if text := normalized(texts.get(answer) or "").casefold():
            wordings[group][text] += 1
    found = distinctive_phrases([sorted(counts.items()) for counts in wordings.values()])
    phrases = dict(zip(wordings, found, strict=True))
    return [AnswerGroup(pk=pk, phrases=list(phrases[pk])) for pk in renamed if pk in phrases]
