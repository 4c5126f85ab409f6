import re

import numpy as np
import pytest

from analysis import Settings, analyze
from analysis.atlas.faces import Faces
from analysis.cohort import Cohort
from analysis.summary import say, summarise
from tests.study.synthetic import NAMES, faces, people


def two_widths(dims=3):
    """Sixteen faces, of which the last six have each mouth corner 6 mm further out."""
    points = faces(1) + np.random.default_rng(0).normal(0, 0.2, (16, len(NAMES), 3))
    points[10:, NAMES.index("chL"), 0] += 6
    points[10:, NAMES.index("chR"), 0] -= 6
    return Cohort("test", tuple(people(16)), NAMES, points[..., :dims], in_mm=True)


@pytest.mark.parametrize("dims", [2, 3])
def test_clusters_are_named_for_what_was_planted(dims):
    cohort = two_widths(dims)
    narrow, wide = summarise(analyze(cohort, Settings(k=2)), Faces(cohort, keep_size=True)).clusters
    assert (narrow.name, narrow.size, wide.name, wide.size) == ("Narrower mouth", 10, "Wider mouth", 6)
    assert re.match(r"wider mouth \(\+[78] mm\)", wide.sentence)
    assert wide.make_up == "6 people."


def test_a_face_is_described_against_another_and_only_within_the_region():
    cohort = two_widths()
    laid = Faces(cohort, keep_size=True)
    wide, narrow = laid.landmarks[10:].mean(axis=0), laid.landmarks[:10].mean(axis=0)
    assert say(analyze(cohort), laid, wide, narrow).startswith("wider mouth (+12 mm)")
    assert "mouth" not in say(analyze(cohort, Settings(region="eyes")), laid, wide, narrow)


def test_the_depth_lent_to_flat_landmarks_is_never_described():
    cohort = two_widths(dims=2)
    atlas, laid = analyze(cohort, Settings(region="all")), Faces(cohort, keep_size=True)
    shown = laid.mean.landmarks.copy()
    shown[NAMES.index("prn"), 2] += 15
    assert say(atlas, laid, shown) == "close to average"


def test_a_centroid_with_its_lips_exchanged_is_warned_of():
    cohort = two_widths()
    lips = [NAMES.index("ls"), NAMES.index("li")]
    cohort.points[10:, lips] = cohort.points[10:, lips[::-1]]
    summary = summarise(analyze(cohort, Settings(k=2)), Faces(cohort, keep_size=False))
    assert [bool(cluster.implausible) for cluster in summary.clusters] == [False, True]
    assert "cluster 2 is no plausible face" in summary.warnings[0]
