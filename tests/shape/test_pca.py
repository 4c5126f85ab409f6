import numpy as np
import pytest
from scipy.stats import skew, special_ortho_group

from analysis.shape import pca as module
from analysis.shape.pca import fit_pca


def rows_of(count, variables, seed=0):
    rng = np.random.default_rng(seed)
    return 7 + rng.gamma(2, size=(count, variables)) * 0.8 ** np.arange(variables)


@pytest.mark.parametrize(("count", "variables"), [(60, 8), (8, 60), (9, 9), (3, 2)])
def test_agrees_with_a_singular_value_decomposition(count, variables):
    rows = rows_of(count, variables)
    pca, rank = fit_pca(rows), min(count - 1, variables)
    _, roots, axes = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    np.testing.assert_allclose(pca.variance, roots[:rank] ** 2 / (count - 1))
    np.testing.assert_allclose(np.abs(pca.components @ axes[:rank].T), np.eye(rank), atol=1e-8)
    np.testing.assert_allclose(pca.inverse_transform(pca.transform(rows)), rows)
    np.testing.assert_allclose(pca.transform(rows), pca.scores, atol=1e-10)
    assert pca.percent_variance.sum() == pytest.approx(100)


def test_signs_follow_the_longer_tail_in_any_order_and_frame():
    rows, order = rows_of(50, 6), np.random.default_rng(1).permutation(50)
    scores = fit_pca(rows).scores
    assert (skew(scores) > 0).all()
    turned = rows[order] @ special_ortho_group.rvs(6, random_state=2)
    np.testing.assert_allclose(fit_pca(turned).scores, scores[order], atol=1e-9)


@pytest.mark.parametrize("exact_up_to", [1000, 10])
def test_the_first_few_components_are_shares_of_the_whole(monkeypatch, exact_up_to):
    monkeypatch.setattr(module, "EXACT", exact_up_to)
    rows, order = rows_of(90, 120), np.random.default_rng(1).permutation(90)
    whole, few = fit_pca(rows), fit_pca(rows, 15)
    np.testing.assert_allclose(few.percent_variance, whole.percent_variance[:15], rtol=1e-5)
    np.testing.assert_allclose(few.scores, whole.scores[:, :15], atol=1e-4)
    np.testing.assert_allclose(fit_pca(rows[order], 15).scores, few.scores[order], atol=1e-9)
    assert len(fit_pca(rows[:, :3] @ rows[:3], 15).variance) == 3
