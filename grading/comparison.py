"""The methods side by side, against staff scores that their fits did not see."""

import numpy as np

from grading.fits import Fits
from grading.methods import estimate
from grading.metrics import auc
from grading.options import METHODS
from grading.results import MethodQuality

MIN_STAFF_SCORES = 5
FOLDS = 5


def compare_methods(fits: Fits) -> tuple[MethodQuality, ...]:
    """Cross-validate. Only the last, cheap step of a method depends on staff scores, so only that repeats."""
    staff = fits.data.staff
    scored = np.flatnonzero(~np.isnan(staff) & (fits.data.received > 0))
    if len(scored) < MIN_STAFF_SCORES:
        return ()
    folds = np.array_split(np.random.default_rng(fits.options.seed).permutation(scored), FOLDS)
    truth = staff[np.concatenate(folds)]

    def measure(method: str) -> MethodQuality:
        estimates = []
        for fold in folds:
            seen = staff.copy()
            seen[fold] = np.nan
            found = estimate(method, fits, seen)
            estimates.append((found.after_text[fold], found.grade[fold]))
        # Each fold has a staff scale of its own, which would scramble the order across folds.
        order, grades = np.concatenate(estimates, axis=1)
        return MethodQuality(
            method, auc(order, truth), float(np.sqrt(np.mean((grades - truth) ** 2))), len(truth)
        )

    return tuple(measure(method) for method in METHODS if method != "factorization" or fits.words)
