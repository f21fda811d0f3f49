import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grading.metrics import auc, concordance, first_tercile_agreement, ranks


def test_auc_is_not_symmetric():
    coarse, fine = np.array([1.0, 1, 2]), np.array([1.0, 2, 3])
    assert auc(fine, truth=coarse) == 1
    assert auc(coarse, truth=fine) == pytest.approx((0.5 + 1 + 1) / 3)
    assert auc(-fine, truth=fine) == 0
    assert auc(fine, truth=np.ones(3)) is None


@given(st.integers(0, 300), st.integers(1, 50))
def test_concordance_counts_as_listing_every_pair_does(size, levels):
    predicted, truth = np.random.default_rng(size).integers(levels, size=(2, size)) / 10
    ordered, gap = truth[:, None] > truth, predicted[:, None] - predicted
    assert concordance(predicted, truth) == ((1 + np.sign(gap[ordered])).sum() / 2, ordered.sum())


def test_first_tercile_by_hand():
    truth = np.arange(6.0)
    assert first_tercile_agreement(truth, truth) == 1
    assert first_tercile_agreement(np.array([0.0, 1, 2, 9, 3, 8]), truth) == 0.5
    assert first_tercile_agreement(np.ones(6), truth) == pytest.approx(1 / 3)
    assert first_tercile_agreement(truth[:2], truth[:2]) is None


def test_ties_share_the_best_of_their_ranks():
    assert ranks(np.array([5, 9, np.nan, 9, 1])) == pytest.approx([3, 1, np.nan, 1, 4], nan_ok=True)
