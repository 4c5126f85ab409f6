"""Procrustes and PCA together, beside ktch's Procrustes alone on the same shapes, in seconds of CPU."""

import sys
import time
from collections.abc import Callable

import numpy as np
from scipy.spatial.transform import Rotation
from threadpoolctl import threadpool_limits

from analysis.arrays import Shapes
from analysis.shape.pca import fit_pca
from analysis.shape.procrustes import generalized_procrustes
from analysis.template.faces import face_landmarks, typical_weights
from analysis.template.schemes import builtin_schemes

CASES = ((622, "imm73"), (4745, "farkas21"))
TARGET = 50
LANDMARK_ERROR_MM = 0.5


def posed_faces(count: int, scheme: str) -> Shapes:
    rng = np.random.default_rng(0)
    weights = typical_weights(rng.uniform(3, 40, count), rng.choice(["female", "male"], count), rng)
    faces = face_landmarks(weights, [name for name in builtin_schemes()[scheme].landmarks if name])
    faces += rng.normal(0, LANDMARK_ERROR_MM, faces.shape)
    return faces @ Rotation.random(count, rng=rng).as_matrix() + rng.normal(0, 50, (count, 1, 3))


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        seconds.append(time.process_time() - start)
    return float(np.median(seconds))


def compare(shapes: Shapes) -> float:
    from ktch.landmark import GeneralizedProcrustesAnalysis

    flat = shapes.reshape(len(shapes), -1)
    ours = median_seconds(lambda: fit_pca(generalized_procrustes(shapes).tangent), 15)
    peer = median_seconds(lambda: GeneralizedProcrustesAnalysis(n_dim=3).fit_transform(flat), 3)
    print(
        f"{len(shapes):,} × {shapes.shape[1]}: Faceatlas {1000 * ours:.1f} ms, "
        f"ktch {1000 * peer:.0f} ms, {peer / ours:.0f} times faster"
    )
    return peer / ours


def main() -> bool:
    """Print the figures, and return whether they meet the target."""
    with threadpool_limits(1):
        met = min(compare(posed_faces(*case)) for case in CASES) >= TARGET
    print(f"At least {TARGET} times faster: {'yes' if met else 'NO'}")
    return met


if __name__ == "__main__":
    sys.exit(not main())
