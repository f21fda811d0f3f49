"""A question's wordings as points: what each says, and how good it looks."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clustering import merit
from clustering.encoders import PUBLISHED_ENCODERS, Encoder, pretrained
from clustering.encoders.lexical import Ngrams, Projection
from clustering.geometry import centred, unit
from clustering.progress import Progress, stage
from clustering.question import AlikeAnswers, Id, Question, Wordings, normalized
from clustering.vectors import QuestionVectors
from clustering.words import Tokens

# Every step that costs more than linear time works on this many wordings at most.
SAMPLE = 1000
# The part of the similarity of two answers that rests on their merit.
MERIT_SHARE = 0.35
MERIT_GRID = np.linspace(-3, 3, 9)


@dataclass(frozen=True)
class WordingPoints:
    """One row for each wording. The dot product of two rows of `content` or `points` is a similarity."""

    content: np.ndarray
    signs: np.ndarray
    sample: np.ndarray

    @cached_property
    def merit(self) -> np.ndarray:
        return merit.standardized(self.signs @ merit.WEIGHTS)

    @cached_property
    def points(self) -> np.ndarray:
        # Overlapping Gaussians, so that the dot product falls off as a Gaussian of the difference in merit.
        closeness = unit(np.exp(-np.square(self.merit.clip(-3, 3)[:, None] - MERIT_GRID))).astype(np.float32)
        return np.hstack([self.content * (1 - MERIT_SHARE) ** 0.5, closeness * MERIT_SHARE**0.5])


@dataclass(frozen=True)
class Embedding(WordingPoints):
    """With what only grouping needs."""

    # The encoder's vectors, if the groups are to rest on them alone.
    plain: np.ndarray | None
    is_as_published: bool
    tokens: Tokens
    prompt: Tokens

    def vectors(self, wordings: AlikeAnswers[Id]) -> QuestionVectors[Id]:
        alike = AlikeAnswers(wordings.answers, wordings.blank)
        return QuestionVectors(alike, self.content, self.signs[:, :-1], self.sample)

    @property
    def to_group(self) -> np.ndarray:
        return self.points if self.plain is None else self.plain


def embed(
    question: Question[Id], wordings: Wordings[Id], encoder: Encoder, seed: int, progress: Progress
) -> Embedding:
    size = len(wordings)
    # A wording's chance to be drawn grows with the number of answers that use it.
    sample = np.sort(
        np.argsort(np.random.default_rng(seed).exponential(size=size) / wordings.counts)[:SAMPLE]
    )
    everything = Tokens.of(
        [*wordings.folded, normalized(question.reference).casefold(), normalized(question.prompt).casefold()]
    )
    tokens, given = everything.select(range(size)), everything.select([size, size + 1])

    lexical_end = 1.0 if encoder.name == "lexical" else 0.1
    lexical, text_signs = _read(tokens, given, sample, wordings.counts, stage(progress, 0, lexical_end))
    content, plain = centred(lexical, wordings.counts), None
    is_as_published = encoder.name in PUBLISHED_ENCODERS
    if encoder.name != "lexical":
        vectors = unit(pretrained.encode(wordings.texts, encoder, stage(progress, lexical_end, 1)))
        if encoder.name == "neural":
            content = np.hstack([content, centred(vectors, wordings.counts)]) * 0.5**0.5
        else:
            content = centred(vectors, wordings.counts)
            if is_as_published or not question.peer_scores:
                plain = vectors.astype(float)

    signs = _signs(text_signs, wordings.mean(question.peer_scores))
    return Embedding(content, signs, sample, plain, is_as_published, tokens, given.select([1]))


def points_of(vectors: QuestionVectors[Id], peer_scores: Mapping[Id, float]) -> WordingPoints:
    signs = _signs(vectors.text_signs, vectors.wordings.mean(peer_scores))
    return WordingPoints(vectors.content, signs, vectors.sample)


def _signs(text_signs: np.ndarray, peer_scores: np.ndarray) -> np.ndarray:
    return np.column_stack([merit.standardized(column) for column in (*text_signs.T, peer_scores)])


def _read(
    tokens: Tokens, given: Tokens, sample: np.ndarray, counts: np.ndarray, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Each text's lexical vector and signs of merit, in one pass over the n-grams."""
    drawn, whole_class = tokens.select(sample), len(sample) == len(tokens)
    ngrams = Ngrams(tokens, drawn)
    characters = ngrams.characters(drawn)
    projection = Projection(characters, ngrams.words(drawn), whole_class)
    text_signs = merit.TextSigns(characters, counts[sample], ngrams.characters(given))
    if whole_class:
        progress(1.0)
        return projection.of_sample, text_signs.of(characters)

    vectors, signs = [], []
    for block in tokens.blocks():
        characters = ngrams.characters(block)
        vectors.append(projection.apply(characters, ngrams.words(block)))
        signs.append(text_signs.of(characters))
        progress(sum(map(len, vectors)) / len(tokens))
    return np.vstack(vectors), np.vstack(signs)
