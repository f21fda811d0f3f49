"""How quality, measured from the class's level, is spread over a class. It is learnt with the model.

Evidence about qualities is Gaussian, and held as two rows so that combining it is adding it: the precision,
and the precision times the mean.
"""

from dataclasses import dataclass, field

import numpy as np

from grading.dataset import Dataset, Floats
from grading.grader_kinds import ClassTraits

BUMPS = 13
# How many answers the bell curve is worth when the shape is learnt.
BELL_WEIGHT = 10


@dataclass
class BellPrior:
    """A normal distribution around what is `expected` of each answer."""

    expected: Floats

    def evidence(self, reviews: Floats, traits: ClassTraits) -> Floats:
        return np.stack([np.ones_like(self.expected), self.expected]) / traits.quality_variance

    def squares(self, residual: Floats, variance: Floats, traits: ClassTraits) -> tuple[float, float]:
        """A sum of squares and its degrees of freedom, whose ratio is MacKay's update of the variance."""
        return float(residual @ residual), np.sum(1 - variance / traits.quality_variance)


@dataclass
class ShapedPrior:
    """A mixture of narrow bumps across the scores given, whose heights follow the class.

    Most real classes crowd near the top of the scale with a thin tail below, which a bell curve fits badly:
    it would put too much of a low score down to the grader.
    """

    data: Dataset
    heights: Floats | None = field(default=None, init=False)
    last: Floats | None = field(default=None, init=False)

    @property
    def expected(self) -> Floats:
        return np.zeros(self.data.n_answers)

    def evidence(self, reviews: Floats, traits: ClassTraits) -> Floats:
        """The Gaussian that gives the same posterior moments as the mixture. Takes one EM step on the way."""
        lowest, highest = self.data.score.min(), self.data.score.max()
        margin = (highest - lowest) / 10 + 1e-3
        centres, spacing = np.linspace(lowest - margin, highest + margin, BUMPS, retstep=True)
        centres, width = centres - traits.level, (spacing / 2) ** 2
        bell = _normalized(-(centres**2) / (2 * traits.quality_variance))
        heights = bell if self.heights is None else self.heights

        precision, pull = reviews
        damped = 1 / (1 + precision * width)
        fit = np.outer(centres, pull * damped) - np.outer(centres**2 / 2, precision * damped)
        bumps = _normalized(fit + np.log(heights + 1e-300)[:, None])
        reviewed = self.data.received > 0
        self.heights = (bumps @ reviewed + BELL_WEIGHT * bell) / (reviewed.sum() + BELL_WEIGHT)

        centre = centres @ bumps
        mean = damped * (centre + width * pull)
        variance = damped * width + damped**2 * np.maximum(centres**2 @ bumps - centre**2, 0)
        own = np.maximum(1 / variance - precision, 0.2 / traits.quality_variance)
        matched = np.stack([own, mean * (own + precision) - pull])
        # Going half way stops an answer that sits between two bumps from swinging back and forth.
        self.last = matched if self.last is None else (self.last + matched) / 2
        return self.last

    def squares(self, residual: Floats, variance: Floats, traits: ClassTraits) -> tuple[float, float]:
        """The slower EM update: MacKay's holds only for a bell curve."""
        return residual @ residual + variance.sum(), len(residual)


def _normalized(logarithms: Floats) -> Floats:
    values = np.exp(logarithms - logarithms.max(axis=0))
    return values / values.sum(axis=0)
