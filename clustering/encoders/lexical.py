"""TF-IDF of character and word n-grams, which needs no model and works in any script.

The character n-grams of each distinct word are found once and multiplied by the counts of the words, a
block of texts at a time, so the matrix of all texts by all n-grams never exists.
"""

import numpy as np
from scipy import linalg, sparse

from clustering.words import Tokens, runs

CHARACTER_RUNS = range(2, 6)
WORD_RUNS = range(2, 4)
# The part of the similarity of two texts that rests on word order.
WORD_RUN_SHARE = 1 / 3
MOST_BUCKETS = 2**22
# The dimensions, and the fewest texts that must share an n-gram, for a whole class and for a sample of one.
FINE = 400, 2
COARSE = 96, 5


def _tally(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns.astype(np.int32))), shape)


def _damped(counts: sparse.csr_array) -> sparse.csr_array:
    counts.data = 1 + np.log(counts.data)
    return counts


def with_values(matrix: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def row_norms(matrix: sparse.csr_array) -> np.ndarray:
    squares = with_values(matrix, np.square(matrix.data)) @ np.ones(matrix.shape[1], np.float32)
    return np.sqrt(np.maximum(squares, 1e-12))


class Ngrams:
    """Counts the n-grams of texts that share a vocabulary. A repeat counts less than the first use."""

    def __init__(self, tokens: Tokens) -> None:
        padded = "".join(f" {word} " for word in tokens.vocabulary).encode("utf-32-le")
        lengths = np.array([len(word) + 2 for word in tokens.vocabulary], int)
        owners = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        word, hashes = runs(np.frombuffer(padded, np.uint32), owners, CHARACTER_RUNS)
        distinct, column = np.unique(hashes, return_inverse=True)
        self.of_each_word = _tally(word, column, (len(lengths), len(distinct)))
        self.buckets = min(MOST_BUCKETS, 1 + 200 * sum(map(len, tokens.texts)))

    def characters(self, tokens: Tokens) -> sparse.csr_array:
        word, text = tokens.flat()
        return _damped(_tally(text, word, (len(tokens), len(tokens.vocabulary))) @ self.of_each_word)

    def words(self, tokens: Tokens) -> sparse.csr_array:
        text, hashes = runs(*tokens.flat(), WORD_RUNS)
        return _damped(_tally(text, hashes % np.uint64(self.buckets), (len(tokens), self.buckets)))


class Weights:
    """Inverse document frequencies in a sample."""

    def __init__(self, sample: sparse.csr_array, share: float, fewest: int) -> None:
        frequency = np.bincount(sample.indices, minlength=sample.shape[1])
        idf_by_frequency = 1 + np.log((1 + sample.shape[0]) / np.arange(1, sample.shape[0] + 2))
        self.idf = idf_by_frequency.astype(np.float32)[frequency]
        self.shared = np.flatnonzero(frequency >= fewest)
        self.scale = np.float32(share**0.5)

    def apply(self, counts: sparse.csr_array) -> sparse.csr_array:
        """An n-gram that too few texts share gets no column, but still counts towards a text's length."""
        weighted = with_values(counts, counts.data * self.idf[counts.indices])
        weighted.data *= np.repeat(self.scale / row_norms(weighted), np.diff(weighted.indptr))
        return weighted[:, self.shared]


class Projection:
    """Short vectors whose dot products are close to the cosines of the TF-IDF vectors.

    The directions are those in which a sample of the texts varies most. A vector's length falls short
    of 1 by what is peculiar to its text.
    """

    def __init__(self, characters: sparse.csr_array, words: sparse.csr_array, whole_class: bool) -> None:
        dimensions, fewest = FINE if whole_class else COARSE
        self.characters = Weights(characters, 1 - WORD_RUN_SHARE, fewest)
        self.words = Weights(words, WORD_RUN_SHARE, fewest)
        sample = self._weighted(characters, words)
        values, vectors = linalg.eigh(_gram(sample), driver="evd")
        keep = np.flatnonzero(values > 1e-4)[-dimensions:]
        # Texts that share nothing, or a single text, still need one dimension to lie in.
        mixtures = vectors[:, keep] / np.sqrt(values[keep]) if len(keep) else vectors[:, :1]
        self.directions = sample.T @ mixtures

    def _weighted(self, characters: sparse.csr_array, words: sparse.csr_array) -> sparse.csr_array:
        return sparse.hstack([self.characters.apply(characters), self.words.apply(words)], format="csr")

    def apply(self, characters: sparse.csr_array, words: sparse.csr_array) -> np.ndarray:
        return self._weighted(characters, words) @ self.directions


def _gram(matrix: sparse.csr_array) -> np.ndarray:
    """The matrix times its transpose. Its few well-filled columns multiply far faster when dense."""
    filled = np.bincount(matrix.indices, minlength=matrix.shape[1]) > matrix.shape[0] / 20
    dense, rest = matrix[:, filled].toarray(), matrix[:, ~filled]
    return dense @ dense.T + (rest @ rest.T).toarray()
