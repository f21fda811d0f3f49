"""Preference learning by factorization. Equation numbers are those of the paper:

Luaces, Díez, Alonso-Betanzos, Troncoso and Bahamonde, "Content-based methods in peer assessment of
open-response questions to grade students as authors and as graders".
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import sparse

from grading.dataset import Dataset, Floats, Mask
from grading.preferences import Preferences
from grading.representation import Representation

GRID = tuple(product((2, 10, 50, 100), (10.0**exponent for exponent in range(-7, 1))))
HELD_OUT = 0.2
BATCHES = 2
MAX_EPOCHS = 100
TOLERANCE = 5e-3
PENALTY = 2.0
# Keeps the temporary arrays in the processor's cache.
REVIEWS_A_BLOCK = 8192


@dataclass(frozen=True)
class Settings:
    dimensions: int = 10
    #: How fast the learning rate 1 / (speed * i + 1) falls.
    speed: float = 0.1


@dataclass(frozen=True)
class Problem:
    data: Dataset
    graders: Representation
    answers: Representation

    def margins(self, graders: Floats, answers: Floats, preferences: Preferences) -> Floats:
        """f(ḡ + g, better) − f(ḡ + g, worse), from embedded graders and answers (eq. 7)."""
        data, judges = self.data, _plus_average(graders)
        scores = np.empty(len(data.score), answers.dtype)
        for start in range(0, len(scores), REVIEWS_A_BLOCK):
            block = slice(start, start + REVIEWS_A_BLOCK)
            pairs = judges.take(data.grader[block], axis=0), answers.take(data.answer[block], axis=0)
            scores[block] = np.einsum("ij,ij->i", *pairs)
        return scores.take(preferences.better) - scores.take(preferences.worse)

    def loss_and_gradients(self, w: Floats, v: Floats, batch: Preferences) -> tuple[float, Floats, Floats]:
        """The margin loss (eq. 9) and its derivatives by W (eq. 11) and by V."""
        data, graders, answers = self.data, self.graders.embed(w), self.answers.embed(v)
        shortfall = 1 - self.margins(graders, answers, batch)
        violated = batch[np.flatnonzero(shortfall > 0)]
        push = np.bincount(violated.worse, minlength=len(data.score))
        push -= np.bincount(violated.better, minlength=len(data.score))
        pushes = sparse.csr_array(
            (push.astype(w.dtype), data.answer, np.r_[0, np.cumsum(data.given)]),
            shape=(data.n_graders, data.n_answers),
        )
        return (
            float(np.maximum(shortfall, 0).sum()),
            self.graders.pull_back(_plus_average(pushes @ answers)),
            self.answers.pull_back(pushes.T @ _plus_average(graders)),
        )


def _plus_average(rows: Floats) -> Floats:
    """g ↦ ḡ + g. The map is symmetric, so it also carries a gradient back."""
    return rows + np.einsum("ij->j", rows) / len(rows)


@dataclass(frozen=True)
class Factorization:
    #: Graders and answers in the common space.
    graders: Floats
    answers: Floats
    #: The graders who stated a preference.
    judged: Mask
    settings: Settings
    epochs: int
    converged: bool

    @property
    def scores(self) -> Floats:
        """What the average grader makes of each answer (eq. 6)."""
        return self.answers @ self.graders.mean(axis=0)

    @property
    def cosines(self) -> Floats:
        """Each grader's likeness to the average grader (eq. 12); NaN for one without preferences."""
        average = self.graders.mean(axis=0)
        lengths = np.linalg.norm(self.graders, axis=1) * np.linalg.norm(average)
        return np.clip(self.graders @ average / np.where(self.judged & (lengths > 0), lengths, np.nan), -1, 1)


def learning_rate(speed: float, iteration: int) -> float:
    return 1 / (speed * iteration + 1)


def fit_factorization(
    problem: Problem, preferences: Preferences, settings: Settings, random: np.random.Generator
) -> Factorization:
    """Minimize eq. 9 plus an L2 penalty by mini-batch SGD (eq. 10), until the loss stops changing."""
    data = problem.data
    uses = np.bincount(np.r_[preferences.better, preferences.worse], minlength=len(data.score)).astype(float)
    w_load = (1 + problem.graders.load(data.by_grader(uses))).astype(np.float32)
    v_load = (1 + problem.answers.load(data.by_answer(uses))).astype(np.float32)

    # All graders start near one direction, so that the average grader means something from the first step.
    w = np.zeros((problem.graders.size, settings.dimensions), np.float32)
    w[: data.n_graders] = random.normal(0, 0.1, (data.n_graders, settings.dimensions))
    w[: data.n_graders, 0] += 0.5
    v = np.zeros((problem.answers.size, settings.dimensions), np.float32)

    losses: list[float] = []
    converged = not len(preferences)
    while not converged and len(losses) < MAX_EPOCHS:
        batch_of, loss = random.integers(BATCHES, size=len(preferences), dtype=np.int8), 0.0
        for batch in range(BATCHES):
            rate = learning_rate(settings.speed, len(losses) * BATCHES + batch)
            chosen = preferences[np.flatnonzero(batch_of == batch)]
            batch_loss, by_w, by_v = problem.loss_and_gradients(w, v, chosen)
            _descend(w, by_w, rate / w_load)
            _descend(v, by_v, rate / v_load)
            loss += batch_loss
        losses.append((loss + PENALTY / 2 * float(np.vdot(w, w) + np.vdot(v, v))) / len(preferences))
        converged = len(losses) >= 10 and bool(
            abs(np.mean(losses[-10:-5]) - np.mean(losses[-5:])) < TOLERANCE
        )

    graders, answers = problem.graders.embed(w).astype(float), problem.answers.embed(v).astype(float)
    return Factorization(graders, answers, data.by_grader(uses) > 0, settings, len(losses), converged)


def _descend(matrix: Floats, gradient: Floats, rate: Floats) -> None:
    """Eq. 10 for one batch, in place, followed by the penalty's exact step."""
    gradient *= BATCHES * rate
    matrix -= gradient
    matrix *= 1 / (1 + PENALTY * rate)


def search_grid(
    problem: Problem, preferences: Preferences, seed: int, progress: Callable[[float], None]
) -> tuple[Settings, float]:
    """The settings that best order preferences held out of the fit, and their AUC there (eq. 8)."""
    order = np.random.default_rng(seed).permutation(len(preferences))
    held_out, kept = np.split(order, [int(np.ceil(HELD_OUT * len(order)))])
    found = {}
    for done, settings in enumerate(Settings(*point) for point in GRID):
        progress(done / len(GRID))
        fit = fit_factorization(problem, preferences[kept], settings, np.random.default_rng(seed))
        margins = problem.margins(fit.graders, fit.answers, preferences[held_out])
        found[settings] = float(np.mean(1 + np.sign(margins)) / 2)
    best = max(found, key=lambda settings: (found[settings], -settings.dimensions, settings.speed))
    return best, found[best]
