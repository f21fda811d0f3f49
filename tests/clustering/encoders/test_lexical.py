import numpy as np
import pytest

from clustering.encoders.lexical import Ngrams, Projection
from clustering.words import Tokens, words
from tests.clustering.classes import seasons


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("It's x<1, naïve!", ["It's", "x", "<", "1", "naïve"]),
        ("地轴 tilt🌍", ["地", "轴", "tilt", "🌍"]),
        ("مِحْوَر الأرض", ["مِحْوَر", "الأرض"]),
        ("पृथ्वी की धुरी", ["पृथ्वी", "की", "धुरी"]),
    ],
)
def test_words(text, found):
    assert words(text) == found


def test_short_vectors_keep_the_cosines_of_tf_idf():
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = [" ".join(words(text.lower())) for text in seasons().values()]
    characters = TfidfVectorizer(sublinear_tf=True, analyzer="char_wb", ngram_range=(2, 5))
    runs = TfidfVectorizer(sublinear_tf=True, token_pattern=r"\S+", ngram_range=(2, 3))
    by_characters, by_runs = (each.fit_transform(texts).toarray() for each in (characters, runs))
    expected = (2 * by_characters @ by_characters.T + by_runs @ by_runs.T) / 3

    tokens = Tokens.of(texts)
    ngrams = Ngrams(tokens)
    counts = ngrams.characters(tokens), ngrams.words(tokens)
    vectors = Projection(*counts, whole_class=True).apply(*counts)
    assert np.abs(vectors @ vectors.T - expected)[np.triu_indices(len(texts), 1)].max() < 0.01
