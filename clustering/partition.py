"""Splitting points into groups, and choosing how many."""

import numpy as np
from scipy import linalg

NEIGHBOURS = 10
MOST_GROUPS = 12
RESTARTS = 10


def k_means(
    points: np.ndarray, weights: np.ndarray, count: int, seed: int, restarts: int = RESTARTS
) -> np.ndarray:
    from sklearn.cluster import KMeans

    count = min(count, len(np.unique(points.round(4), axis=0)))
    return KMeans(count, n_init=restarts, random_state=seed).fit_predict(points, sample_weight=weights)


def spectral(points: np.ndarray, weights: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Ng, Jordan and Weiss (2001), on the graph that joins each point to its nearest by cosine."""
    size = len(points)
    nearest = np.argsort(-points @ points.T, axis=1, kind="stable")[
        :, : max(2, min(NEIGHBOURS, size // count))
    ]
    graph = np.zeros((size, size))
    np.put_along_axis(graph, nearest, 0.5, axis=1)
    graph += graph.T
    scale = graph.sum(axis=1) ** -0.5
    _, vectors = linalg.eigh(graph * scale * scale[:, None], subset_by_index=(size - count, size - 1))
    return k_means(vectors * scale[:, None], weights, count, seed)


def mean_shift(points: np.ndarray, weights: np.ndarray, count: int, seed: int) -> np.ndarray:
    from sklearn.cluster import MeanShift

    return MeanShift().fit_predict(points)


METHODS = {"spectral": spectral, "k-means": k_means, "mean-shift": mean_shift}
ALGORITHMS = tuple(METHODS)


def centres(points: np.ndarray, weights: np.ndarray, labels: np.ndarray) -> np.ndarray:
    members = (labels == np.arange(labels.max() + 1)[:, None]) * weights.astype(points.dtype)
    return members @ points / np.maximum(members.sum(axis=1, keepdims=True), 1e-12)


def elbow_curve(points: np.ndarray, weights: np.ndarray, seed: int) -> list[float]:
    """The share of the variance that k-means leaves within 1, 2, 3... groups."""
    spreads = []
    for count in range(1, min(MOST_GROUPS, len(points)) + 1):
        labels = k_means(points, weights, count, seed, restarts=1)
        spreads.append(
            float(weights @ np.square(points - centres(points, weights, labels)[labels]).sum(axis=1))
        )
    return [spread / (spreads[0] or 1) for spread in spreads]


def elbow(curve: list[float]) -> int:
    """The number of groups at which the curve lies furthest below the line between its ends."""
    return int(np.argmax(np.linspace(curve[0], curve[-1], len(curve)) - curve)) + 1
