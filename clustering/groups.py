"""One question's answers, in groups."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic

import numpy as np

from clustering import partition
from clustering.encoders import Encoder
from clustering.progress import Progress, unreported
from clustering.question import Id, Question, Wordings
from clustering.space import embed


@dataclass(frozen=True)
class Placement:
    """Groups, subgroups within a group, and the grading order count from 1. `x` and `y` lie in 0 to 1."""

    group: int
    subgroup: int
    order: int
    x: float
    y: float


@dataclass(frozen=True)
class Group(Generic[Id]):
    number: int
    size: int
    typical: Id
    phrases: tuple[str, ...]
    blank: bool


@dataclass(frozen=True)
class NearCopy(Generic[Id]):
    first: Id
    second: Id
    overlap: float


@dataclass(frozen=True)
class Notice:
    code: str
    message: str


@dataclass(frozen=True)
class Clustering(Generic[Id]):
    answers: Mapping[Id, Placement]
    groups: tuple[Group[Id], ...]
    elbow: tuple[tuple[int, float], ...]
    near_copies: tuple[NearCopy[Id], ...]
    warnings: tuple[Notice, ...]


def cluster(
    question: Question[Id],
    *,
    encoder: Encoder | None = None,
    algorithm: str = "spectral",
    groups: int | None = None,
    seed: int = 0,
    progress: Progress = unreported,
) -> Clustering[Id]:
    wordings = Wordings(question)
    placed, found, curve = {}, [], []
    if wordings:
        points = embed(question, wordings, encoder or Encoder(), seed, progress).points
        curve = partition.elbow_curve(points, wordings.counts, seed)
        count = max(1, groups - bool(wordings.blank)) if groups else partition.elbow(curve)
        count = min(count, len(points))
        labels = (
            partition.METHODS[algorithm](points, wordings.counts, count, seed)
            if count > 1
            else np.zeros(len(points))
        )
        for number, label in enumerate(np.unique(labels), 1):
            rows = np.flatnonzero(labels == label)
            found.append(
                Group(number, int(wordings.counts[rows].sum()), wordings.answers[rows[0]][0], (), False)
            )
            for row in rows:
                for answer in wordings.answers[row]:
                    x, y = (points[row, [-1, len(points[row]) - 2]] / 2 + 0.5).tolist()
                    placed[answer] = Placement(number, 1, len(placed) + 1, x, y)
    if wordings.blank:
        found.append(Group(len(found) + 1, len(wordings.blank), wordings.blank[0], (), True))
        for answer in wordings.blank:
            placed[answer] = Placement(len(found), 1, len(placed) + 1, 0.0, 0.0)
    progress(1.0)
    return Clustering(placed, tuple(found), tuple(enumerate(curve, 1)), (), ())
