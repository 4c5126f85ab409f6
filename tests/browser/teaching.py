"""A small labelled study, for the tests of Learn, Practice and the report."""

import numpy as np

from tests.study.synthetic import NAMES, faces, write_long

WIDE = "<img src=x onerror=alert(1)> wide"
WIDER_MM = 14


def write_clinic(folder):
    """40 controls, 8 people whose mouths are wider, and 8 whose chins jut. All are aged 25."""
    points = faces(56)
    for name, side in (("chL", 1), ("chR", -1)):
        points[40:48, NAMES.index(name), 0] += side * WIDER_MM / 2
    points[48:, NAMES.index("pg"), 2] += 16
    diagnosis = ["control"] * 40 + [WIDE] * 8 + ["Jutting-chin syndrome"] * 8
    sexes = np.resize(["female", "male"], 56)
    return write_long(folder / "clinic.csv", points, age=[25] * 56, sex=sexes, diagnosis=diagnosis), points
