"""Graders or answers as the factorization sees them: an identifier, joined with any further features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from grading.dataset import Floats, Mask


@dataclass(frozen=True)
class Features:
    rows: sparse.csr_array
    #: An item whose features are unknown stands for the average item, and not for an empty one.
    known: Mask

    def centre(self, values: Floats) -> Floats:
        """Measure the known items' rows of `values` from their mean, and make the others zero."""
        known = self.known.astype(np.float32)
        centred = values - known @ values / max(known.sum(), 1)
        centred[~self.known] = 0
        return centred


def features_of(ids: Sequence[Any], given: Mapping[Any, Sequence[float]]) -> tuple[Features, ...]:
    """A caller's features in units of their standard deviation, so that no choice of unit matters."""
    known = np.array([key in given for key in ids], dtype=bool)
    vectors = {key: np.asarray(given[key], dtype=float) for key in ids if key in given}
    if not vectors:
        return ()
    width = next(iter(vectors.values())).size
    for key, vector in vectors.items():
        if vector.shape != (width,) or not np.isfinite(vector).all():
            raise ValueError(f"The features of {key!r} are not a list of {width} finite numbers.")
    values = np.stack(list(vectors.values()))
    rows = np.zeros((len(ids), width), np.float32)
    # Together they weigh as much as the identifier.
    rows[known] = (values - values.mean(axis=0)) / (values.std(axis=0) * np.sqrt(width) + 1e-12)
    return (Features(sparse.csr_array(rows), known),)


class Representation:
    """An embedding matrix has a row for each item, and then one for each feature."""

    def __init__(self, items: int, *features: Features):
        self.features = features
        *self.starts, self.size = np.cumsum([items, *(each.rows.shape[1] for each in features)]).tolist()

    def embed(self, matrix: Floats) -> Floats:
        """Every item in the common space (eqs. 3 and 4)."""
        embedded, *weights = np.split(matrix, self.starts)
        for features, part in zip(self.features, weights, strict=True):
            embedded = embedded + features.centre(features.rows @ part)
        return embedded

    def pull_back(self, gradient: Floats) -> Floats:
        """Turn a gradient by embedded item into one by the embedding matrix."""
        return np.concatenate([gradient, *(each.rows.T @ each.centre(gradient) for each in self.features)])

    def load(self, preferences: Floats) -> Floats:
        """How hard preferences push on each row of the matrix: the divisor that makes a step of 1 safe."""
        loads = (abs(each.rows).T @ preferences for each in self.features)
        return np.concatenate([preferences, *loads])[:, None]
