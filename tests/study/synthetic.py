"""Synthetic faces and files for the study and quality tests."""

import csv

import numpy as np
from scipy.spatial.transform import Rotation

from analysis.shape.procrustes import align
from analysis.template.faces import face_landmarks, typical_weights
from analysis.template.schemes import builtin_schemes

NAMES = builtin_schemes()["farkas21"].landmarks
NUMBERS = [str(number) for number in range(1, len(NAMES) + 1)]


def weights(count, seed=0, age=25):
    sexes = np.resize(["female", "male"], count)
    return typical_weights(np.full(count, age), sexes, np.random.default_rng(seed))


def faces(count, names=NAMES, seed=0, age=25):
    """Upright faces in mm, with half a millimetre of placing error."""
    points = face_landmarks(weights(count, seed, age), names)
    return (points + np.random.default_rng(seed).normal(0, 0.5, points.shape)).round(3)


def posed(points, seed=0):
    rng = np.random.default_rng(seed)
    turns = Rotation.random(len(points), rng=rng).as_matrix()
    return points @ turns + rng.normal(0, 100, (len(points), 1, 3))


def people(count):
    return [f"P{number:03}" for number in range(1, count + 1)]


def write_rows(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def write_long(path, points, names=NAMES, ids=None, **columns):
    """A long table, without the rows of NaN points."""
    rows = [["id", *columns, "landmark", *"xyz"[: len(points[0][0])]]]
    for row, (each, face) in enumerate(zip(ids or people(len(points)), points, strict=True)):
        extra = [values[row] for values in columns.values()]
        rows += [[each, *extra, n, *p] for n, p in zip(names, face, strict=True) if not np.isnan(p[0])]
    return write_rows(path, rows)


def write_folder(folder, points, ids=None):
    """One file of plain x y z rows a face."""
    folder.mkdir()
    for each, face in zip(ids or people(len(points)), points, strict=True):
        np.savetxt(folder / f"{each}.txt", face)
    return folder


def apart(one, other):
    """The largest distance between two faces' points after a rigid fit."""
    return np.linalg.norm(align(one[None], other, scale=False).apply(one[None])[0] - other, axis=1).max()


def warned(cohort, *words):
    return any(all(word in warning for word in words) for warning in cohort.warnings)
