"""From the peers' scale to the staff's, and how far from staff a grade may still be."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import stdtrit

from grading.dataset import Floats
from grading.options import MAX_SCORE

# What is expected before any staff score is in: staff sit about SHIFT_SD points from the peers, stretch
# their differences by 1 ± STRETCH_SD, and differ from that line by about TASTE_SD on a single answer.
SHIFT_SD = 1.0
STRETCH_SD = 0.35
TASTE_SD = 1.1
TASTE_WEIGHT = 4
COVERAGE = 0.9


@dataclass(frozen=True)
class StaffScale:
    """staff = quality + shift + stretch · (quality − centre) + taste, fitted by Bayesian regression."""

    centre: float
    shift: float
    stretch: float
    covariance: Floats
    taste_variance: float
    scores: int

    @property
    def slope(self) -> float:
        return 1 + self.stretch

    def convert(self, quality: Floats) -> Floats:
        return quality + self.shift + self.stretch * (quality - self.centre)

    def evidence(self, staff: Floats, level: float) -> Floats:
        """What staff scores say about quality measured from `level`: precision, and precision times mean."""
        quality = self.centre + (np.nan_to_num(staff) - self.centre - self.shift) / self.slope
        precision = ~np.isnan(staff) * self.slope**2 / self.taste_variance
        return np.stack([precision, precision * (quality - level)])

    def error_variance(self, quality: Floats, variance: Floats) -> Floats:
        design = np.stack([np.ones(len(quality)), quality - self.centre])
        line = np.einsum("ia,ij,ja->a", design, self.covariance, design)
        return line + self.slope**2 * variance + self.taste_variance

    def half_width(self, error_variance: Floats) -> Floats:
        """Student's t with this variance: staff now and then disagree by far more than usual."""
        freedom = TASTE_WEIGHT + self.scores + 2
        return stdtrit(freedom, (1 + COVERAGE) / 2) * np.sqrt(error_variance * (freedom - 2) / freedom)


def fit_staff_scale(quality: Floats, variance: Floats, staff: Floats, centre: float) -> StaffScale:
    """Average the regression over a grid of taste variances, each weighted by its posterior probability."""
    scored = ~np.isnan(staff)
    design = np.stack([np.ones(scored.sum()), quality[scored] - centre], axis=1)
    gap = (staff - quality)[scored]

    tastes = TASTE_SD**2 * np.geomspace(1 / 100, 30, 40)
    weights = 1 / (variance[scored] + tastes[:, None])
    precisions = np.einsum("ta,ai,aj->tij", weights, design, design) + np.diag([SHIFT_SD**-2, STRETCH_SD**-2])
    covariances, moments = np.linalg.inv(precisions), (weights * gap) @ design
    lines = np.einsum("tij,tj->ti", covariances, moments)
    fit = np.log(weights).sum(axis=1) - weights @ gap**2 + (lines * moments).sum(axis=1)
    prior = -TASTE_WEIGHT * (np.log(tastes) + TASTE_SD**2 / tastes)
    support = (fit - np.linalg.slogdet(precisions)[1] + prior) / 2
    likely = np.exp(support - support.max())
    likely /= likely.sum()

    shift, stretch = likely @ lines
    # Staff scores set the scale, but never flatten or reverse the peers' order.
    stretch = max(stretch, -0.9)
    covariance = np.tensordot(likely, covariances, 1)
    return StaffScale(centre, float(shift), float(stretch), covariance, float(likely @ tastes), len(gap))


def on_peers_scale(scores: Floats, basis: Floats, means: Floats) -> Floats:
    """Give `scores` the distribution that the peer `means` have, where `basis` are those answers' scores."""
    return _interpolate(scores, np.sort(basis), np.sort(means), (means.min(), means.max()))


def between_staff_grades(grades: Floats, staff: Floats) -> Floats:
    """Monotone interpolation between staff grades; beyond the outermost, differences are kept."""
    scored = ~np.isnan(staff) & ~np.isnan(grades)
    if not scored.any():
        return grades
    known, place, count = np.unique(grades[scored], return_inverse=True, return_counts=True)
    levels = isotonic_regression(np.bincount(place, staff[scored]) / count, weights=count).x
    below, above = known[levels == levels[0]].mean(), known[levels == levels[-1]].mean()
    ends = levels[0] - (below - np.nanmin(grades)), levels[-1] + (np.nanmax(grades) - above)
    return _interpolate(grades, known, levels, np.clip(ends, 0, MAX_SCORE))


def _interpolate(
    values: Floats, points: Floats, levels: Floats, ends: Floats | tuple[float, float]
) -> Floats:
    """A rising line through the middle of each run of equal levels, so that unequal values stay unequal."""
    lowest, highest = np.nanmin(values), np.nanmax(values)
    if lowest == highest:
        return np.where(np.isnan(values), np.nan, levels.mean())
    points, levels = _merge(points, levels)
    levels, points = _merge(levels, points)
    inner = (points > lowest) & (points < highest) & (levels > ends[0]) & (levels < ends[1])
    return np.interp(values, np.r_[lowest, points[inner], highest], np.r_[ends[0], levels[inner], ends[1]])


def _merge(keys: Floats, values: Floats) -> tuple[Floats, Floats]:
    distinct, place, count = np.unique(keys.round(9), return_inverse=True, return_counts=True)
    return distinct, np.bincount(place, values) / count
