"""Words in any script, and texts as arrays of word numbers."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count

import numpy as np
import regex

# Chinese, Japanese and Thai put no spaces between words, so each of their characters counts as one.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
LETTERS = rf"[^\W{UNSPACED}]+"
# So does each emoji and mathematical sign: x < 1 is not x > 1.
WORD = regex.compile(rf"[{UNSPACED}\p{{S}}*/%-]\p{{M}}*|{LETTERS}(?:['’]{LETTERS})*")
HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)
BLOCK = 2000


def words(text: str) -> list[str]:
    found: list[str] = WORD.findall(text)
    return found


def runs(symbols: np.ndarray, owners: np.ndarray, sizes: range) -> tuple[np.ndarray, np.ndarray]:
    """The owner and a hash of each run of neighbouring symbols that have one owner."""
    hashes, found = np.zeros(len(symbols), np.uint64), []
    for size in range(1, sizes.stop):
        last = symbols[size - 1 :].astype(np.uint64)
        hashes = mix(hashes[: len(last)] + last + np.uint64(1))
        if size in sizes:
            whole = owners[: len(last)] == owners[size - 1 :]
            found.append((owners[: len(last)][whole], hashes[whole]))
    return np.concatenate([owner for owner, _ in found]), np.concatenate([hashed for _, hashed in found])


def mix(hashes: np.ndarray) -> np.ndarray:
    hashes = hashes * HASH_FACTOR
    return hashes ^ (hashes >> np.uint64(32))


@dataclass(frozen=True)
class Tokens:
    """Each text as the positions of its words in `vocabulary`."""

    vocabulary: list[str]
    texts: list[np.ndarray]

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Tokens":
        numbers: dict[str, int] = defaultdict(count().__next__)

        # What lies between two spaces recurs, and looking it up is far quicker than splitting it again.
        @cache
        def numbered(chunk: str) -> bytes:
            return array("i", [numbers[word] for word in words(chunk)]).tobytes()

        arrays = [np.frombuffer(b"".join(map(numbered, text.split())), np.intc) for text in texts]
        return cls(list(numbers), arrays)

    def __len__(self) -> int:
        return len(self.texts)

    def select(self, rows: Iterable[int]) -> "Tokens":
        return Tokens(self.vocabulary, [self.texts[row] for row in rows])

    def blocks(self) -> Iterator["Tokens"]:
        return (Tokens(self.vocabulary, self.texts[at : at + BLOCK]) for at in range(0, len(self), BLOCK))

    def flat(self) -> tuple[np.ndarray, np.ndarray]:
        """All words in a row, and the text that each belongs to."""
        rows = np.arange(len(self), dtype=np.int32)
        return np.concatenate(self.texts), np.repeat(rows, [len(text) for text in self.texts])
