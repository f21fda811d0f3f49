"""Everything that is learnt about one question without staff scores, each part computed at most once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grading.dataset import Dataset, Floats, Mask
from grading.factorization import (
    Factorization,
    Problem,
    Settings,
    fit_factorization,
    search_grid,
)
from grading.grader_kinds import ALL_KINDS, CAREFUL_KINDS
from grading.model import ModelFit, evidence_by_answer, fit_model, refit_model
from grading.options import Options
from grading.preferences import Preferences, preference_judgements
from grading.quality_priors import BellPrior, ShapedPrior
from grading.representation import Features, Representation
from grading.text_prior import predict_from_text, text_features
from grading.words import Words, read_words, term_document_rows

MIN_PREFERENCES_TO_SEARCH = 20


@dataclass(frozen=True)
class Fits:
    data: Dataset
    options: Options
    #: Told how far the grid search is, from 0 to 1.
    search_progress: Callable[[float], None] = lambda done: None
    answer_features: tuple[Features, ...] = ()
    grader_features: tuple[Features, ...] = ()

    def _random(self) -> np.random.Generator:
        # A fresh stream for each part, so that none depends on which others were computed before it.
        return np.random.default_rng(self.options.seed)

    @cached_property
    def words(self) -> Words | None:
        return read_words(self.data.texts) if self.options.use_text and any(self.data.texts) else None

    @cached_property
    def has_text(self) -> Mask:
        return np.zeros(self.data.n_answers, dtype=bool) if self.words is None else self.words.known

    @cached_property
    def estimable(self) -> Mask:
        """The answers that nobody reviewed, but whose text the reviewed ones have something to say about."""
        if self.words is None or not self.words.distinct[self.data.received > 0].any():
            return np.zeros(self.data.n_answers, dtype=bool)
        return (self.data.received == 0) & (self.words.distinct > 0)

    @cached_property
    def preferences(self) -> Preferences:
        return preference_judgements(self.data, self._random())

    @cached_property
    def compared(self) -> Mask:
        """The answers that are in at least one preference."""
        reviews = np.r_[self.preferences.better, self.preferences.worse]
        return np.bincount(self.data.answer[reviews], minlength=self.data.n_answers) > 0

    @cached_property
    def search(self) -> tuple[Settings, float | None]:
        """The factorization's settings, and their held-out AUC if they were searched for."""
        if not self.options.grid_search or len(self.preferences) < MIN_PREFERENCES_TO_SEARCH:
            return Settings(), None
        return search_grid(
            self._problem(self.reported_words), self.preferences, self.options.seed, self.search_progress
        )

    @cached_property
    def without_words(self) -> Factorization:
        return fit_factorization(self._problem(None), self.preferences, self.search[0], self._random())

    @cached_property
    def with_words(self) -> Factorization:
        if self.words is None:
            return self.without_words
        return fit_factorization(self._problem(self.words), self.preferences, self.search[0], self._random())

    @property
    def reported(self) -> Factorization:
        """The factorization whose ranking and cosines a result carries."""
        return self.with_words if self.reported_words else self.without_words

    @property
    def reported_words(self) -> Words | None:
        return None if self.options.method == "factorization-no-words" else self.words

    def _problem(self, words: Words | None) -> Problem:
        terms = [Features(term_document_rows(words), words.known)] if words else []
        answers = Representation(self.data.n_answers, *terms, *self.answer_features)
        return Problem(self.data, Representation(self.data.n_graders, *self.grader_features), answers)

    @cached_property
    def trusting_model(self) -> ModelFit:
        """Every grader is taken to be careful."""
        return fit_model(self.data, CAREFUL_KINDS, ShapedPrior(self.data))

    @cached_property
    def wary_model(self) -> ModelFit:
        """Any grader may be careless."""
        return fit_model(self.data, ALL_KINDS, BellPrior(np.zeros(self.data.n_answers)))

    @cached_property
    def text_expectation(self) -> Floats:
        """How far above the class's level each answer's text suggests that it is."""
        features = text_features(self.words, self._random()) if self.words else None
        if features is None:
            return np.zeros(self.data.n_answers)
        model = self.wary_model
        precision, pull = evidence_by_answer(self.data, model.messages)
        # About half of what varies between answers is beyond any model of their words.
        weight = precision / (1 + precision * model.traits.quality_variance / 2)
        return predict_from_text(features, pull / np.maximum(precision, 1e-9), weight)

    @cached_property
    def text_model(self) -> ModelFit:
        """The wary model, told what the texts suggest."""
        if not self.text_expectation.any():
            return self.wary_model
        return refit_model(self.data, self.wary_model, BellPrior(self.text_expectation))
