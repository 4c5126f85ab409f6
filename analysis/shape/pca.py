"""Principal component analysis."""

from dataclasses import dataclass

import numpy as np

from analysis.arrays import Floats

# Alignment removes up to seven directions; what is left of them is rounding error, well below this share.
NEGLIGIBLE = 1e-12


@dataclass(frozen=True, eq=False)
class PCA:
    """Every component that has any variance, largest first."""

    centre: Floats
    components: Floats
    """(components, variables), orthonormal."""
    variance: Floats
    scores: Floats
    """(subjects, components)"""

    @property
    def sd(self) -> Floats:
        return np.sqrt(self.variance)

    @property
    def percent_variance(self) -> Floats:
        return 100 * self.variance / float(self.variance.sum())

    def transform(self, rows: Floats) -> Floats:
        return (rows - self.centre) @ self.components.T

    def inverse_transform(self, scores: Floats) -> Floats:
        """Rows from their scores on the first few components."""
        return self.centre + scores @ self.components[: scores.shape[-1]]


def fit_pca(rows: Floats) -> PCA:
    """The components of (subjects, variables) rows.

    Each component points toward the longer tail of its scores. That rule depends on
    neither the order of the rows nor the pose of the shapes.
    """
    centre = rows.mean(axis=0)
    centred = rows - centre
    wide = rows.shape[1] > len(rows)
    squares, vectors = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    kept = np.flatnonzero(squares > NEGLIGIBLE * squares[-1])[::-1]
    squares, vectors = squares[kept], vectors[:, kept]
    if wide:
        scores, components = vectors * np.sqrt(squares), (vectors / np.sqrt(squares)).T @ centred
    else:
        scores, components = centred @ vectors, vectors.T
    signs = np.where(np.einsum("nc,nc->c", scores * scores, scores) < 0, -1.0, 1.0)
    scores *= signs
    return PCA(centre, components * signs[:, None], squares / (len(rows) - 1), scores)
