import numpy as np
import pytest

from analysis.clinical.assessment import measure
from analysis.demo.cohort import demo_cohort
from analysis.template import load_template


@pytest.fixture(scope="session")
def assessed():
    return measure(demo_cohort())


@pytest.fixture(scope="session")
def faults():
    """For a surface against another: its turned-over triangles, and how far lips or lids overlap in mm."""
    template = load_template()
    triangles = template.triangles[template.skin[template.triangles].all(axis=1)]

    def normals(surface):
        corners = surface[triangles]
        return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])

    def find(surface, plain):
        upper, lower = surface[template.contacts.T, 1]
        return int(((normals(surface) * normals(plain)).sum(axis=1) <= 0).sum()), (lower - upper).max()

    return find
