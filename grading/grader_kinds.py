"""Kinds of grader, and what a grader's scores say about their kind and about the answers they scored."""

from typing import NamedTuple

import numpy as np

from grading.dataset import Floats, Indices
from grading.options import MAX_SCORE


class Kind(NamedTuple):
    slope: float
    #: Standard deviation, relative to the careful graders' or, with no slope, to that of all scores.
    noise: float
    #: The share of a class expected before seeing it.
    share: float
    #: The grader grade that such a grader deserves.
    merit: float


PRECISE = Kind(1, 0.7, 0.32, 10)
ORDINARY = Kind(1, 1.0, 0.32, 9)
NOISY = Kind(1, 1.4, 0.31, 7)
CONSTANT = Kind(0, 0.2, 0.02, 2)
RANDOM = Kind(0, 1.05, 0.02, 1)
UPSIDE_DOWN = Kind(-1, 1.0, 0.01, 0)

CAREFUL_KINDS = (PRECISE, ORDINARY, NOISY)
ALL_KINDS = (*CAREFUL_KINDS, CONSTANT, RANDOM, UPSIDE_DOWN)


class ClassTraits(NamedTuple):
    #: What an average careful grader gives an average answer.
    level: float
    score_variance: float
    quality_variance: float
    leniency_variance: float
    noise_variance: float
    shares: dict[Kind, float]


class Judgement(NamedTuple):
    #: Kinds by graders: the probability of each.
    kinds: Floats
    #: Gaussian evidence from each review about its answer's quality: the precision, and precision times mean.
    messages: Floats
    #: Sums over the careful graders, each beside its degrees of freedom: leniency, its square, squared noise.
    sums: Floats


def judge_graders(
    given: Indices, score: Floats, mean: Floats, variance: Floats, traits: ClassTraits
) -> Judgement:
    """Weigh each grader's kinds, with leniency integrated out.

    Graders have `given` consecutive reviews each. `mean` and `variance` are what all other evidence says
    about each review's answer, measured from the class's level.
    """
    first = np.cumsum(given) - given

    def by_grader(values: Floats) -> Floats:
        return np.add.reduceat(values, first, axis=1)

    def by_review(values: Floats) -> Floats:
        return np.repeat(values, given, axis=1)

    slope = np.array([kind.slope for kind in traits.shares], dtype=float)
    noise, leniency_variance = np.array([_variances(kind, traits) for kind in traits.shares]).T
    weight = 1 / (np.outer(slope**2, variance) + noise[:, None])
    error = score - traits.level - np.outer(slope, mean)
    certainty = by_grader(weight) + 1 / leniency_variance[:, None]
    leniency = by_grader(weight * error) / certainty
    narrowing = certainty * leniency_variance[:, None]
    fit = by_grader(np.log(weight) - weight * error**2) + leniency**2 * certainty - np.log(narrowing)
    support = np.log(list(traits.shares.values()))[:, None] + fit / 2
    kinds = np.exp(support - support.max(axis=0))
    kinds /= kinds.sum(axis=0)

    # First and second derivatives of each kind's log-likelihood by the predicted score.
    likely = by_review(kinds)
    surprise = weight * (error - by_review(leniency))
    curvature = likely * (weight - weight**2 / by_review(certainty))
    squares = likely * surprise**2
    gradient, sharpness = slope @ (likely * surprise), slope**2 @ curvature
    # Doubt about the kind blunts a message, but may not turn it round.
    sharpness = np.maximum(sharpness - (slope**2 @ squares - gradient**2), sharpness / 10)
    messages = np.stack([sharpness, gradient + mean * sharpness]) / (1 - variance * sharpness)

    careful, careful_noise = kinds * (slope > 0)[:, None], noise * (slope > 0)
    sums = [
        (np.vdot(careful, leniency), careful.sum()),
        (np.vdot(careful, leniency**2), np.vdot(careful, 1 - 1 / narrowing)),
        (careful_noise @ squares.sum(axis=1) * traits.noise_variance, careful_noise @ curvature.sum(axis=1)),
    ]
    return Judgement(kinds, messages, np.array(sums))


def _variances(kind: Kind, traits: ClassTraits) -> tuple[float, float]:
    """Of a kind's noise and of its leniency."""
    noise = kind.noise**2 * (traits.noise_variance if kind.slope else traits.score_variance)
    # A constant grader may settle on any score, and an upside-down one mirrors the class's level.
    further = {CONSTANT: traits.score_variance / 2, UPSIDE_DOWN: (2 * traits.level - MAX_SCORE) ** 2}
    return noise, traits.leniency_variance + further.get(kind, 0)
