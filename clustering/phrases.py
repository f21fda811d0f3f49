"""The phrases that tell a group from the others: whole sentences or clauses from its own answers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import ceil, fsum, log

import regex

from clustering.words import words

PHRASES = 3
LONGEST_PHRASE = 80
# Characters beyond which a term is no more informative for being longer.
FULL_LENGTH = 16
# A term that more of the other groups' answers use is a function word, or what everybody says.
MOST_ELSEWHERE = 1 / 4
# Shares of a phrase's worth: what one is left with that has to be cut short, and what a later one needs.
WORTH_WHEN_CUT, LEAST_WORTH = 1 / 4, 1 / 3
# Reading more than this many characters would change little.
ENOUGH_TEXT = 150_000
SHORTEST_EXCERPT = 1000
SENTENCE_END = regex.compile(r"(?<!\b\w\.\w)\p{Sentence_Terminal}+(?: |$)|[。！？•]|<br>")
CLAUSE_END = regex.compile(r"\p{Terminal_Punctuation}+ |[，、；：]| [–—] ")

# A word, or two in a row.
Term = tuple[str, ...]


def distinctive_phrases(groups: Sequence[Sequence[tuple[str, int]]]) -> list[tuple[str, ...]]:
    """For each group of wordings and their counts, what its answers say more often than the rest do."""
    step = ceil(sum(len(text) for group in groups for text, _ in group) / ENOUGH_TEXT)
    read = [
        [(text, count) for at, (text, count) in enumerate(group) if count > 1 or not at % step]
        for group in groups
    ]
    # Every repeated wording and one of each group is read, so many long ones must be cut short.
    length = max(SHORTEST_EXCERPT, 2 * ENOUGH_TEXT // max(1, sum(map(len, read))))
    excerpts = [[(_excerpt(text, length), count) for text, count in group] for group in read]
    uses = [_uses(group) for group in excerpts]
    sizes = [sum(count for _, count in group) for group in read]
    everywhere: Counter[Term] = Counter()
    for counter in uses:
        everywhere.update(counter)
    return [
        _best(group, _telling_terms(counter, everywhere, size, sum(sizes) - size))
        for group, counter, size in zip(excerpts, uses, sizes, strict=True)
    ]


def _excerpt(text: str, length: int) -> str:
    """It ends with a sentence, if it has a whole one."""
    if len(text) <= length:
        return text
    return text[: max((end.start() for end in SENTENCE_END.finditer(text, 0, length)), default=length)]


def _terms(text: str) -> set[Term]:
    found = words(text)
    return {*zip(found), *pairwise(found)}


def _uses(group: Sequence[tuple[str, int]]) -> Counter[Term]:
    uses: Counter[Term] = Counter()
    for text, count in group:
        uses.update(_terms(text) if count == 1 else dict.fromkeys(_terms(text), count))
    return uses


def _telling_terms(
    uses: Counter[Term], everywhere: Counter[Term], size: int, others: int
) -> dict[Term, float]:
    """Each with its Poisson deviance, weighted towards longer terms since the shortest words say least."""
    # Long answers use more of every word, which tells nothing.
    share = max(size / (size + others), uses.total() / max(everywhere.total(), 1))
    return {
        term: (seen * log(seen / expected) - seen + expected) * min(FULL_LENGTH, len("".join(term)))
        for term, seen in uses.items()
        if seen >= min(2, size)
        and seen > (expected := share * everywhere[term])
        and everywhere[term] - seen <= MOST_ELSEWHERE * others
    }


def _best(group: Sequence[tuple[str, int]], weights: dict[Term, float]) -> tuple[str, ...]:
    """The phrases that many wrote, with the most telling terms for their length. Each adds to the last."""
    writers: Counter[str] = Counter()
    for text, count in group:
        writers.update(dict.fromkeys(_whole_phrases(text), count))
    terms = {phrase: _terms(phrase) for phrase in sorted(writers)}
    said: set[Term] = set()

    def worth(phrase: str) -> float:
        telling = fsum(weights.get(term, 0) for term in terms[phrase] - said) * (1 + log(writers[phrase]))
        return telling / (1 + len(terms[phrase])) ** 0.5 * (WORTH_WHEN_CUT if phrase.endswith("…") else 1)

    chosen: list[str] = []
    least = 0.0
    while terms and len(chosen) < PHRASES and worth(best := max(terms, key=worth)) > least:
        least = least or LEAST_WORTH * worth(best)
        chosen.append(best)
        said |= terms[best]
    return tuple(chosen)


def _whole_phrases(text: str) -> Iterator[str]:
    """Its sentences, and the clauses of those that are too long. An ellipsis ends a clause that still is."""
    for sentence in SENTENCE_END.split(text):
        for clause in [sentence] if len(sentence) <= LONGEST_PHRASE else CLAUSE_END.split(sentence):
            phrase = clause.removeprefix("- ").strip(" ,;:")
            if len(phrase) > LONGEST_PHRASE:
                yield phrase[: LONGEST_PHRASE - 1].rsplit(" ", 1)[0] + "…"
            elif phrase.count("(") == phrase.count(")"):
                yield phrase
