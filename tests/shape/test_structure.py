import numpy as np
import pytest

from analysis.shape.pca import fit_pca
from analysis.shape.structure import suggest_k, verdict, weigh_evidence

ONE_PEAK = {
    "round": lambda rng: rng.normal(size=(60, 4)),
    "elongated": lambda rng: rng.normal(size=(60, 4)) * [10, 1, 1, 0.5],
    "small": lambda rng: rng.normal(size=(14, 10)) / np.arange(1, 11),
    "high-dimensional": lambda rng: rng.normal(size=(36, 200)),
    "skewed": lambda rng: rng.lognormal(0, 0.7, size=(50, 4)),
    "heavy-tailed": lambda rng: rng.standard_t(3, size=(50, 4)),
}


def planted(sizes, apart, dims=10, seed=0):
    """Unit Gaussians with every two centres that many SDs apart."""
    centres = np.repeat(np.eye(dims)[: len(sizes)] * apart / np.sqrt(2), sizes, axis=0)
    return fit_pca(centres + np.random.default_rng(seed).normal(size=centres.shape)).scores


def said(scores, k):
    return verdict(weigh_evidence(scores, k), suggest_k(scores).k, len(scores))


@pytest.mark.parametrize("kind", ONE_PEAK)
def test_a_cloud_with_one_peak_is_one_population(kind):
    clouds = [fit_pca(ONE_PEAK[kind](np.random.default_rng(seed))).scores for seed in range(8)]
    assert [suggest_k(scores).k for scores in clouds] == [1] * 8
    assert weigh_evidence(clouds[0], 2).group_count == 1


def test_a_large_elongated_gaussian_is_stable_but_one_population():
    scores = fit_pca(np.random.default_rng(0).normal(size=(3000, 4)) * [8, 1, 1, 1]).scores
    evidence = weigh_evidence(scores, 2)
    assert evidence.stability > 0.9
    assert "one continuous population" in verdict(evidence, suggest_k(scores).k, len(scores))


@pytest.mark.parametrize(
    ("sizes", "apart", "dims"),
    [((50, 50), 5, 10), ((10, 10), 10, 10), ((120, 15), 9, 10), ((20,) * 6, 9, 10), ((30,) * 3, 10, 150)],
)
def test_planted_groups_are_found_with_their_number(sizes, apart, dims):
    for seed in range(2):
        assert suggest_k(planted(sizes, apart, dims, seed)).k == len(sizes)


def test_the_sentence_tells_real_clusters_from_slices():
    scores = planted((40, 25, 20), 9)
    evidence = weigh_evidence(scores, 3)
    assert evidence.stability > 0.95
    assert evidence.separation > 2
    assert verdict(evidence, 3, 85).startswith("These 3 clusters look real")
    sliced = verdict(weigh_evidence(scores, 4), 3, 85)
    assert "are slices of one continuous population" in sliced
    assert sliced.endswith("most clearly with k = 3.")


def test_a_few_outliers_are_not_a_group():
    assert suggest_k(planted((50, 2), 20)).k == 1


def test_tiny_cohorts_get_no_promise():
    assert "no telling" in said(planted((3, 3), 20), 2)
    assert "very distinct" in said(planted((12,), 0), 2)


def test_the_evidence_is_the_same_in_any_row_order():
    scores, order = planted((25, 25), 5), np.random.default_rng(0).permutation(50)
    one, other = weigh_evidence(scores, 3), weigh_evidence(scores[order], 3)
    assert (one.separation, one.stability) == pytest.approx((other.separation, other.stability))
