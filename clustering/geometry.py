"""Operations on points, one to a row."""

import numpy as np

BLOCK = 5000


def unit(points: np.ndarray) -> np.ndarray:
    return points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-9)


def similarities(points: np.ndarray) -> np.ndarray:
    """Cosines between all points. A lexical vector omits what only its own text has, hence the diagonal."""
    matrix = points @ points.T
    np.fill_diagonal(matrix, 1)
    return matrix


def nearest(points: np.ndarray, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each point, the most similar row of `among`, and how similar it is."""
    blocks = (points[start : start + BLOCK] @ among.T for start in range(0, len(points), BLOCK))
    rows, likeness = zip(*((block.argmax(axis=1), block.max(axis=1)) for block in blocks), strict=True)
    return np.concatenate(rows), np.concatenate(likeness)


def centres(points: np.ndarray, weights: np.ndarray, labels: np.ndarray) -> np.ndarray:
    members = (labels == np.arange(labels.max() + 1)[:, None]) * weights.astype(points.dtype)
    return members @ points / np.maximum(members.sum(axis=1, keepdims=True), 1e-9)


def principal_components(points: np.ndarray, count: int) -> np.ndarray:
    """Points that have just so many dimensions are only centred, which needs no scikit-learn."""
    if points.shape[1] == count:
        return points - points.mean(axis=0)

    from sklearn.utils.extmath import randomized_svd

    left, values, _ = randomized_svd(points - points.mean(axis=0), count, n_iter=4, random_state=0)
    return np.pad(left * values, [(0, 0), (0, count - len(values))])
