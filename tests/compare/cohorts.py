"""Generated cohorts with a known difference between their groups."""

import numpy as np

from analysis.cohort import Cohort
from analysis.template import load_template
from analysis.template.faces import face_surfaces, mode_names
from tests.study.synthetic import NAMES, faces, people, weights


def labelled(points, labels, **more):
    column = np.resize(np.array(labels, object), len(points))
    return Cohort("made", tuple(people(len(points))), NAMES, points, True, {"group": column}, **more)


def longer_philtrum(count, by=4.0, labels=("control", "long")):
    """The last of `labels` has its sn raised. Sexes alternate, so labels come in pairs."""
    cohort = labelled(faces(count), np.repeat(labels, 2))
    cohort.points[cohort.metadata["group"] == labels[-1], NAMES.index("sn"), 1] += by
    return cohort


def deeper_philtrum(count):
    """Surfaces of two groups that differ only in the depth of the philtrum."""
    drawn = weights(count)
    drawn[:, mode_names().index("philtrum-depth")] += np.resize([-0.5, -0.5, 0.5, 0.5], count)
    surfaces = face_surfaces(drawn)
    points = load_template().locate(NAMES, surfaces)
    return labelled(points, ["control", "control", "deep", "deep"], surfaces=surfaces, synthetic=True)
