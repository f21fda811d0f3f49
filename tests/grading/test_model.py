import numpy as np
import pytest
from scipy.stats import multivariate_normal

from grading import simulate
from grading.dataset import build_dataset
from grading.grader_kinds import ALL_KINDS, CAREFUL_KINDS, NOISY, ORDINARY, ClassTraits, judge_graders
from grading.model import fit_model
from grading.quality_priors import BellPrior
from grading.text_prior import TextFeatures, predict_from_text

SCORES, MEANS, VARIANCES = np.array([7.0, 4, 9]), np.array([0.5, -1, 1]), np.array([0.4, 0.9, 0.6])
SHARES = {ORDINARY: 0.7, NOISY: 0.3}
TRAITS = ClassTraits(6, 5, quality_variance=2, leniency_variance=1.5, noise_variance=1.2, shares=SHARES)


def likelihoods(means):
    """Of one grader's scores for each kind, with the covariance written out."""
    return np.array(
        [
            share * multivariate_normal(6 + means, np.diag(VARIANCES + 1.2 * kind.noise**2) + 1.5).pdf(SCORES)
            for kind, share in SHARES.items()
        ]
    )


def test_kinds_follow_bayes_rule():
    kinds = judge_graders(np.array([3]), SCORES, MEANS, VARIANCES, TRAITS).kinds[:, 0]
    assert kinds == pytest.approx(likelihoods(MEANS) / likelihoods(MEANS).sum())


def test_messages_match_numerical_derivatives_of_the_evidence():
    precision, pull = judge_graders(np.array([3]), SCORES, MEANS, VARIANCES, TRAITS).messages
    step = 1e-4
    below, at, above = (
        np.log([likelihoods(MEANS + sign * step * unit).sum() for unit in np.eye(3)]) for sign in (-1, 0, 1)
    )
    slope, curvature = (above - below) / (2 * step), (above - 2 * at + below) / step**2
    variance = 1 / (1 / VARIANCES + precision)
    assert variance == pytest.approx(VARIANCES + VARIANCES**2 * curvature, abs=1e-5)
    assert variance * (MEANS / VARIANCES + pull) == pytest.approx(MEANS + VARIANCES * slope, abs=1e-5)


def test_with_one_kind_qualities_are_those_of_the_exact_linear_model():
    data = build_dataset(simulate(40).reviews, {}, {})
    fit = fit_model(data, (ORDINARY._replace(share=1),), BellPrior(np.zeros(40)))
    traits = fit.traits
    design = np.hstack([np.eye(40)[data.answer], np.eye(40)[data.grader]])
    ridge = traits.noise_variance / np.repeat([traits.quality_variance, traits.leniency_variance], 40)
    exact = np.linalg.solve(design.T @ design + np.diag(ridge), design.T @ (data.score - traits.level))
    assert fit.quality == pytest.approx(traits.level + exact[:40], abs=0.02)


def test_variances_are_learnt_from_the_class():
    made = simulate(1500)
    fit = fit_model(build_dataset(made.reviews, {}, {}), CAREFUL_KINDS, BellPrior(np.zeros(1500)))
    assert fit.converged
    assert fit.traits.quality_variance == pytest.approx(np.var(list(made.quality.values())), rel=0.15)
    assert fit.traits.leniency_variance == pytest.approx(1, rel=0.2)


@pytest.mark.parametrize("careless", [0, 0.3])
def test_the_share_of_careless_graders_is_learnt_from_the_class(careless):
    data = build_dataset(simulate(1000, careless=careless).reviews, {}, {})
    shares = fit_model(data, ALL_KINDS, BellPrior(np.zeros(1000))).traits.shares
    assert sum(shares[kind] for kind in CAREFUL_KINDS) == pytest.approx(1 - careless, abs=0.06)


def test_text_is_trusted_only_as_far_as_it_predicts():
    random = np.random.default_rng(0)
    rows, noise = random.normal(size=(200, 12)), random.normal(size=200)
    features = TextFeatures(rows - rows.mean(axis=0), np.ones(200, bool))
    assert predict_from_text(features, noise, np.ones(200)).std() < 0.15
    assert np.corrcoef(predict_from_text(features, rows[:, 0] + noise, np.ones(200)), rows[:, 0])[0, 1] > 0.9
