"""The answers' words as sparse matrices. Only presence counts, so repeating oneself changes nothing."""

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy import sparse

from grading.dataset import Floats, Mask

# Scripts written without spaces count each character as a word. `\w` alone would cut words at combining
# marks, such as the vowel signs of Arabic and the Indic scripts.
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
WORD = re.compile(rf"[\w{MARKS}]{{1,40}}")
UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}]")
NGRAM_SIZES = (3, 4, 5)


@dataclass(frozen=True)
class Words:
    #: The term-document matrix: answers by words, 1 where the answer has the word.
    occurrences: sparse.csr_array
    vocabulary: list[str]
    #: Answers whose text is known, even if blank.
    known: Mask

    @property
    def distinct(self) -> Floats:
        return np.diff(self.occurrences.indptr).astype(float)


def read_words(texts: Sequence[str | None]) -> Words:
    occurrences, vocabulary = _incidence(_split(text or "") for text in texts)
    return Words(occurrences, vocabulary, np.array([text is not None for text in texts], dtype=bool))


def term_document_rows(words: Words) -> sparse.csr_array:
    """The term-document matrix with rows of length 1, so that a long answer weighs as much as a short one."""
    rows = words.occurrences
    scale = np.repeat(1 / np.sqrt(np.maximum(words.distinct, 1), dtype=np.float32), np.diff(rows.indptr))
    return sparse.csr_array((scale, rows.indices, rows.indptr), shape=rows.shape)


def word_ngrams(words: Words) -> sparse.csr_array:
    """Words by character n-grams, each n-gram weighted by its rarity among the answers."""
    ngrams, _ = _incidence(_ngrams(f" {word} ") for word in words.vocabulary)
    answers = words.known.sum()
    having = np.minimum(ngrams.T @ words.occurrences.sum(axis=0), answers)
    ngrams.data *= (1 + np.log((1 + answers) / (1 + having)))[ngrams.indices]
    return ngrams


def _split(text: str) -> list[str]:
    if not text.isascii():
        text = UNSPACED_CHARACTER.sub(r" \g<0> ", unicodedata.normalize("NFKC", text))
    return WORD.findall(text.casefold())


def _ngrams(word: str) -> list[str]:
    return [word[start : start + size] for size in NGRAM_SIZES for start in range(len(word) - size + 1)]


def _incidence(documents: Iterable[list[str]]) -> tuple[sparse.csr_array, list[str]]:
    """Documents by terms, with the terms numbered as they first appear."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    columns, ends = array("i"), array("i", [0])
    for terms in documents:
        columns.extend(set(map(numbers.__getitem__, terms)))
        ends.append(len(columns))
    ones = np.ones(len(columns), dtype=np.float32)
    matrix = sparse.csr_array((ones, columns, ends), shape=(len(ends) - 1, len(numbers)))
    matrix.sort_indices()
    return matrix, list(numbers)
