"""Preference judgements: the pairs of answers that one grader scored differently (eq. 2)."""

from dataclasses import dataclass

import numpy as np

from grading.dataset import Dataset, Indices

# Pairs grow with the square of a grader's reviews. Beyond this many reviews, each one is paired with a
# random sample of the others.
ALL_PAIRS_UP_TO = 41


@dataclass(frozen=True)
class Preferences:
    """Places in the data set's reviews: the same grader scored `better[i]` above `worse[i]`."""

    better: Indices
    worse: Indices

    def __len__(self) -> int:
        return len(self.better)

    def __getitem__(self, places: Indices) -> "Preferences":
        return Preferences(self.better.take(places), self.worse.take(places))


def preference_judgements(data: Dataset, random: np.random.Generator) -> Preferences:
    """Seat each grader's reviews in a ring, and pair each review with those that follow it."""
    ring = data.shuffled_by_grader(random)
    size = data.given[data.grader]
    first = data.first_review[data.grader]
    seat: Indices = np.arange(len(ring)) - first

    pairs: list[Indices] = [np.empty((2, 0), dtype=np.intp)]
    for step in range(1, min(size.max(initial=0), ALL_PAIRS_UP_TO) // 2 + 1):
        # Seats that face each other across an even ring would otherwise meet twice.
        paired = (2 * step < size) | ((2 * step == size) & (seat < step))
        partner = ring.take(first + (seat + step) % size)
        pairs.append(np.stack([ring[paired], partner[paired]]))
    one, other = np.concatenate(pairs, axis=1)

    gap = data.score[one] - data.score[other]
    better, worse = np.where(gap > 0, one, other)[gap != 0], np.where(gap > 0, other, one)[gap != 0]
    # In the reviews' order, which a fit reads fastest.
    return Preferences(*np.divmod(np.sort(better * len(ring) + worse), len(ring)))
