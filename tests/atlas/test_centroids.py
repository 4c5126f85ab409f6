import numpy as np
import pytest

from analysis import InputError, Settings, analyze
from analysis.atlas.faces import Faces
from analysis.atlas.groups_only import shared_components, without_small_clusters
from analysis.atlas.plausibility import implausible_centroids
from analysis.summary import summarise
from tests.atlas.cohorts import NAMES, cohort_of
from tests.study.synthetic import faces, posed

LS, LI, RIGHT, LEFT = map(NAMES.index, ("ls", "li", "chR", "chL"))


def atlas_of(points, k):
    return analyze(cohort_of(posed(points)), Settings(k=k))


def with_outlier(count):
    points = faces(count, NAMES)
    points[0, LS, 2] += 40
    return points


@pytest.mark.parametrize("k", [2, 6, 18])
def test_centroids_of_ordinary_faces_are_plausible(k):
    assert implausible_centroids(atlas_of(faces(80, NAMES), k)) == {}


@pytest.mark.parametrize(("pair", "words"), [([LS, LI], "lies below"), ([RIGHT, LEFT], "crossed over")])
def test_a_centroid_turned_inside_out_is_flagged(pair, words):
    points = faces(40, NAMES)
    points[:8, pair] = points[:8, pair[::-1]]
    atlas = atlas_of(points, 2)
    assert list(implausible_centroids(atlas)) == [1]
    assert words in implausible_centroids(atlas)[1]
    assert "cluster 2 is no plausible face" in summarise(atlas, Faces(atlas.cohort, False)).warnings[0]


def test_a_centroid_between_unlike_faces_is_flagged():
    points = faces(90, NAMES)
    points[:20, [RIGHT, LEFT], 0] *= 4
    points[:10, LS, 2] += 70
    points[10:20, LI, 2] += 70
    assert "averages unlike faces" in implausible_centroids(atlas_of(points, 2)).get(1, "")


def test_a_centroid_of_one_far_face_is_flagged():
    assert implausible_centroids(atlas_of(with_outlier(40), 2)) == {
        1: "it rests on one face that lies far from all the others"
    }


@pytest.mark.parametrize(("count", "k"), [(40, 3), (40, 18), (6, 3)])
def test_no_shared_mean_is_of_fewer_than_five_nor_follows_from_the_others(count, k):
    atlas = atlas_of(with_outlier(count), k)
    shared = without_small_clusters(atlas)
    assert atlas.clusters.sizes.min() < 5 <= shared.clusters.sizes.min()
    assert shared.clusters.sizes.sum() == count
    np.testing.assert_allclose(shared.clusters.sizes @ shared.clusters.centroids, 0, atol=1e-9)
    assert sorted(shared.borderline(0)) == sorted(shared.members(0))


def test_four_people_share_nothing():
    with pytest.raises(InputError, match="fewer than 5"):
        without_small_clusters(atlas_of(faces(4, NAMES), 2))


def test_a_component_that_pictures_one_face_is_not_shared():
    assert shared_components(atlas_of(with_outlier(60), 2))[:3].tolist() == [False, True, True]
