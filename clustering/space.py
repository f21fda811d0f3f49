"""A question's wordings as points: what each says, and how good it looks."""

from dataclasses import dataclass

import numpy as np

from clustering import merit
from clustering.encoders import Encoder, pretrained
from clustering.encoders.lexical import Ngrams, Projection
from clustering.geometry import centred, unit
from clustering.progress import Progress, stage
from clustering.question import Id, Question, Wordings, tidy
from clustering.words import Tokens

# Every step that costs more than linear time works on this many wordings at most.
SAMPLE = 1000
# The part of the similarity of two answers that rests on their merit.
MERIT_SHARE = 0.35
MERIT_GRID = np.linspace(-3, 3, 9)


@dataclass(frozen=True)
class Space:
    """One row for each wording. The dot product of two rows of `content` or `points` is a similarity."""

    content: np.ndarray
    signs: np.ndarray
    merit: np.ndarray
    points: np.ndarray
    # The points to group: for the paper's encoders, their own vectors and nothing else.
    grouped: np.ndarray
    sample: np.ndarray
    tokens: Tokens
    prompt: Tokens


def embed(
    question: Question[Id], wordings: Wordings[Id], encoder: Encoder, seed: int, progress: Progress
) -> Space:
    size = len(wordings)
    # A wording's chance to be drawn grows with the number of answers that use it.
    sample = np.sort(
        np.argsort(np.random.default_rng(seed).exponential(size=size) / wordings.counts)[:SAMPLE]
    )
    everything = Tokens.of(
        [*wordings.folded, tidy(question.reference).casefold(), tidy(question.prompt).casefold()]
    )
    tokens, given = everything.select(range(size)), everything.select([size, size + 1])

    lexical_end = 1.0 if encoder.name == "lexical" else 0.1
    lexical, text_signs = _read(tokens, given, sample, wordings.counts, stage(progress, 0, lexical_end))
    content, grouped = centred(lexical, wordings.counts), None
    if encoder.name != "lexical":
        vectors = unit(pretrained.encode(wordings.texts, encoder, stage(progress, lexical_end, 1)))
        if encoder.name == "neural":
            content = np.hstack([content, centred(vectors, wordings.counts)]) * 0.5**0.5
        else:
            content = centred(vectors, wordings.counts)
            grouped = None if question.peer_scores else vectors.astype(float)

    columns = [*text_signs.T, wordings.mean(question.peer_scores)]
    signs = np.column_stack([merit.standardized(column) for column in columns])
    merits = merit.standardized(signs @ merit.WEIGHTS)
    # Overlapping bumps, so that the dot product falls off as a Gaussian of the difference in merit.
    bumps = unit(np.exp(-np.square(merits.clip(-3, 3)[:, None] - MERIT_GRID))).astype(np.float32)
    points = np.hstack([content * (1 - MERIT_SHARE) ** 0.5, bumps * MERIT_SHARE**0.5])
    return Space(
        content,
        signs,
        merits,
        points,
        points if grouped is None else grouped,
        sample,
        tokens,
        given.select([1]),
    )


def _read(
    tokens: Tokens, given: Tokens, sample: np.ndarray, counts: np.ndarray, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Each text's lexical vector and signs of merit, in one pass over the n-grams."""
    ngrams, drawn = Ngrams(tokens), tokens.select(sample)
    characters = ngrams.characters(drawn)
    projection = Projection(characters, ngrams.words(drawn), whole_class=len(sample) == len(tokens))
    judge = merit.TextSigns(characters, counts[sample], projection.characters.idf, ngrams.characters(given))
    vectors, signs = [], []
    for block in tokens.blocks():
        characters = ngrams.characters(block)
        vectors.append(projection.apply(characters, ngrams.words(block)))
        signs.append(judge.of(characters))
        progress(sum(map(len, vectors)) / len(tokens))
    return np.vstack(vectors), np.vstack(signs)
