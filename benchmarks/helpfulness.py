"""How well helpfulness is estimated in made-up classes: python -m benchmarks.helpfulness"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from grading.helpfulness import RatedReview, estimate_helpfulness

Reviews = Sequence[RatedReview[int]]
Method = Callable[[Reviews], dict[int, float]]
LEVELS = np.array([4.0, 7.0, 10.0])
CLASSES = 500
SPITEFUL = 0


class MadeUpClass:
    """Everyone writes four reviews, and one author in five rates none. All spreads are in points.

    A third of the reviewers score strictly. An author who `sees_scores` takes 2 points off for that.
    """

    def __init__(self, seed: int, size: int = 60, generosity: float = 1.5, sees_scores: bool = False) -> None:
        random = np.random.default_rng(seed)
        self.truth = random.normal(7.5, 1.3, size).clip(4, 10)
        self.is_strict = np.arange(size) % 3 == 0
        lean, order = random.normal(0, generosity, size), random.permutation(size).tolist()
        rates = (random.random(size) < 0.8) | (np.arange(size) == SPITEFUL)
        self.reviews = []
        for step in random.choice(np.arange(1, size), 4, replace=False):
            for reviewer, author in zip(order, np.roll(order, step).tolist(), strict=True):
                felt = self.truth[reviewer] + lean[author] + random.normal(0, 1.3)
                felt -= 2 * (sees_scores and self.is_strict[reviewer])
                rating = float(LEVELS[np.abs(LEVELS - felt).argmin()])
                self.reviews.append(RatedReview(reviewer, {author: rating} if rates[author] else {}))

    def error(self, method: Method) -> float:
        """The root of the mean square."""
        return float(np.sqrt(np.mean(self._misses(method) ** 2)))

    def loss_of_strictness(self, method: Method) -> float:
        misses = self._misses(method)
        return float(misses[~self.is_strict].mean() - misses[self.is_strict].mean())

    def harm_of_spite(self, method: Method) -> float:
        """What an author's reviewers lose, on average, when that author gives them all the worst rating."""
        changes = self._changes_by_spite(method)
        return -float(np.mean([changes[each.reviewer] for each in self.reviews if SPITEFUL in each.ratings]))

    def gain_of_spite(self, method: Method) -> float:
        """For that author's own helpfulness."""
        return self._changes_by_spite(method)[SPITEFUL]

    def _changes_by_spite(self, method: Method) -> dict[int, float]:
        worst = {SPITEFUL: float(LEVELS[0])}
        after = method(
            [replace(each, ratings=worst) if SPITEFUL in each.ratings else each for each in self.reviews]
        )
        return {reviewer: after[reviewer] - before for reviewer, before in method(self.reviews).items()}

    def _misses(self, method: Method) -> np.ndarray:
        found = method(self.reviews)
        return np.array([found[reviewer] - truth for reviewer, truth in enumerate(self.truth)])


def plain_means(reviews: Reviews) -> dict[int, float]:
    """With the class's mean for an unrated review."""
    usual = np.mean([value for each in reviews for value in each.ratings.values()])
    received = defaultdict(list)
    for each in reviews:
        received[each.reviewer].append(np.mean([*each.ratings.values()] or [usual]))
    return {reviewer: float(np.mean(values)) for reviewer, values in received.items()}


def corrected(reviews: Reviews) -> dict[int, float]:
    return estimate_helpfulness(reviews).by_reviewer


def main() -> None:
    usual = [MadeUpClass(seed) for seed in range(CLASSES)]
    alike = [MadeUpClass(seed, generosity=0) for seed in range(CLASSES)]
    small = [MadeUpClass(seed, size=8) for seed in range(CLASSES)]
    seeing = [MadeUpClass(seed, sees_scores=True) for seed in range(CLASSES)]
    print("| In points | Plain mean | Corrected |\n|---|---|---|")
    for title, measure, classes in [
        ("Error", MadeUpClass.error, usual),
        ("Error, where all raters are equally generous", MadeUpClass.error, alike),
        ("Error, in a class of 8", MadeUpClass.error, small),
        ("Loss for each reviewer of a spiteful author", MadeUpClass.harm_of_spite, usual),
        ("Gain for the spiteful author", MadeUpClass.gain_of_spite, usual),
        ("Loss for a strict reviewer", MadeUpClass.loss_of_strictness, usual),
        ("Loss for a strict reviewer, if authors saw scores first", MadeUpClass.loss_of_strictness, seeing),
    ]:
        plain, ours = (
            np.mean([measure(each, method) for each in classes]) for method in (plain_means, corrected)
        )
        print(f"| {title} | {plain:.2f} | {ours:.2f} |")


if __name__ == "__main__":
    main()
