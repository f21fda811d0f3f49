"""How far groups agree with scores: the four measures of Petricioli, Skračić, Petrović and Pale.

They are computed here, not by scikit-learn, so that a web process can show them.
"""

from collections.abc import Hashable, Mapping
from dataclasses import astuple, dataclass

import numpy as np

from clustering.errors import NeedMoreScores
from clustering.question import Id

SHUFFLES = 200


@dataclass(frozen=True)
class Agreement:
    purity: float
    nmi: float
    rand: float
    adjusted_rand: float


@dataclass(frozen=True)
class Measures:
    """`chance` is the mean for random groups of the same sizes; `answers` counts those measured."""

    observed: Agreement
    chance: Agreement
    answers: int


def measure(groups: Mapping[Id, Hashable], scores: Mapping[Id, float]) -> Measures:
    """Compare the groups with the classes of equal score, over the answers that have both."""
    answers = sorted(groups.keys() & scores.keys())
    if len(answers) < 2:
        raise NeedMoreScores("Measuring groups needs the staff scores of two answers at least.")
    _, group = np.unique([str(groups[answer]) for answer in answers], return_inverse=True)
    _, grade = np.unique([float(scores[answer]) for answer in answers], return_inverse=True)
    rng = np.random.default_rng(0)
    sizes, grades = np.sort(group), np.sort(grade)
    shuffled = [astuple(_agreement(sizes, rng.permutation(grades))) for _ in range(SHUFFLES)]
    return Measures(_agreement(group, grade), Agreement(*np.mean(shuffled, axis=0).tolist()), len(answers))


def _agreement(group: np.ndarray, grade: np.ndarray) -> Agreement:
    rows, columns = group.max() + 1, grade.max() + 1
    table = np.bincount(group * columns + grade, minlength=rows * columns).reshape(rows, columns)
    margins = table.sum(axis=1), table.sum(axis=0)

    entropies = sum(map(_entropy, margins))
    all_pairs, together = _pairs(table.sum()), _pairs(table)
    same_group, same_grade = map(_pairs, margins)
    expected = same_group * same_grade / all_pairs
    most = (same_group + same_grade) / 2
    return Agreement(
        purity=float(table.max(axis=1).sum() / len(group)),
        nmi=max(0.0, 2 * (entropies - _entropy(table)) / entropies) if entropies else 1.0,
        rand=1 - 2 * (most - together) / all_pairs,
        adjusted_rand=(together - expected) / (most - expected) if most != together else 1.0,
    )


def _entropy(counts: np.ndarray) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-shares @ np.log(shares))


def _pairs(counts: np.ndarray) -> float:
    return float(np.sum(counts * (counts - 1)) / 2)
