"""Whether clusters are real. k-means slices any cloud, so its result alone says nothing.

Separation is the gap statistic (Tibshirani, Walther and Hastie) against a single Gaussian
with the data's own variances, the null of SigClust (Liu, Hayes, Nobel and Marron).
Stability is each cluster's mean Jaccard overlap with its match after resampling (Hennig).
"""

from dataclasses import dataclass

import numpy as np

from analysis.arrays import Floats, Indices
from analysis.shape.kmeans import MAX_K, centroid_distances, kmeans, nearest_centroid, spread_sample

# The test runs on this many subjects and components at most: more add time and almost no power.
SAMPLE = 1000
COMPONENTS = 20
NULL_DRAWS = 12
RESAMPLES = 15
STARTS = 2
# In SDs of the null's gap. High, because several k are tried and that SD comes from few draws.
SEPARATED = 4.0
# Hennig's threshold for a cluster that is valid and stable.
STABLE = 0.75
# A smaller cluster is a few odd faces, not a group.
MIN_MEMBERS = 4
# Larger k are not tried after this many in a row have failed to widen the gap.
PATIENCE = 4
# Neighbouring clusters must thin out between them to this share of the sparser one's density.
# An even or skewed spread, such as growth, beats the Gaussian null too, but has no such valley.
VALLEY = 0.6


@dataclass(frozen=True, eq=False)
class Evidence:
    """For one k."""

    k: int
    gap: float
    """Log of the null's within-cluster scatter over the data's."""
    separation: float
    """The gap in SDs of the null."""
    stability: float
    """The least stable cluster's mean Jaccard overlap, 0 to 1."""
    valley: float
    """Density between the closest two clusters over the density inside them."""
    smallest: int

    @property
    def real(self) -> bool:
        distinct = self.separation >= SEPARATED and self.valley <= VALLEY
        return distinct and self.stability >= STABLE and self.smallest >= MIN_MEMBERS


@dataclass(frozen=True, eq=False)
class Suggestion:
    k: int
    """1 for one continuous population."""


def weigh_evidence(scores: Floats, k: int) -> Evidence:
    """How separated and how stable k clusters of these (subjects, components) scores are."""
    sample = _sample(scores)
    return _evidence(sample, k, *_gap(sample, k))


def suggest_k(scores: Floats) -> Suggestion:
    """The k with the widest gap among those whose clusters are real."""
    sample = _sample(scores)
    gaps: dict[int, tuple[float, float]] = {}
    for k in range(2, min(MAX_K, len(np.unique(sample, axis=0)) // MIN_MEMBERS) + 1):
        gaps[k] = _gap(sample, k)
        if k - max(gaps, key=lambda tried: gaps[tried][0]) >= PATIENCE:
            break
    for k in sorted(gaps, key=lambda tried: -gaps[tried][0]):
        if gaps[k][1] >= SEPARATED and _evidence(sample, k, *gaps[k]).real:
            return Suggestion(k)
    return Suggestion(1)


def verdict(evidence: Evidence, suggested: int, subjects: int) -> str:
    """The finding in a plain sentence or two."""
    k = evidence.k
    if subjects < 2 * MIN_MEMBERS:
        return f"With only {subjects} faces, there is no telling whether these {k} clusters are real."
    if evidence.real:
        found = f"These {k} clusters look real: they lie apart, and they come back when faces are resampled."
        return found if suggested in (1, k) else f"{found} The clearest split is into {suggested}."
    if suggested > 1:
        return f"These {k} clusters are not all real, but the faces do fall into groups: try k = {suggested}."
    return (
        f"These faces look like one continuous population: the {k} clusters are slices of it, "
        "useful for teaching, and not natural groups."
    )


def _sample(scores: Floats) -> Floats:
    return spread_sample(scores[:, :COMPONENTS], SAMPLE)


def _gap(sample: Floats, k: int) -> tuple[float, float]:
    rng = np.random.default_rng(0)
    nulls = rng.standard_normal((NULL_DRAWS, *sample.shape)) * sample.std(axis=0, ddof=1)
    null = np.array([_log_scatter(draw, k) for draw in nulls])
    gap = float(null.mean() - _log_scatter(sample, k))
    return gap, gap / max(float(null.std(ddof=1)), 1e-12)


def _log_scatter(sample: Floats, k: int) -> float:
    """Log of the share of the variance that stays inside the clusters."""
    clusters = kmeans(sample, k, STARTS)
    within = ((sample - clusters.centroids[clusters.labels]) ** 2).mean(axis=0).sum()
    return float(np.log(max(within / sample.var(axis=0).sum(), 1e-12)))


def _evidence(sample: Floats, k: int, gap: float, separation: float) -> Evidence:
    clusters = kmeans(sample, k)
    valley = _valley(sample, clusters.labels, clusters.centroids)
    return Evidence(
        k, gap, separation, _stability(sample, clusters.labels, k), valley, int(clusters.sizes.min())
    )


def _stability(sample: Floats, labels: Indices, k: int) -> float:
    rng = np.random.default_rng(0)
    overlaps = []
    for _ in range(RESAMPLES):
        drawn = sample[rng.integers(len(sample), size=len(sample))]
        centroids = kmeans(drawn, min(k, len(np.unique(drawn, axis=0))), 2 * STARTS).centroids
        both = np.bincount(labels * k + nearest_centroid(sample, centroids), minlength=k * k).reshape(k, k)
        either = both.sum(axis=1)[:, None] + both.sum(axis=0) - both
        overlaps.append((both / np.maximum(either, 1)).max(axis=1))
    return float(np.mean(overlaps, axis=0).min())


def _valley(sample: Floats, labels: Indices, centroids: Floats) -> float:
    """Along the line from each centroid to its nearest neighbour: the thinnest stretch over the thinner end."""
    apart = centroid_distances(centroids, centroids) + np.diag(np.full(len(centroids), np.inf))
    stops = np.linspace(0, 1, 9)
    worst = 0.0
    for one, other in enumerate(apart.argmin(axis=1)):
        line = centroids[other] - centroids[one]
        along = (sample[(labels == one) | (labels == other)] - centroids[one]) @ line / (line @ line)
        density = np.exp(-0.5 * ((along[:, None] - stops) / stops[1]) ** 2).sum(axis=0)
        worst = max(worst, float(density.min() / max(min(density[0], density[-1]), 1e-12)))
    return worst
