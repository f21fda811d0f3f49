"""The grading methods. Each turns the fits and some staff scores into an estimate of every answer's grade."""

from dataclasses import dataclass

import numpy as np

from grading.dataset import Floats, Mask
from grading.factorization import Factorization
from grading.fits import Fits
from grading.model import Evidence, ModelFit, fit_model
from grading.options import MAX_SCORE
from grading.staff_scale import StaffScale, between_staff_grades, fit_staff_scale, on_peers_scale

#: The most points by which its text can move a reviewed answer's `consensus` grade.
TEXT_BOUND = 0.5
FACTORIZATION_WEIGHT = 0.15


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
    model: ModelFit
    scale: StaffScale


def estimate(method: str, fits: Fits, staff: Floats) -> Estimate:
    if method == "consensus":
        return consensus(fits, staff).estimate
    if method in ("mean", "median"):
        grades = fits.data.means if method == "mean" else fits.data.medians
        return Estimate(grades, grades, grades)
    return _factorization(fits, staff, words=method == "factorization")


def consensus(fits: Fits, staff: Floats) -> Consensus:
    data, model = fits.data, fits.text_model
    reviewed = data.received > 0
    from_peers = _with_factorization(fits, fits.peers_model.quality)
    text = (model.quality - fits.peers_model.quality) * fits.has_text
    text = np.where(reviewed, np.clip(text, -TEXT_BOUND, TEXT_BOUND), text)

    # The scale is fitted to qualities that have not seen the staff scores, or it would flatter itself.
    centre = float(np.mean(from_peers[reviewed]))
    scale = fit_staff_scale(from_peers + text, model.variance, np.where(reviewed, staff, np.nan), centre)
    if scale.scores:
        corrected = fit_model(data, fits.text_expectation, _staff_evidence(scale, staff, model), start=model)
        from_peers = from_peers + np.where(np.isnan(staff), corrected.quality - model.quality, 0)
        model = corrected

    graded = np.where(reviewed | fits.estimable, 1, np.nan)
    after_graders = np.clip(np.where(reviewed, from_peers, data.score.mean()), 0, MAX_SCORE) * graded
    after_text = np.clip(after_graders + text, 0, MAX_SCORE)
    grade = np.clip(scale.convert(after_text), 0, MAX_SCORE)
    error_variance = scale.error_variance(after_text, model.variance)
    return Consensus(Estimate(after_graders, after_text, grade), error_variance, model, scale)


def _with_factorization(fits: Fits, quality: Floats) -> Floats:
    """Move the answers that the factorization could compare part of the way to its ranking.

    It is the fit without words, so that text enters the grade in one place only, where it is bounded.
    """
    compared = fits.compared
    scores = fits.without_words.scores[compared]
    if not compared.any() or not scores.std():
        return quality
    own, blended = quality[compared], quality.copy()
    theirs = own.mean() + (scores - scores.mean()) * own.std() / scores.std()
    blended[compared] += FACTORIZATION_WEIGHT * (theirs - own)
    return blended


def _staff_evidence(scale: StaffScale, staff: Floats, model: ModelFit) -> Evidence:
    scored = ~np.isnan(staff)
    quality = scale.centre + (np.nan_to_num(staff) - scale.centre - scale.shift) / scale.slope
    precision = scored * scale.slope**2 / scale.taste_variance
    return Evidence(precision, precision * (quality - model.traits.level))


def _factorization(fits: Fits, staff: Floats, words: bool) -> Estimate:
    data = fits.data
    reviewed = data.received > 0
    if not len(fits.preferences):
        return Estimate(data.means, data.means, between_staff_grades(data.means, staff))

    def grades(fit: Factorization, graded: Mask) -> Floats:
        scores = np.where(graded, fit.scores, np.nan)
        return on_peers_scale(scores, scores[reviewed], data.means[reviewed])

    after_graders = after_text = grades(fits.without_words, reviewed)
    if words:
        after_text = grades(fits.with_words, reviewed | fits.estimable)
        after_graders = np.where(fits.estimable, data.score.mean(), after_graders)
        after_graders = np.where(fits.has_text, after_graders, after_text)
    return Estimate(after_graders, after_text, between_staff_grades(after_text, staff))
