"""The default method: two readings of the reviews, the factorization's ranking, the text and staff scores."""

from dataclasses import dataclass

import numpy as np

from grading.dataset import Dataset, Floats
from grading.fits import Fits
from grading.grader_kinds import RANDOM, UPSIDE_DOWN
from grading.metrics import ranks
from grading.model import ModelFit, refit_model
from grading.options import MAX_SCORE
from grading.quality_priors import BellPrior
from grading.staff_scale import StaffScale, fit_staff_scale

#: The most points by which its text can move a reviewed answer's grade.
TEXT_BOUND = 0.5
FACTORIZATION_WEIGHT = 0.1
# The wary model's weight rises with the share of graders that it finds random or upside down.
SUSPECT_SHARES = (0.02, 0.08)
WARY_WEIGHTS = (0.15, 0.85)
MOST_SPREADING = 1.3
# How many reviews the usual disagreement is worth, beside an answer's own.
DISAGREEMENT_WEIGHT = 3


@dataclass(frozen=True)
class Estimate:
    """The grade as it stands after each step, NaN where there is none. The steps explain the grade."""

    after_graders: Floats
    after_text: Floats
    grade: Floats


@dataclass(frozen=True)
class Consensus:
    estimate: Estimate
    #: The expected squared distance between each grade and the score that staff would give.
    error_variance: Floats
    #: The model that has seen all the evidence.
    model: ModelFit
    scale: StaffScale


def consensus(fits: Fits, staff: Floats) -> Consensus:
    data, model = fits.data, fits.text_model
    reviewed = data.received > 0
    variance = _blend(fits, fits.trusting_model.variance, model.variance) * _disagreement(data)
    from_peers = _peers_quality(fits)
    from_peers += np.nan_to_num(_weight_of_mean(fits) * (data.means - from_peers))
    text = (model.quality - fits.wary_model.quality) * fits.has_text
    text = np.where(reviewed, np.clip(text, -TEXT_BOUND, TEXT_BOUND), text)

    # The scale is fitted to qualities that have not seen the staff scores, or it would flatter itself.
    centre = float(np.mean(from_peers[reviewed]))
    scale = fit_staff_scale(from_peers + text, variance, np.where(reviewed, staff, np.nan), centre)
    if scale.scores:
        evidence = scale.evidence(staff, model.traits.level)
        corrected = refit_model(data, model, BellPrior(fits.text_expectation), evidence)
        from_peers = from_peers + np.where(np.isnan(staff), corrected.quality - model.quality, 0)
        model = corrected

    graded = np.where(reviewed | fits.estimable, 1, np.nan)
    after_graders = np.clip(np.where(reviewed, from_peers, centre), 0, MAX_SCORE) * graded
    after_text = np.clip(after_graders + text, 0, MAX_SCORE)
    grade = np.clip(scale.convert(after_text), 0, MAX_SCORE)
    error_variance = scale.error_variance(after_text, variance)
    return Consensus(Estimate(after_graders, after_text, grade), error_variance, model, scale)


def wariness(fits: Fits) -> float:
    """The wary model's weight.

    Where few graders are careless, that model mistakes some who caught a real fault for random ones, and the
    trusting model is closer to staff. Constant graders are no sign: a class of good answers is full of them.
    """
    shares = fits.wary_model.traits.shares
    return float(np.interp(shares[RANDOM] + shares[UPSIDE_DOWN], SUSPECT_SHARES, WARY_WEIGHTS))


def _weight_of_mean(fits: Fits) -> float:
    """A correction for graders can do harm, so the plain mean keeps the weight that nothing speaks against.

    That is the trusting model's weight, times the share of a grader's leniency that noise hides.
    """
    traits = fits.trusting_model.traits
    noise = traits.noise_variance / fits.data.given.mean()
    return float((1 - wariness(fits)) * noise / (noise + traits.leniency_variance))


def _blend(fits: Fits, trusting: Floats, wary: Floats) -> Floats:
    return trusting + wariness(fits) * (wary - trusting)


def _peers_quality(fits: Fits) -> Floats:
    """Posterior means huddle closer together than the true qualities, so they are spread out again."""
    trusting, wary, reviewed = fits.trusting_model, fits.wary_model, fits.data.received > 0
    quality = _with_factorization(fits, _blend(fits, trusting.quality, wary.quality))
    doubt = _blend(fits, trusting.variance, wary.variance)[reviewed].mean()
    centre, spread = quality[reviewed].mean(), quality[reviewed].var()
    return centre + (quality - centre) * min(np.sqrt(1 + doubt / (spread + 1e-12)), MOST_SPREADING)


def _disagreement(data: Dataset) -> Floats:
    """How much each answer's graders disagree, as a factor on its variance that is 1 for a usual answer."""
    squares, freedom = np.nan_to_num(data.spreads) ** 2 * data.received, np.maximum(data.received - 1, 0)
    usual = (squares.sum() + 1e-9) / (freedom.sum() + 1e-9)
    return (squares + DISAGREEMENT_WEIGHT * usual) / ((freedom + DISAGREEMENT_WEIGHT) * usual)


def _with_factorization(fits: Fits, quality: Floats) -> Floats:
    """Move each answer that the factorization could compare towards the quality of its rank there.

    It is the fit without words, so that text enters the grade in one place only, where it is bounded.
    """
    compared = fits.compared
    rank = ranks(fits.without_words.scores[compared]).astype(int)
    blended = quality.copy()
    blended[compared] += FACTORIZATION_WEIGHT * (np.sort(quality[compared])[-rank] - quality[compared])
    return blended
