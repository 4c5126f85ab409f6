"""Small generated cohorts."""

import numpy as np

from analysis.cohort import Cohort
from analysis.template import load_template
from analysis.template.faces import face_surfaces
from analysis.template.schemes import builtin_schemes
from tests.study.synthetic import people, posed, weights

NAMES = builtin_schemes()["imm73"].landmarks


def cohort_of(points, names=NAMES, **metadata):
    columns = {name: np.array(v, object if isinstance(v[0], str) else float) for name, v in metadata.items()}
    return Cohort("clinic", tuple(people(len(points))), tuple(names), points, True, columns)


def scanned(surfaces, filled=None, seed=0):
    """Each surface in a pose of its own."""
    moved = posed(surfaces, seed).astype(np.float32)
    points = load_template().locate(NAMES, moved)
    return Cohort("scans", tuple(people(len(moved))), NAMES, points, True, surfaces=moved, filled=filled)


def surfaces_of(count, seed=0):
    return face_surfaces(weights(count, seed))


def around(name, radius):
    """The template's vertices within that many mm of a landmark."""
    template = load_template()
    return np.linalg.norm(template.vertices - template.locate([name]), axis=1) < radius
