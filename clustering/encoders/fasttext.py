"""The mean of the fastText vectors of an answer's words."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors

from clustering.encoders.pretrained import Encode
from clustering.words import words


def load(source: str) -> Encode:
    """A .bin file knows parts of words, and so has a vector for any word; a .vec file skips unknown ones."""
    binary = source.lower().endswith((".bin", ".bin.gz"))
    return partial(_encode, (load_facebook_vectors if binary else KeyedVectors.load_word2vec_format)(source))


def _encode(vectors: KeyedVectors, texts: Sequence[str]) -> np.ndarray:
    means = np.zeros((len(texts), vectors.vector_size))
    for row, text in enumerate(texts):
        spelled = (word if word in vectors.key_to_index else word.lower() for word in words(text))
        if known := [vectors[word] for word in spelled if word in vectors]:
            means[row] = np.mean(known, axis=0)
    return means
