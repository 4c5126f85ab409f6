"""Warps, averages and eigenfaces."""

import numpy as np
import pytest
from sklearn.decomposition import PCA

from analysis.atlas.faces import Faces
from analysis.demo.cohort import demo_cohort
from analysis.photos.album import HEIGHT, WIDTH, Album
from analysis.photos.average import average_face
from analysis.photos.eigenfaces import eigenfaces
from analysis.photos.ica import independent_components
from analysis.photos.normalised import normalise
from analysis.photos.warp import Warp, caricature_nodes, feature


@pytest.fixture(scope="module")
def album():
    return Album(Faces(demo_cohort().subset(np.arange(10)), keep_size=False))


@pytest.fixture(scope="module")
def pictures(album):
    return normalise(album)


def areas(nodes, triangles):
    return np.linalg.det(nodes[triangles[:, 1:]] - nodes[triangles[:, :1]]) / 2


def test_the_mesh_covers_the_picture_once_and_is_its_own_mirror_image(album):
    nodes, triangles = album.mesh.nodes(album.mesh.average), album.mesh.triangles
    assert np.abs(areas(nodes, triangles)).sum() == pytest.approx(WIDTH * HEIGHT)
    centres = nodes[triangles].mean(axis=1)
    flipped = centres * [-1, 1] + [WIDTH, 0]
    assert np.abs(centres[:, None] - flipped).sum(axis=2).min(axis=1).max() < 1e-3


def test_a_warp_takes_each_landmarks_pixel_to_its_new_place(album):
    start, end = (album.mesh.nodes(each) for each in album.landmarks[:2])
    rows, columns = np.indices((HEIGHT, WIDTH))
    ramp = np.dstack([columns / WIDTH, rows / HEIGHT, 0 * rows]) * 255
    moved = Warp(end, album.mesh.triangles, (HEIGHT, WIDTH))(ramp.round().astype(np.uint8), start)
    x, y = end[~album.mesh.fixed].astype(int).T
    assert np.abs(moved[y, x, :2] / 255 * [WIDTH, HEIGHT] - start[~album.mesh.fixed]).mean() < 1.5


def test_a_caricature_of_the_nose_leaves_the_rest_and_turns_no_triangle_over(album):
    mesh, moving = album.mesh, feature(album.cohort.landmarks, album.mesh.average, "nose")
    for face in album.landmarks:
        frames = caricature_nodes(mesh, face, mesh.average, moving)
        still = (mesh.nodes(face + moving[:, None]) == mesh.nodes(face)).all(axis=1)
        assert (frames[:, still] == mesh.nodes(face)[still]).all() and (frames[3] != frames[1]).any()
        assert (areas(frames[3], mesh.triangles) * areas(frames[1], mesh.triangles) > 0).all()


def test_an_average_is_the_mean_picture_and_mirroring_makes_it_symmetric(album, pictures):
    rows = np.array([1, 4, 5])
    mean = np.mean([pictures.picture(row) for row in rows], axis=0)
    assert np.abs(average_face(album, pictures, rows).picture - mean).max() <= 0.5
    mirrored = average_face(album, pictures, rows, mirror=True).picture
    assert np.array_equal(mirrored, mirrored[:, ::-1])
    light = [
        [pictures.picture(row, evened)[pictures.mask].mean() for row in range(10)] for evened in (False, True)
    ]
    assert np.std(light[1]) < np.std(light[0]) / 10


def test_eigenfaces_are_scikit_learns_and_rebuild_each_face(pictures):
    found = eigenfaces(pictures)
    rows = np.array([found.vector(pictures.picture(at)) for at in range(10)])
    assert found.singular_values[:9] == pytest.approx(PCA(9, svd_solver="full").fit(rows).singular_values_)
    coefficients = found.coefficients(rows[0])
    assert np.abs(found.rebuild(coefficients) - rows[0]).max() < 0.01
    assert found.errors(rows[0])[3] == pytest.approx(
        np.sqrt(np.mean((found.rebuild(coefficients[:3]) - rows[0]) ** 2)), rel=1e-3
    )


def test_ica_unmixes_sources_and_claims_nothing_of_a_gaussian():
    rng = np.random.default_rng(0)
    sources = rng.laplace(size=(2000, 3))
    found = independent_components(sources @ rng.normal(size=(3, 3)))
    assert np.abs(np.corrcoef(sources.T, found.sources.T)[:3, 3:]).max(axis=1).min() > 0.99
    assert (found.distinct, independent_components(rng.normal(size=(2000, 3))).distinct) == (3, 0)
