"""One question's answers, in groups."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Generic

import numpy as np

from clustering import partition
from clustering.copies import SimilarPair, near_copies
from clustering.embedding import Embedding, embed
from clustering.encoders import Encoder, ready
from clustering.errors import ClusteringError
from clustering.geometry import nearest, unit
from clustering.layout import positions
from clustering.ordering import grading_order
from clustering.phrases import distinctive_phrases
from clustering.progress import Progress, stage, unreported
from clustering.question import Id, Question, Wordings
from clustering.vectors import QuestionVectors

MOST_GROUPS = 200
# The elbow never makes groups smaller than this on average.
SMALLEST_MEAN_SIZE = 3


@dataclass(frozen=True)
class AnswerPlace:
    """Groups, subgroups within a group, and the grading order count from 1. `x` and `y` lie in 0 to 1."""

    group: int
    subgroup: int
    order: int
    x: float
    y: float


@dataclass(frozen=True)
class FoundGroup(Generic[Id]):
    number: int
    size: int
    typical: Id
    phrases: tuple[str, ...]
    blank: bool


@dataclass(frozen=True)
class ClusteringNotice:
    code: str
    message: str


@dataclass(frozen=True)
class Clustering(Generic[Id]):
    """Groups come largest first, and that of the blank answers last.

    `elbow` pairs each number of groups, blanks aside, with the share of the variance left within them.
    `vectors` lets scores be suggested without reading the texts again. It is None if they are all blank.
    """

    answers: Mapping[Id, AnswerPlace]
    groups: tuple[FoundGroup[Id], ...]
    elbow: tuple[tuple[int, float], ...]
    near_copies: tuple[SimilarPair[Id], ...]
    warnings: tuple[ClusteringNotice, ...]
    vectors: QuestionVectors[Id] | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class _Members(Generic[Id]):
    """A group before it has a number. `subgroups` and `points` have a row for each answer."""

    answers: list[Id]
    subgroups: np.ndarray
    points: np.ndarray
    typical: Id
    phrases: tuple[str, ...] = ()
    blank: bool = False


def cluster(
    question: Question[Id],
    *,
    encoder: Encoder | None = None,
    algorithm: str = "spectral",
    groups: int | None = None,
    seed: int = 0,
    progress: Progress = unreported,
) -> Clustering[Id]:
    """Group the answers. `groups` counts that of the blank ones too; without it the elbow decides.

    Staff scores play no part, so they can measure the result.
    """
    if algorithm not in partition.ALGORITHMS:
        raise ClusteringError(
            f"The algorithm must be one of {', '.join(partition.ALGORITHMS)}, not {algorithm}."
        )
    if groups is not None and not 1 <= groups <= MOST_GROUPS:
        raise ClusteringError(f"The number of groups must be from 1 to {MOST_GROUPS}, not {groups}.")
    encoder = ready(encoder)
    wordings = Wordings(question)
    found: list[_Members[Id]] = []
    order: list[Id] = []
    curve: list[float] = []
    copies: tuple[SimilarPair[Id], ...] = ()
    kept: QuestionVectors[Id] | None = None
    if wordings:
        embedding = embed(question, wordings, encoder, seed, stage(progress, 0, 0.7))
        vectors = embedding.to_group if embedding.is_as_published else embedding.content
        curve = partition.elbow_curve(vectors[embedding.sample], wordings.counts[embedding.sample], seed)
        if groups:
            count = groups - bool(wordings.blank)
        else:
            count = min(partition.elbow(curve), max(2, wordings.counts.sum() // SMALLEST_MEAN_SIZE))
        found = _split(wordings, embedding, algorithm, count, seed)
        kept = embedding.vectors(wordings)
        progress(0.85)
        order, copies = grading_order(wordings, embedding), near_copies(wordings, embedding)
    if wordings.blank:
        found = _with_blanks(found, wordings.blank, apart=groups != 1)
    result = Clustering(
        answers=_place(found, [*order, *wordings.blank]),
        groups=tuple(
            FoundGroup(number, len(group.answers), group.typical, group.phrases, group.blank)
            for number, group in enumerate(found, 1)
        ),
        elbow=tuple(enumerate(curve, 1)),
        near_copies=copies,
        warnings=_warnings(wordings, len(found), groups),
        vectors=kept,
    )
    progress(1.0)
    return result


def _split(
    wordings: Wordings[Id], embedding: Embedding, algorithm: str, count: int, seed: int
) -> list[_Members[Id]]:
    """Cluster the sample. Each other wording goes where the one most like it went."""
    drawn, counts = embedding.to_group[embedding.sample], wordings.counts
    count = min(max(count, 1), len(drawn))
    if count in (1, len(drawn)):
        labels = np.arange(len(drawn)) % count
    else:
        methods = partition.PUBLISHED_METHODS if embedding.is_as_published else partition.METHODS
        labels = methods[algorithm](drawn, counts[embedding.sample], count, seed)
    most_alike = nearest(embedding.to_group, unit(drawn))[0]
    most_alike[embedding.sample] = np.arange(len(drawn))
    group, subgroup = labels[most_alike], partition.subgroups(drawn, labels)[most_alike]

    members = [np.flatnonzero(group == label) for label in np.unique(group)]
    members.sort(key=lambda rows: (-counts[rows].sum(), rows[0]))
    sampled = [np.intersect1d(rows, embedding.sample) for rows in members]
    phrases = distinctive_phrases([[(wordings.folded[row], counts[row]) for row in rows] for rows in sampled])
    return [
        _Members(
            answers=[answer for row in rows for answer in wordings.answers[row]],
            subgroups=_numbered_by_size(np.repeat(subgroup[rows], counts[rows])),
            points=np.repeat(embedding.points[rows], counts[rows], axis=0),
            typical=wordings.answers[
                rows[np.argmax(embedding.points[rows] @ (counts[rows] @ embedding.points[rows]))]
            ][0],
            phrases=own_phrases,
        )
        for rows, own_phrases in zip(members, phrases, strict=True)
    ]


def _numbered_by_size(labels: np.ndarray) -> np.ndarray:
    return 1 + np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]


def _with_blanks(found: list[_Members[Id]], blank: list[Id], apart: bool) -> list[_Members[Id]]:
    """Blank answers form a group, or a subgroup if there is to be one group only."""
    points = np.zeros((len(blank), found[0].points.shape[1] if found else 1))
    if apart or not found:
        return [*found, _Members(blank, np.ones(len(blank), int), points, blank[0], blank=True)]
    (only,) = found
    subgroups = np.append(only.subgroups, [only.subgroups.max() + 1] * len(blank))
    return [_Members(only.answers + blank, subgroups, np.vstack([only.points, points]), only.typical)]


def _place(found: list[_Members[Id]], order: list[Id]) -> dict[Id, AnswerPlace]:
    position = {answer: number for number, answer in enumerate(order, 1)}
    discs = positions([group.points for group in found]) if found else []
    return {
        answer: AnswerPlace(number, subgroup, position[answer], x, y)
        for number, (group, disc) in enumerate(zip(found, discs, strict=True), 1)
        for answer, subgroup, (x, y) in zip(
            group.answers, group.subgroups.tolist(), disc.tolist(), strict=True
        )
    }


def _warnings(wordings: Wordings[Id], made: int, asked: int | None) -> tuple[ClusteringNotice, ...]:
    if not made:
        return (ClusteringNotice("no-answers", "There are no answers to group."),)
    if not wordings:
        return (ClusteringNotice("all-blank", "Every answer is blank."),)
    if asked and made < asked:
        message = f"The answers are too few or too alike for {asked} groups, so they form {made}."
        return (ClusteringNotice("fewer-groups", message),)
    return ()
