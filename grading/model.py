"""The model behind `consensus`: score = level + leniency(grader) + slope(grader) · quality(answer) + noise.

Each grader is of one of a few kinds, which fix slope and noise. Expectation propagation sends a Gaussian
message along every review, so a sweep is linear in the reviews, and what everyone else says about an answer
(the cavity) is at hand for judging each grader. Variances and the kinds' shares are learnt from the class.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from grading.dataset import Dataset, Floats
from grading.options import MAX_SCORE


class Kind(NamedTuple):
    slope: float
    #: Standard deviation, relative to the careful graders' or, with no slope, to that of all scores.
    noise: float
    #: The share of a class expected before seeing it.
    share: float
    #: The grader grade that such a grader deserves.
    merit: float


KINDS = {
    "precise": Kind(1, 0.7, 0.32, 10),
    "ordinary": Kind(1, 1.0, 0.32, 9),
    "noisy": Kind(1, 1.4, 0.31, 7),
    "constant": Kind(0, 0.2, 0.02, 2),
    "random": Kind(0, 1.05, 0.02, 1),
    "upside-down": Kind(-1, 1.0, 0.01, 0),
}
SLOPE, NOISE, SHARE, MERIT = np.array(list(KINDS.values())).T
CAREFUL = SLOPE > 0

# How the scores' variance is expected to split into quality, leniency and noise, and how many observations
# that expectation and the kinds' shares are worth. They decide only where the class is silent.
EXPECTED_SPLIT = np.array([0.4, 0.2, 0.4])
SPLIT_WEIGHT = 4
SHARE_WEIGHT = 20

DAMPING = 0.6
MAX_SWEEPS = 60
TOLERANCE = 2e-3


class Evidence(NamedTuple):
    """Gaussian evidence in natural parameters, so that combining it is adding it."""

    precision: Floats
    pull: Floats


@dataclass(frozen=True)
class ClassTraits:
    level: float
    quality_variance: float
    leniency_variance: float
    noise_variance: float
    shares: Floats


@dataclass(frozen=True)
class ModelFit:
    traits: ClassTraits
    #: What each review says about its answer's quality, measured from the class's level.
    messages: Evidence
    #: Each answer's quality in points, and its variance.
    quality: Floats
    variance: Floats
    #: For each review, the answer's quality in points according to all other evidence.
    others: Floats
    #: Kinds by graders: the probability of each.
    kinds: Floats
    sweeps: int
    converged: bool

    @property
    def grader_grades(self) -> Floats:
        return MERIT @ self.kinds


def fit_model(
    data: Dataset,
    expected: Floats | float = 0.0,
    staff: Evidence | None = None,
    start: ModelFit | None = None,
) -> ModelFit:
    """`expected` is the prior mean of quality, measured from the class's level.

    With `staff` evidence, the class's traits stay those of `start`, on whose scale that evidence is given.
    """
    total = float(data.score.var()) + 1e-6
    if start is None:
        traits = ClassTraits(float(data.score.mean()), *(EXPECTED_SPLIT * total), SHARE)
        precision = np.full(len(data.score), 1 / (traits.leniency_variance + traits.noise_variance))
        messages = Evidence(precision, precision * (data.score - traits.level))
    else:
        traits, messages = start.traits, start.messages

    def beliefs() -> Evidence:
        precision = data.by_answer(messages.precision) + 1 / traits.quality_variance
        pull = data.by_answer(messages.pull) + expected / traits.quality_variance
        return (
            Evidence(precision + staff.precision, pull + staff.pull) if staff else Evidence(precision, pull)
        )

    belief, sweeps, change = beliefs(), 0, np.inf
    quality = traits.level + belief.pull / belief.precision
    while change > TOLERANCE and sweeps < MAX_SWEEPS:
        variance = 1 / (belief.precision[data.answer] - messages.precision)
        mean = (belief.pull[data.answer] - messages.pull) * variance
        graders = _judge_graders(data, mean, variance, traits, total)
        others = traits.level + mean
        messages = Evidence(
            *(old + DAMPING * (new - old) for old, new in zip(messages, graders.messages, strict=True))
        )
        if staff is None:
            traits, drift = _learn_traits(data, traits, total, graders, beliefs(), expected)
            messages = Evidence(messages.precision, messages.pull - drift * messages.precision)
        belief, previous = beliefs(), quality
        quality = traits.level + belief.pull / belief.precision
        sweeps, change = sweeps + 1, float(np.sqrt(np.mean((quality - previous) ** 2)))
    return ModelFit(
        traits, messages, quality, 1 / belief.precision, others, graders.kinds, sweeps, change <= TOLERANCE
    )


class _Judgement(NamedTuple):
    kinds: Floats
    messages: Evidence
    # Over the careful graders. Each variance comes as a sum of squares and its degrees of freedom.
    mean_leniency: float
    leniency: tuple[float, float]
    noise: tuple[float, float]


def _judge_graders(
    data: Dataset, mean: Floats, variance: Floats, traits: ClassTraits, total: float
) -> _Judgement:
    """Weigh each grader's kinds, with leniency integrated out, given the others' view of each answer."""
    first = np.cumsum(data.given) - data.given

    def by_grader(values: Floats) -> Floats:
        return np.add.reduceat(values, first, axis=1)

    def by_review(values: Floats) -> Floats:
        return np.repeat(values, data.given, axis=1)

    slope = SLOPE[:, None]
    noise = (NOISE**2 * np.where(SLOPE, traits.noise_variance, total))[:, None]
    leniency_variance = (
        traits.leniency_variance
        + np.select(
            [SLOPE < 0, (SLOPE == 0) & (NOISE < 1)], [(2 * traits.level - MAX_SCORE) ** 2, total / 2]
        )[:, None]
    )

    weight = 1 / (slope**2 * variance + noise)
    error = data.score - traits.level - slope * mean
    certainty = by_grader(weight) + 1 / leniency_variance
    leniency = by_grader(weight * error) / certainty
    fit = by_grader(np.log(weight) - weight * error**2) + leniency**2 * certainty
    support = np.log(traits.shares)[:, None] + (fit - np.log(certainty * leniency_variance)) / 2
    kinds = np.exp(support - support.max(axis=0))
    kinds /= kinds.sum(axis=0)

    # First and second derivatives of each kind's log-likelihood by the predicted score.
    surprise = weight * (error - by_review(leniency))
    curvature = weight - weight**2 / by_review(certainty)
    likely = by_review(kinds)
    squares, curvature = likely * surprise**2, likely * curvature
    gradient, sharpness = SLOPE @ (likely * surprise), SLOPE**2 @ curvature
    # Doubt about the kind blunts a message, but may not turn it round.
    sharpness = np.maximum(sharpness - (SLOPE**2 @ squares - gradient**2), sharpness / 10)
    divisor = 1 - variance * sharpness

    careful, careful_noise = kinds[CAREFUL], noise[:, 0] * CAREFUL
    determined = 1 - 1 / (certainty * leniency_variance)[CAREFUL]
    return _Judgement(
        kinds,
        Evidence(sharpness / divisor, (gradient + mean * sharpness) / divisor),
        np.sum(careful * leniency[CAREFUL]) / (careful.sum() + 1e-9),
        (np.sum(careful * leniency[CAREFUL] ** 2), np.sum(careful * determined)),
        (careful_noise @ squares.sum(axis=1) * traits.noise_variance, careful_noise @ curvature.sum(axis=1)),
    )


def _learn_traits(
    data: Dataset,
    traits: ClassTraits,
    total: float,
    graders: _Judgement,
    belief: Evidence,
    expected: Floats | float,
) -> tuple[ClassTraits, float]:
    """MacKay's fixed-point updates, and how far quality has drifted from a mean of zero."""
    reviewed = data.received > 0
    residual = (belief.pull / belief.precision - expected)[reviewed]
    determined = 1 - 1 / (belief.precision[reviewed] * traits.quality_variance)
    squares, freedom = np.array([(residual @ residual, determined.sum()), graders.leniency, graders.noise]).T
    quality, leniency, noise = (squares + SPLIT_WEIGHT * EXPECTED_SPLIT * total) / (freedom + SPLIT_WEIGHT)
    shares = (graders.kinds.sum(axis=1) + SHARE_WEIGHT * SHARE) / (data.n_graders + SHARE_WEIGHT)
    drift = float(residual.mean())
    learnt = ClassTraits(traits.level + drift + graders.mean_leniency, quality, leniency, noise, shares)
    return learnt, drift
