"""The grading methods. Each turns the fits and some staff scores into an estimate of every answer's grade."""

import numpy as np

from grading.consensus import Estimate, consensus
from grading.dataset import Floats, Mask
from grading.factorization import Factorization
from grading.fits import Fits
from grading.staff_scale import between_staff_grades, on_peers_scale


def estimate(method: str, fits: Fits, staff: Floats) -> Estimate:
    if method == "consensus":
        return consensus(fits, staff).estimate
    if method in ("mean", "median"):
        grades = fits.data.means if method == "mean" else fits.data.medians
        return Estimate(grades, grades, grades)
    return _factorization(fits, staff, words=method == "factorization")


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
