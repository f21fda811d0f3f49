"""What each answer's text predicts about its quality, learnt from the other answers in the class."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import linalg

from grading.dataset import Floats, Mask
from grading.words import Words, word_ngrams

MIN_ANSWERS = 10
RANK = 128
# Candidates for the variance that wording, and that the amount of content, explain, relative to the noise.
WORDING_SHARES = (0.001, 0.03, 0.1, 0.3, 1.0, 3.0)
AMOUNT_SHARES = (0.0001, 0.01, 0.1, 0.5)
AMOUNT_COLUMNS = 2


@dataclass(frozen=True)
class TextFeatures:
    #: One row an answer, zero where the text is unknown. The last AMOUNT_COLUMNS measure amount of content.
    rows: Floats
    known: Mask


def text_features(words: Words, random: np.random.Generator) -> TextFeatures | None:
    """Project TF-IDF character n-grams on their main directions, without ever forming their matrix.

    That matrix is the product of answers by words and words by n-grams, and ten times the size of both.
    """
    known = words.known
    if known.sum() < MIN_ANSWERS or not words.vocabulary:
        return None
    occurrences, ngrams = words.occurrences[known], word_ngrams(words)
    lengths = np.sqrt(occurrences @ ngrams.power(2).sum(axis=1))[:, None]
    scale = 1 / np.maximum(lengths, 1)

    def likeness(columns: Floats) -> Floats:
        """The answers' n-gram inner products, times `columns`."""
        return scale * (occurrences @ (ngrams @ (ngrams.T @ (occurrences.T @ (scale * columns)))))

    def centred_likeness(columns: Floats) -> Floats:
        return _centred(np.hstack([likeness(_centred(part)) for part in np.array_split(columns, 4, axis=1)]))

    answers = len(scale)
    probes = random.standard_normal((answers, min(RANK, answers)), dtype=np.float32)
    basis = linalg.qr(centred_likeness(probes), mode="economic")[0]
    image = centred_likeness(basis)
    values, vectors = linalg.eigh((basis.T @ image).astype(float))
    kept = values > 1e-4 * max(values[-1], 1)
    wording = image @ (vectors[:, kept] / np.sqrt(values[kept]))

    typicality = likeness(np.full((answers, 1), 1 / answers, dtype=np.float32))[:, 0]
    amount = _centred(np.column_stack([np.log1p(words.distinct[known]), typicality]))
    rows = np.zeros((len(known), wording.shape[1] + AMOUNT_COLUMNS))
    rows[known] = np.hstack([wording, np.clip(amount / (amount.std(axis=0) + 1e-3), -3, 3)])
    return TextFeatures(rows, known)


def predict_from_text(features: TextFeatures, quality: Floats, weight: Floats) -> Floats:
    """Bayesian ridge regression of `quality` on the text, each answer left out of its own prediction.

    `weight` is the inverse variance of `quality`, and 0 for an answer without reviews. The marginal
    likelihood sets the penalties, so text that tells nothing in this class predicts nothing.
    """
    weight = weight * features.known
    answers = np.count_nonzero(weight)
    if answers < MIN_ANSWERS:
        return np.zeros(len(quality))
    weight = weight * answers / weight.sum()
    target = quality - weight @ quality / answers
    rows = features.rows
    weighted = rows * weight[:, None]
    gram, moment, total = weighted.T @ rows, weighted.T @ target, weight @ target**2 + 1e-9

    def factor(wording: float, amount: float) -> tuple[Floats, Floats]:
        variances = np.repeat([wording, amount], [len(gram) - AMOUNT_COLUMNS, AMOUNT_COLUMNS])
        return linalg.cholesky(gram + np.diag(1 / variances), lower=True), variances

    def evidence(wording: float, amount: float) -> float:
        root, variances = factor(wording, amount)
        explained = np.sum(linalg.solve_triangular(root, moment, lower=True) ** 2)
        return -(answers * np.log(total - explained) + np.log(variances * root.diagonal() ** 2).sum()) / 2

    candidates = np.array(list(product(WORDING_SHARES, AMOUNT_SHARES)))
    support = np.array([evidence(*candidate) for candidate in candidates])
    root, _ = factor(*np.exp(np.average(np.log(candidates), axis=0, weights=np.exp(support - support.max()))))

    whitened = linalg.solve_triangular(root, rows.T, lower=True)
    fitted = linalg.solve_triangular(root, moment, lower=True) @ whitened
    leverage = weight * np.einsum("ij,ij->j", whitened, whitened)
    return (fitted - leverage * target) / (1 - leverage)


def _centred(columns: Floats) -> Floats:
    return columns - columns.mean(axis=0)
