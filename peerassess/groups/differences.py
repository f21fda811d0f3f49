"""What sets an answer apart from those around it, word by word, so that an odd one catches the eye."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from clustering.words import WORD, words

# Shares of the answers that use a word. From the first on it is a common variant, from the second no
# difference at all, and from the third it is missed where it is absent.
COMMON, USUAL, EXPECTED = 0.06, 0.3, 0.7
FEWEST_USES = 3
MOST_LACKING = 4


class Span(NamedTuple):
    """`difference` is "rare", "common", or empty where there is none."""

    text: str
    difference: str = ""


@dataclass(frozen=True)
class Wording:
    """What some answers have in common. `expected` is in the order of the typical answer."""

    usual: Collection[str]
    common: Collection[str]
    expected: Sequence[str]

    @classmethod
    def of(cls, typical: str, others: Sequence[str] = ()) -> "Wording":
        own = dict.fromkeys(words(typical.casefold()))
        uses = Counter(word for text in others for word in set(words(text.casefold())))
        common, usual, expected = (
            {word for word, count in uses.items() if count >= max(FEWEST_USES, share * len(others))}
            for share in (COMMON, USUAL, EXPECTED)
        )
        return cls({*own, *usual}, common, [word for word in own if word in expected])

    def spans(self, text: str) -> list[Span]:
        """The whole text in pieces. Neighbouring words that differ in the same way are one piece."""
        spans: list[Span] = []
        end = 0
        for word in WORD.finditer(text):
            if (folded := word[0].casefold()) in self.usual:
                continue
            between, difference = text[end : word.start()], "common" if folded in self.common else "rare"
            if spans and spans[-1].difference == difference and not between.strip(" "):
                spans[-1] = Span(spans[-1].text + between + word[0], difference)
            else:
                spans += [Span(between), Span(word[0], difference)]
            end = word.end()
        return [span for span in (*spans, Span(text[end:])) if span.text]

    def lacking(self, text: str) -> list[str]:
        """A missing "not" is as telling as an added one. Nothing if it lacks too much to list."""
        present = set(words(text.casefold()))
        missing = [word for word in self.expected if word not in present]
        return missing if len(missing) <= MOST_LACKING else []
