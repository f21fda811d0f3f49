"""TF-IDF of character n-grams, which needs no model and works in any script.

The n-grams of each distinct word are found once and multiplied by the counts of the words, a block of
texts at a time, so the matrix of all texts by all n-grams never exists.
"""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from scipy import sparse

NGRAM_SIZES = range(2, 6)
HASH_BITS = 22
HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)
BLOCK = 2000


def ngram_counts(texts: Sequence[str]) -> sparse.csr_array:
    """Texts by hashed n-grams. An n-gram lies within one word and the spaces around it."""
    split = [text.split() for text in texts]
    tokens = list(chain.from_iterable(split))
    words = {word: number for number, word in enumerate(dict.fromkeys(tokens))}
    columns = np.fromiter(map(words.__getitem__, tokens), np.int32, len(tokens))
    starts = np.cumsum([0, *map(len, split)], dtype=np.int32)
    counts = sparse.csr_array((np.ones(len(tokens), np.float32), columns, starts), (len(texts), len(words)))
    counts.sum_duplicates()
    return counts @ _ngrams_of_words(list(words))


def _ngrams_of_words(words: list[str]) -> sparse.csr_array:
    padded = "".join(f" {word} " for word in words).encode("utf-32-le", "surrogatepass")
    characters = np.frombuffer(padded, np.uint32).astype(np.uint64)
    word = np.repeat(np.arange(len(words), dtype=np.int32), [len(word) + 2 for word in words])
    hashes, rows, columns = np.zeros_like(characters), [], []
    for size in range(1, NGRAM_SIZES.stop):
        last = characters[size - 1 :]
        hashes = (hashes[: len(last)] + last) * HASH_FACTOR
        if size in NGRAM_SIZES:
            inside = word[: len(last)] == word[size - 1 :]
            rows.append(word[: len(last)][inside])
            columns.append((hashes[inside] >> np.uint64(64 - HASH_BITS)).astype(np.int32))
    cells = np.concatenate(rows), np.concatenate(columns)
    return sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), (len(words), 2**HASH_BITS))


class Lexicon:
    """The n-grams of a sample of answers, with their weights and the directions in which they vary."""

    def __init__(self, sample: Sequence[str], dimensions: int) -> None:
        counts = ngram_counts(sample)
        frequency = np.bincount(counts.indices, minlength=2**HASH_BITS)
        self.known = np.flatnonzero(frequency)
        self.idf = (np.log((1 + len(sample)) / (1 + frequency)) + 1).astype(np.float32)
        weighted = self._weigh(counts)
        values, vectors = np.linalg.eigh((weighted @ weighted.T).toarray())
        keep = np.flatnonzero(values > 1e-4)[-dimensions:]
        self.projection = weighted.T @ (vectors[:, keep] / np.sqrt(values[keep]))

    def _weigh(self, counts: sparse.csr_array) -> sparse.csr_array:
        counts.data = (1 + np.log(counts.data)) * self.idf[counts.indices]
        norms = np.sqrt(counts.power(2).sum(axis=1))
        counts.data /= np.repeat(norms, np.diff(counts.indptr))
        return counts[:, self.known]

    def blocks(self, texts: Sequence[str]) -> Iterator[np.ndarray]:
        for start in range(0, len(texts), BLOCK):
            yield self._weigh(ngram_counts(texts[start : start + BLOCK])) @ self.projection
