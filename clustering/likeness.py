"""How like one answer the others are, and which are close enough to share its score.

It rests on the wording alone. An encoder puts "higher" beside "lower", and its similarities depend on the
rest of the class. benchmarks/group_safety.py measures the rule.
"""

from collections.abc import Sequence
from typing import NamedTuple

import regex
from rapidfuzz.distance import OSA, Indel

from clustering.question import normalized
from clustering.words import words

LEAST_LIKENESS = 0.75
# In characters. Of a longer answer only the beginning is compared, so it is never close.
LONGEST = 1000
# In a shorter word, one letter more often makes another word than a slip of the finger.
SHORTEST_MISSPELT = 5
NEGATIONS = {
    "English": "no not never none nothing neither nor cannot cant dont doesnt isnt wont without non",
    "German": "nicht nichts nie nein ohne kein keine keinen keinem keiner keines",
    "French, Spanish, Italian, Portuguese": "ne pas jamais sans nunca sin ni mai senza não sem nem",
    "Dutch, Scandinavian": "niet geen nooit zonder ikke inte ingen",
    "Slavic": "nije nema nisu bez nie není не нет ні без",
    "Arabic, Hebrew, Persian, Turkish": "لا ليس ليست لم لن غير عدم بدون לא אין نه نیست değil yok",
    "Hindi, Korean, Chinese, Japanese, Thai": "नहीं न 안 못 不 没 沒 无 無 非 未 な ん ず ไ",
}
NEGATING = frozenset(" ".join(NEGATIONS.values()).split())
# Numbers, signs, "doesn't" and "n'est".
DECISIVE = regex.compile(r"[\p{N}\p{S}*/%-]|n't$|^n'")


class Likeness(NamedTuple):
    """`share` is that of the two answers' characters which they have in common, in the same order."""

    share: float
    is_close: bool


def likeness_to(typical: str, texts: Sequence[str]) -> list[Likeness]:
    """A close answer is the typical one with a few words more or a few fewer, slips of the finger aside.

    No word may take the place of another, and none of the few may be a number, a sign or a negation.
    """
    own, own_words = _folded(typical), _words(typical)
    found = []
    for text in texts:
        share = Indel.normalized_similarity(own, _folded(text))
        may_be_close = share >= LEAST_LIKENESS and max(len(text), len(typical)) <= LONGEST
        found.append(
            Likeness(share, may_be_close and _only_adds(*sorted([own_words, _words(text)], key=len)))
        )
    return found


def _folded(text: str) -> str:
    return normalized(text[:LONGEST]).casefold().rstrip(".。")


def _words(text: str) -> list[str]:
    """A capital within a word counts: CO is not Co."""
    found = words(normalized(text[:LONGEST]))
    return [word.casefold() if word[1:] == word[1:].lower() else word for word in found]


def _only_adds(shorter: list[str], longer: list[str]) -> bool:
    matched = 0
    for word in longer:
        if matched < len(shorter) and _is_same(word, shorter[matched]):
            matched += 1
        elif _is_decisive(word):
            return False
    return matched == len(shorter)


def _is_same(one: str, other: str) -> bool:
    """Or one letter apart, but not the first: symmetric is not asymmetric."""
    return one == other or (
        min(len(one), len(other)) >= SHORTEST_MISSPELT
        and one[0] == other[0]
        and OSA.distance(one, other, score_cutoff=1) <= 1
        and not (_is_decisive(one) or _is_decisive(other))
    )


def _is_decisive(word: str) -> bool:
    folded = word.casefold()
    return folded in NEGATING or bool(DECISIVE.search(folded))
