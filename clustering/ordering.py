"""The order in which to grade by hand."""

import heapq
from collections.abc import Collection

import numpy as np

from clustering.embedding import WordingPoints
from clustering.geometry import nearest, similarities
from clustering.question import AlikeAnswers, Id


def grading_order(
    wordings: AlikeAnswers[Id], embedding: WordingPoints, graded: Collection[Id] = ()
) -> list[Id]:
    """The answers that have words and no score: one of each new wording, most useful first, then repeats.

    The most useful answer is the one that brings the class closest to some graded answer (greedy facility
    location). Asking for uncertain answers instead skews the sample from which scores are suggested.
    """
    known = np.array([any(answer in graded for answer in answers) for answers in wordings.answers])
    drawn = embedding.points[embedding.sample]
    covered = nearest(drawn, embedding.points[known])[1].clip(0) if known.any() else np.zeros(len(drawn))
    covered[known[embedding.sample]] = 1
    ranked = embedding.sample[_greedy(similarities(drawn), wordings.counts[embedding.sample], covered)]

    others = np.setdiff1d(np.arange(len(wordings)), embedding.sample)
    if len(others):
        least_covered_first = np.argsort(nearest(embedding.points[others], drawn)[1], kind="stable")
        ranked = np.concatenate([ranked, others[least_covered_first]])

    firsts = [wordings.answers[row][0] for row in ranked if not known[row]]
    repeats = [answer for row in ranked for answer in wordings.answers[row][0 if known[row] else 1 :]]
    return firsts + [answer for answer in repeats if answer not in graded]


def _greedy(similarity: np.ndarray, weights: np.ndarray, covered: np.ndarray) -> list[int]:
    """A gain can only shrink, so only the one that leads needs working out again (Minoux, 1978)."""
    weights, covered = weights.astype(similarity.dtype), covered.astype(similarity.dtype)
    rows, gains, zeros = list(similarity), np.empty_like(covered), np.zeros_like(covered)
    queue, order = [(-np.inf, row) for row in range(len(weights))], []
    while queue:
        leader = heapq.heappop(queue)
        while True:
            row = leader[1]
            np.maximum(np.subtract(rows[row], covered, out=gains), zeros, out=gains)
            leader = heapq.heappushpop(queue, (-float(gains.dot(weights)), row))
            if leader[1] == row:
                break
        order.append(row)
        np.maximum(covered, rows[row], out=covered)
    return order
