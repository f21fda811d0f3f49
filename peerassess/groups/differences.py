"""What sets an answer apart from those around it, word by word, so that an odd one catches the eye."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from clustering.words import WORD, words

# A word is no difference once this share of the answers use it,
USUAL = 0.3
# and an answer lacks something only if this share do.
EXPECTED = 0.7
MOST_LACKING = 4


class Span(NamedTuple):
    text: str
    differs: bool


@dataclass(frozen=True)
class Wording:
    """What some answers have in common. `expected` is in the order of the typical answer."""

    usual: Collection[str]
    expected: Sequence[str] = ()

    @classmethod
    def of(cls, typical: str, others: Sequence[str] = ()) -> "Wording":
        own = dict.fromkeys(words(typical.casefold()))
        uses = Counter(word for text in others for word in set(words(text.casefold())))
        usual = {word for word, count in uses.items() if count >= max(3, USUAL * len(others))}
        return cls({*own, *usual}, [word for word in own if uses[word] >= max(2, EXPECTED * len(others))])

    def spans(self, text: str) -> list[Span]:
        """The whole text in pieces. Differing words that follow each other are one piece."""
        marked: list[list[int]] = []
        for word in WORD.finditer(text):
            if word[0].casefold() in self.usual:
                continue
            if marked and not text[marked[-1][1] : word.start()].strip(" "):
                marked[-1][1] = word.end()
            else:
                marked.append(list(word.span()))
        cuts = [0, *(cut for span in marked for cut in span), len(text)]
        pieces = (Span(text[cuts[at] : cuts[at + 1]], bool(at % 2)) for at in range(len(cuts) - 1))
        return [piece for piece in pieces if piece.text]

    def lacking(self, text: str) -> list[str]:
        """A missing "not" is as telling as an added one. Nothing if it lacks too much to list."""
        present = set(words(text.casefold()))
        missing = [word for word in self.expected if word not in present]
        return missing if len(missing) <= MOST_LACKING else []
