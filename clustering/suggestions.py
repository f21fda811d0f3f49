"""Suggested scores for the answers that staff have not graded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median_low
from typing import Generic

import numpy as np
from scipy import linalg
from scipy.special import ndtr, ndtri

from clustering.embedding import WordingPoints, embed, points_of
from clustering.encoders import Encoder, ready
from clustering.geometry import BLOCK, unshared_part
from clustering.ordering import grading_order
from clustering.progress import Progress, stage, unreported
from clustering.question import FULL_MARKS, Id, Question, Wordings
from clustering.vectors import QuestionVectors

MOST_LEVELS = 40
MOST_SIMILAR = 5
# How closely scores are taken to follow merit before any is seen.
MERIT_CORRELATION = 0.55
# Variances, beside 1 for what an answer says: of each slope on a sign of merit, and of the marker's noise.
SLOPE_VARIANCE = 0.03
NOISE = 0.4
# Turns a regression's output and variance into a probability.
PROBIT_SCALE = 0.3
LEAST_VARIANCE = 0.2
# The error to expect, in points, from copying the score of an identical answer, and from giving a blank 0.
COPY_ERROR = 0.01
BLANK_ERROR = 0.02


@dataclass(frozen=True)
class SuggestedScore(Generic[Id]):
    """`confidence` is 1 / (1 + the expected error in points): 0.5 means one point off on average.

    `similar` has the graded answers most like this one, in that order, and among them one with this score.
    """

    score: float
    confidence: float
    similar: tuple[Id, ...] = ()


@dataclass(frozen=True)
class Suggestions(Generic[Id]):
    """`grade_next` holds every answer without a staff score, the most useful first."""

    answers: Mapping[Id, SuggestedScore[Id]]
    grade_next: tuple[Id, ...]


def suggest(
    question: Question[Id], *, encoder: Encoder | None = None, seed: int = 0, progress: Progress = unreported
) -> Suggestions[Id]:
    """Suggest scores from those that staff have given. A graded answer keeps its own, with confidence 1.

    Nothing is suggested for answers with words until one of them has a score.
    """
    vectors = vectors_of(question, encoder=encoder, seed=seed, progress=stage(progress, 0, 0.9))
    found = suggest_from(vectors, question.staff_scores, question.peer_scores)
    progress(1.0)
    return found


def vectors_of(
    question: Question[Id], *, encoder: Encoder | None = None, seed: int = 0, progress: Progress = unreported
) -> QuestionVectors[Id]:
    """The slow part of `suggest`, in which no score has a part."""
    encoder, wordings = ready(encoder), Wordings(question)
    if not wordings:
        return QuestionVectors(wordings, np.empty((0, 0)), np.empty((0, 0)), np.empty(0, int))
    return embed(question, wordings, encoder, seed, progress).vectors(wordings)


def suggest_from(
    vectors: QuestionVectors[Id], staff: Mapping[Id, float], peer_scores: Mapping[Id, float]
) -> Suggestions[Id]:
    """The quick part. Scores of answers that the vectors lack are passed over."""
    wordings = vectors.wordings
    found: dict[Id, SuggestedScore[Id]] = {}
    order: list[Id] = []
    if wordings:
        embedding = points_of(vectors, peer_scores)
        order = grading_order(wordings, embedding, staff)
        graded = [[each for each in answers if each in staff] for answers in wordings.answers]
        if any(graded):
            scores, errors = predict(embedding, [[float(staff[each]) for each in ids] for ids in graded])
            similar = _most_similar(embedding, graded, staff, scores)
            guesses = map(_suggestion, scores.tolist(), errors.tolist(), similar)
            for answers, twins, guess in zip(wordings.answers, graded, guesses, strict=True):
                found |= dict.fromkeys(answers, _copy(twins, staff) if twins else guess)
    if staff:
        blank = [answer for answer in wordings.blank if answer in staff]
        found |= dict.fromkeys(wordings.blank, _copy(blank, staff) if blank else _suggestion(0, BLANK_ERROR))
    found |= {answer: _suggestion(score, 0) for answer, score in staff.items() if answer in found}
    return Suggestions(found, (*order, *(answer for answer in wordings.blank if answer not in staff)))


def _suggestion(score: float, error: float, similar: Sequence[Id] = ()) -> SuggestedScore[Id]:
    return SuggestedScore(float(score), 1 / (1 + float(error)), tuple(similar))


def _copy(twins: list[Id], staff: Mapping[Id, float]) -> SuggestedScore[Id]:
    middle = median_low(float(staff[twin]) for twin in twins)
    gaps = {twin: abs(float(staff[twin]) - middle) for twin in twins}
    agreeing_first = sorted(twins, key=gaps.__getitem__)
    return _suggestion(middle, COPY_ERROR + fmean(gaps.values()), agreeing_first[:MOST_SIMILAR])


def _most_similar(
    embedding: WordingPoints, graded: list[list[Id]], staff: Mapping[Id, float], suggested: np.ndarray
) -> list[list[Id]]:
    """For each wording, the graded answers most like it, and the one most like it that has its score."""
    rows = [row for row, answers in enumerate(graded) for _ in answers]
    ids = [answer for answers in graded for answer in answers]
    scores, among = np.array([float(staff[answer]) for answer in ids]), embedding.points[rows]
    found = []
    for start in range(0, len(graded), BLOCK):
        block = slice(start, start + BLOCK)
        ranked = np.argsort(-embedding.points[block] @ among.T, axis=1)
        agreeing = (scores[ranked] == suggested[block, None]).argmax(axis=1)
        nearest, agreed = ranked[:, :MOST_SIMILAR].tolist(), ranked[np.arange(len(ranked)), agreeing].tolist()
        for columns, other in zip(nearest, agreed, strict=True):
            found.append([ids[column] for column in (columns if other in columns else [*columns, other])])
    return found


def predict(embedding: WordingPoints, scores: list[list[float]]) -> tuple[np.ndarray, np.ndarray]:
    """Each wording's median score and its expected error, from the chances of reaching each level.

    The chances start from merit alone, and a Gaussian process learns where the given scores depart from that.
    """
    graded = np.flatnonzero([bool(given) for given in scores])
    seen = np.unique([score for given in scores for score in given])
    if len(seen) > MOST_LEVELS:
        seen = np.quantile(seen, np.linspace(0, 1, MOST_LEVELS), method="nearest")
    # Both ends of the scale stay possible, or five equal scores would make every suggestion certain.
    levels = np.union1d(seen, [0, FULL_MARKS])
    reached = np.array([np.mean(np.array(scores[row])[:, None] >= levels[1:], axis=0) for row in graded])

    usual = ndtri((reached.sum(axis=0) + 0.5) / (len(graded) + 1))
    shift = MERIT_CORRELATION * (embedding.merit - embedding.merit[graded].mean())
    chances = ndtr((usual + shift[:, None]) / np.sqrt(1 - MERIT_CORRELATION**2))
    departure, variance = _regress(embedding, graded, reached - chances[graded])
    chances = np.sort(chances + departure, axis=1)[:, ::-1]

    median = levels[np.sum(chances > 0.5, axis=1)].clip(seen[0], seen[-1])
    chances = ndtr((chances - 0.5) / (PROBIT_SCALE * np.sqrt(variance + LEAST_VARIANCE))[:, None])
    return median, np.where(levels[1:] <= median[:, None], 1 - chances, chances) @ np.diff(levels)


def _regress(
    embedding: WordingPoints, graded: np.ndarray, targets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Posterior means and variances, solved for the graded answers or the weights, whichever are fewer."""
    slopes = np.column_stack([embedding.signs, embedding.merit, np.ones_like(embedding.merit)])
    features = np.hstack([embedding.content, slopes * SLOPE_VARIANCE**0.5])
    own = unshared_part(embedding.content)
    if len(graded) < features.shape[1]:
        kernel = features @ features[graded].T
        mixtures = kernel @ linalg.inv(kernel[graded] + np.diag(NOISE + own[graded]))
        prior = np.einsum("ij,ij->i", features, features) + own
        return mixtures @ targets, prior - np.einsum("ij,ij->i", mixtures, kernel)
    weighted = features[graded].T / (NOISE + own[graded])
    covariance = linalg.inv(weighted @ features[graded] + np.eye(features.shape[1]))
    variance = np.einsum("ij,ij->i", features @ covariance, features) + own
    return features @ (covariance @ (weighted @ targets)), variance
