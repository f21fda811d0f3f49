"""Answers of any number and length, for measuring speed."""

from string import ascii_lowercase

import numpy as np

VOCABULARY = 30_000
TOPICS = 6


def made_up_answers(count: int, words: int) -> list[str]:
    """All different, with words of Zipf's frequencies, of which a third depend on the answer's topic."""
    rng = np.random.default_rng(0)
    letters = np.array(list(ascii_lowercase))
    lengths = 2 + rng.poisson(np.log1p(np.arange(VOCABULARY)) / 2)
    vocabulary = ["".join(rng.choice(letters, length)) for length in lengths]
    zipf = np.cumsum(1 / np.arange(1, VOCABULARY + 1))
    answers = []
    for number in range(count):
        ranks = np.searchsorted(zipf, rng.random(rng.integers(words // 2, words * 3 // 2 + 1)) * zipf[-1])
        ranks[::3] += 500 * (1 + number % TOPICS)
        answers.append(" ".join(vocabulary[rank] for rank in (ranks % VOCABULARY).tolist()))
    return answers
