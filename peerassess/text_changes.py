"""What was changed between two versions of a text, for people to read: by line, and then by word."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import StrEnum
from itertools import accumulate, groupby

from peerassess.text_merge import WORDS

MAX_CHARACTERS = 300_000  # Of each version.
MAX_STEPS = 2_000_000  # Comparisons of a line or word. What is left after them counts as rewritten.
CONTEXT = 150  # Characters that are shown on either side of a change.


class StretchKind(StrEnum):
    KEPT = "kept"
    REMOVED = "removed"
    ADDED = "added"
    SKIPPED = "skipped"  # A long stretch that was kept, without its text.


@dataclass(frozen=True)
class TextStretch:
    edit: StretchKind
    text: str


@dataclass(frozen=True)
class TextChanges:
    stretches: tuple[TextStretch, ...]  # Empty if nothing was changed.
    is_partial: bool  # The texts were too long to compare in full.


def changes_between(before: str, after: str, steps: int = MAX_STEPS) -> TextChanges:
    if before.strip() == after.strip():
        return TextChanges((), is_partial=False)
    comparer = _Comparer(steps)
    found = comparer.by_line(before[:MAX_CHARACTERS].strip(), after[:MAX_CHARACTERS].strip())
    runs = groupby((each for each in found if each.text), lambda each: each.edit)
    joined = [TextStretch(edit, "".join(each.text for each in run)) for edit, run in runs]
    is_partial = comparer.steps < 0 or max(len(before), len(after)) > MAX_CHARACTERS
    return TextChanges(tuple(_shortened(joined)), is_partial)


class _Comparer:
    """difflib's own search can take cubic time, so this one drives it and counts the steps."""

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def by_line(self, before: str, after: str) -> Iterator[TextStretch]:
        old, new = f"{before}\n".splitlines(keepends=True), f"{after}\n".splitlines(keepends=True)
        for removed, added, kept in self._passages(old, new):
            yield from self._by_word(removed, added)
            yield TextStretch(StretchKind.KEPT, kept)

    def _by_word(self, before: str, after: str) -> Iterator[TextStretch]:
        can_compare = before and after and self.steps >= 0
        passages = self._passages(WORDS.findall(before), WORDS.findall(after)) if can_compare else None
        for removed, added, kept in passages or [(before, after, "")]:
            yield from map(
                TextStretch,
                (StretchKind.REMOVED, StretchKind.ADDED, StretchKind.KEPT),
                (removed, added, kept),
            )

    def _passages(self, old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[str, str, str]]:
        """What was removed, what was added in its place, and what was kept after that."""
        at_old = at_new = 0
        for start, new_start, size in [*self._matches(old, new), (len(old), len(new), 0)]:
            kept = "".join(old[start : start + size])
            # A blank line or an "of" that two rewritten passages happen to share would only cut them up.
            is_between = start + size < len(old) and start > at_old and new_start > at_new
            if size == 1 and len(kept.strip()) < 4 and is_between:
                continue
            yield "".join(old[at_old:start]), "".join(new[at_new:new_start]), kept
            at_old, at_new = start + size, new_start + size

    def _matches(self, old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, int]]:
        matcher = SequenceMatcher(None, old, new)
        places = matcher.b2j  # type: ignore[attr-defined]
        cost = [0, *accumulate(1 + len(places.get(each, ())) for each in old)]
        found, ranges = [], [(0, len(old), 0, len(new))]
        for start, end, new_start, new_end in ranges:
            if start == end or new_start == new_end:
                continue
            self.steps -= cost[end] - cost[start]
            if self.steps < 0:
                break
            at, new_at, size = matcher.find_longest_match(start, end, new_start, new_end)
            if size:
                found.append((at, new_at, size))
                ranges += [(start, at, new_start, new_at), (at + size, end, new_at + size, new_end)]
        return sorted(found)


def _shortened(stretches: list[TextStretch]) -> Iterator[TextStretch]:
    for place, stretch in enumerate(stretches):
        if stretch.edit != StretchKind.KEPT or len(stretch.text) <= 4 * CONTEXT:
            yield stretch
            continue
        head, tail = stretch.text[:CONTEXT], stretch.text[-CONTEXT:]
        if place:
            yield TextStretch(StretchKind.KEPT, head.rpartition(" ")[0] or head)
        yield TextStretch(StretchKind.SKIPPED, "")
        if place < len(stretches) - 1:
            yield TextStretch(StretchKind.KEPT, tail.partition(" ")[2] or tail)
