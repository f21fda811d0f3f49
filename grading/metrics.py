"""Measures of agreement between rankings."""

import numpy as np

from grading.dataset import Floats, Indices


def concordance(predicted: Floats, truth: Floats) -> tuple[float, int]:
    """How many of the pairs that `truth` orders `predicted` orders alike (a tie is half), and of how many."""
    predicted, truth = np.round(predicted, 9), np.round(truth, 9)
    pairs = _pairs(len(truth)) - _tied_pairs(truth)
    tied = _tied_pairs(predicted) - _tied_pairs(predicted + 1j * truth)
    reversed_ = _inversions(predicted[np.lexsort((predicted, truth))])
    return pairs - reversed_ - tied / 2, pairs


def auc(predicted: Floats, truth: Floats) -> float | None:
    """Eq. 8. Not symmetric: pairs that `truth` ties are left out. None if it ties them all."""
    right, pairs = concordance(predicted, truth)
    return right / pairs if pairs else None


def first_tercile_agreement(predicted: Floats, truth: Floats) -> float | None:
    """The share of the best third by `truth` that is in the best third by `predicted`.

    Values tied at the cut share the remaining places equally. None for fewer than three values.
    """
    places = len(truth) // 3
    if not places:
        return None

    def membership(values: Floats) -> Floats:
        cut = np.sort(values)[-places]
        above, at = values > cut, values == cut
        return above + at * (places - above.sum()) / at.sum()

    return float(membership(predicted) @ membership(truth) / places)


def ranks(values: Floats) -> Floats:
    """1 for the highest value, with ties sharing the best of their ranks. NaN stays NaN."""
    ordered = np.sort(-values[~np.isnan(values)])
    return np.where(np.isnan(values), np.nan, np.searchsorted(ordered, -values) + 1)


def _pairs(items: int | Indices) -> int:
    return int(np.sum(items * (items - 1) // 2))


def _tied_pairs(values: np.ndarray) -> int:
    return _pairs(np.unique(values, return_counts=True)[1])


def _inversions(values: Floats) -> int:
    """Pairs in which the earlier value is the larger, without ever listing all pairs."""
    if len(values) <= 64:
        return int(np.triu(values[:, None] > values).sum())
    early, late = np.array_split(values, 2)
    across = len(early) - np.searchsorted(np.sort(early), late, side="right")
    return _inversions(early) + _inversions(late) + int(across.sum())
