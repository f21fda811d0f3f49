"""A question's wordings as points."""

from dataclasses import dataclass

import numpy as np

from clustering.encoders import Encoder
from clustering.encoders.lexical import Lexicon
from clustering.progress import Progress
from clustering.question import Id, Question, Wordings

SAMPLE = 1200


@dataclass(frozen=True)
class Space:
    points: np.ndarray
    sample: np.ndarray


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


def embed(
    question: Question[Id], wordings: Wordings[Id], encoder: Encoder, seed: int, progress: Progress
) -> Space:
    sample = np.sort(np.random.default_rng(seed).permutation(len(wordings))[:SAMPLE])
    lexicon = Lexicon([wordings.folded[i] for i in sample], 128)
    return Space(unit(np.vstack(list(lexicon.blocks(wordings.folded)))), sample)
