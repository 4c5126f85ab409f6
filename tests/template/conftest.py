import csv

import numpy as np
import pytest

from analysis.template import load_template
from analysis.template.schemes import builtin_schemes

# The file's "left" is the viewer's, so each pair starts with the subject's right.
WHITE_NAMES = ("g", "n", "prn", "sn", "ls", "li", "pg")
WHITE_NAMES += tuple(stem + side for stem in ("en", "ex", "ac", "sbal", "cph", "ch") for side in "RL")


def read_long(path, axes, count):
    with path.open(encoding="utf-8") as file:
        rows = [[float(row[axis]) for axis in axes] for row in csv.DictReader(file)]
    return np.reshape(rows, (-1, count, len(axes)))


@pytest.fixture(scope="session")
def template():
    return load_template()


@pytest.fixture(scope="session")
def real_faces(shared_data):
    """Names and (people, points, dims) landmarks of real faces, by scheme."""
    schemes = builtin_schemes()
    london = read_long(shared_data / "cohort2d_london/landmarks_long.csv", "xy", 189) * (1, -1)
    faces = {
        "imm73": np.loadtxt(shared_data / "landmark_formats/dtu73/testmeshA_landmarks.txt")[None],
        "ibug68": read_long(shared_data / "scan_menpo_james/james_ibug68.csv", "xyz", 68),
        "webmorph189": london,
    }
    named = {
        key: (
            tuple(n or label for label, n in zip(schemes[key].labels, schemes[key].landmarks, strict=True)),
            points,
        )
        for key, points in faces.items()
    }
    white = read_long(shared_data / "cohort3d_white2019/manual_mean_long.csv", "xyz", 19)
    lips = [WHITE_NAMES.index(name) for name in ("ls", "li", "cphR", "cphL", "chR", "chL")]
    return named | {
        "white": (WHITE_NAMES, white),
        "six": (tuple(WHITE_NAMES[i] for i in lips), white[:, lips]),
    }


@pytest.fixture(scope="session")
def turned_triangles(template):
    """Counts the skin's triangles that face more than a right angle away from the template's."""
    triangles = template.triangles[template.skin[template.triangles].all(axis=1)]

    def normals(vertices):
        first, second, third = vertices[triangles.T]
        return np.cross(second - first, third - first)

    rest = normals(template.vertices)
    return lambda vertices: int(np.sum(np.sum(normals(vertices) * rest, axis=1) < 0))


@pytest.fixture(scope="session")
def lip_gaps(template):
    """The height of the upper lip's edge over the lower's, along the mouth."""
    upper, lower = template.contacts[template.paint["lips"][template.contacts[:, 0]] > 0.5].T
    return lambda vertices: vertices[..., upper, 1] - vertices[..., lower, 1]
