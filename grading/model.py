"""The model behind `consensus`: score = level + leniency(grader) + slope(grader) · quality(answer) + noise.

Each grader is of one of a few kinds, which fix slope and noise. Expectation propagation sends a Gaussian
message along every review, so a sweep is linear in the reviews, and what everyone else says about an answer
(the cavity) is at hand for judging each grader. Variances and the kinds' shares are learnt from the class.
"""

from dataclasses import dataclass
from itertools import repeat

import numpy as np

from grading.dataset import Dataset, Floats
from grading.grader_kinds import ClassTraits, Judgement, Kind, judge_graders
from grading.quality_priors import BellPrior, ShapedPrior

# How the scores' variance is expected to split into quality, leniency and noise, and how many observations
# that expectation and the kinds' shares are worth. They decide only where the class is silent.
EXPECTED_SPLIT = np.array([0.4, 0.2, 0.4])
SPLIT_WEIGHT = 4
SHARE_WEIGHT = 20

DAMPING = 0.6
MAX_SWEEPS = 100
#: The fit has converged when a sweep moves qualities by fewer points than this, in root mean square.
TOLERANCE = 2e-3
# Judging graders a block at a time keeps the temporary arrays in the processor's cache.
GRADERS_A_BLOCK = 1000


@dataclass(frozen=True)
class ModelFit:
    traits: ClassTraits
    #: What each review says about its answer's quality: precision, and precision times mean.
    messages: Floats
    #: Each answer's quality in points, and its variance.
    quality: Floats
    variance: Floats
    #: For each review, the answer's quality in points according to all other evidence.
    others: Floats
    #: Kinds by graders: the probability of each.
    kinds: Floats
    sweeps: int
    converged: bool


def fit_model(data: Dataset, kinds: tuple[Kind, ...], prior: BellPrior | ShapedPrior) -> ModelFit:
    total = float(data.score.var()) + 1e-6
    quality, leniency, noise = EXPECTED_SPLIT * total
    shares = {kind: kind.share for kind in kinds}
    traits = ClassTraits(float(data.score.mean()), total, quality, leniency, noise, shares)
    messages = np.stack([np.ones(len(data.score)), data.score - traits.level]) / (leniency + noise)
    return _propagate(data, prior, traits, messages)


def refit_model(data: Dataset, start: ModelFit, prior: BellPrior, staff: Floats | None = None) -> ModelFit:
    """Go on from `start`. `staff` is evidence on its scale, so with that the traits stay as they are."""
    return _propagate(data, prior, start.traits, start.messages, staff)


def evidence_by_answer(data: Dataset, messages: Floats) -> Floats:
    return np.stack([data.by_answer(row) for row in messages])


def _propagate(
    data: Dataset,
    prior: BellPrior | ShapedPrior,
    traits: ClassTraits,
    messages: Floats,
    staff: Floats | None = None,
) -> ModelFit:
    def beliefs() -> tuple[Floats, Floats]:
        reviews = evidence_by_answer(data, messages)
        precision, pull = reviews + prior.evidence(reviews, traits) + (0 if staff is None else staff)
        return precision, pull

    precision, pull = beliefs()
    sweeps, change = 0, np.inf
    while change > TOLERANCE and sweeps < MAX_SWEEPS:
        before = traits.level + pull / precision
        variance = 1 / (precision[data.answer] - messages[0])
        mean = (pull[data.answer] - messages[1]) * variance
        others = traits.level + mean
        graders = _judge_in_blocks(data, mean, variance, traits)
        messages = messages + DAMPING * (graders.messages - messages)
        if staff is None:
            residual, reviewed = pull / precision - prior.expected, data.received > 0
            drift = float(residual[reviewed].mean())
            squares = prior.squares(residual[reviewed], 1 / precision[reviewed], traits)
            traits = _learn_traits(traits, graders, squares, drift)
            messages[1] -= drift * messages[0]
        precision, pull = beliefs()
        quality = traits.level + pull / precision
        sweeps, change = sweeps + 1, float(np.sqrt(np.mean((quality - before) ** 2)))
    return ModelFit(
        traits, messages, quality, 1 / precision, others, graders.kinds, sweeps, change <= TOLERANCE
    )


def _judge_in_blocks(data: Dataset, mean: Floats, variance: Floats, traits: ClassTraits) -> Judgement:
    cuts = np.arange(GRADERS_A_BLOCK, data.n_graders, GRADERS_A_BLOCK)
    review_cuts = np.cumsum(data.given)[cuts - 1]
    columns = (np.split(column, review_cuts) for column in (data.score, mean, variance))
    blocks = map(judge_graders, np.split(data.given, cuts), *columns, repeat(traits))
    kinds, messages, sums = zip(*blocks, strict=True)
    return Judgement(np.hstack(kinds), np.hstack(messages), np.sum(sums, axis=0))


def _learn_traits(
    traits: ClassTraits, graders: Judgement, quality_squares: tuple[float, float], drift: float
) -> ClassTraits:
    """The level takes over whatever qualities and leniencies have drifted from a mean of zero."""
    squares, freedom = np.array([quality_squares, *graders.sums[1:]]).T
    expected = SPLIT_WEIGHT * EXPECTED_SPLIT * traits.score_variance
    quality, leniency, noise = (squares + expected) / (freedom + SPLIT_WEIGHT)
    shares = {
        kind: (count + SHARE_WEIGHT * kind.share) / (graders.kinds.shape[1] + SHARE_WEIGHT)
        for kind, count in zip(traits.shares, graders.kinds.sum(axis=1), strict=True)
    }
    leniencies, careful = graders.sums[0]
    level = traits.level + drift + leniencies / max(careful, 1)
    return ClassTraits(level, traits.score_variance, quality, leniency, noise, shares)
