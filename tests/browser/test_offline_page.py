"""The exported demo, opened from a file. `visit` fails a test in which the page requests anything."""

import numpy as np
import pytest
from playwright.sync_api import expect

from analysis.atlas.faces import Faces
from analysis.deformation.heatmap import landmark_heatmap, surface_heatmap
from analysis.deformation.triangulation import triangulate
from analysis.study.source import load_cohort
from analysis.template import load_template
from dashboard.cli import main
from tests.browser.atlas_driver import Driver


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "atlas.html"
    assert main(["export", "--out", str(path)]) == 0
    return path


@pytest.fixture(scope="module")
def opened(visit_for_module, saved):
    return Driver(visit_for_module(saved.as_uri(), offline=True, color_scheme="dark"))


@pytest.fixture
def atlas(opened):
    return opened.reset()


@pytest.fixture(scope="module")
def faces():
    return Faces(load_cohort("demo"), keep_size=False)


def test_the_demo_is_whole_and_under_15_mb(saved, atlas, faces, serious_findings):
    assert saved.stat().st_size < 15e6
    atlas.press("Previous subject")
    atlas.shows("S622. Synthetic")
    assert np.abs(atlas.vertices() - faces.group(np.array([621])).vertices * faces.true_size(621)).max() < 0.3
    expect(atlas.page.locator("#selection")).to_contain_text("Mouth width")
    assert serious_findings(atlas.page) == []


def test_the_five_views_are_linked_to_a_lasso(atlas):
    atlas.go(playing=False)
    atlas.lasso(1.2, 3, -1, 2.5)
    for view, words in (
        ("Clusters", "87 faces"),
        ("Variation", "Component 1"),
        ("Caricature", "Caricature: Mean of"),
        ("Heatmap", "Average → Mean of"),
    ):
        atlas.press(view)
        atlas.shows(words)
        assert min(atlas.painted()) > 0.1
    atlas.page.go_back()
    atlas.shows("Caricature")


@pytest.mark.parametrize("measure", ["sphericity", "area", "displacement"])
def test_heatmaps_equal_pythons(atlas, faces, measure):
    def own(pick, part):
        return atlas.numbers(
            f"await faceatlas.source.get('face', {{pick: '{pick}'}}).then(face => face.{part})"
        )

    def heat(triangles):
        given = {
            "from": "mean",
            "pick": "subject:S010",
            "heat": measure,
            "part": "all",
            "triangles": triangles,
        }
        scores = atlas.page.evaluate(
            "async given => (window.heat = await faceatlas.source.get('heatmap', given)).scores", given
        )
        return scores, atlas.numbers("(heat.patches ?? heat).values")

    pair = [own(pick, "vertices").reshape(-1, 3) for pick in ("mean", "subject:S010")]
    wanted, (scores, values), skin = surface_heatmap(*pair, measure), heat(False), load_template().skin
    assert scores == pytest.approx(wanted.scores, rel=1e-4)
    np.testing.assert_allclose(values[skin], wanted.values[skin], rtol=1e-3, atol=1e-3)
    true = surface_heatmap(faces.mean.vertices, faces.group(np.array([9])).vertices, measure)
    assert scores == pytest.approx(true.scores, abs=2e-4 if measure == "sphericity" else 0.1)
    names, pair = (
        faces.cohort.landmarks,
        [own(pick, "landmarks").reshape(-1, 3) for pick in ("mean", "subject:S010")],
    )
    wanted, (scores, values) = (
        landmark_heatmap(*pair, measure, names, triangulate(names, faces.mean.landmarks)),
        heat(True),
    )
    assert scores == pytest.approx(wanted.scores, rel=1e-4)
    np.testing.assert_allclose(values, wanted.values, rtol=1e-3, atol=1e-3)


def test_the_strongest_caricature_turns_no_triangle_over(atlas):
    atlas.go(pick="subject:S010", view="caricature", strength=1)
    template, face = load_template(), atlas.vertices()
    atlas.slide("Exaggeration", 3)
    strong = atlas.vertices()
    corners = [
        points[template.triangles[template.skin[template.triangles].all(axis=1)]] for points in (face, strong)
    ]
    before, after = (np.cross(each[:, 1] - each[:, 0], each[:, 2] - each[:, 0]) for each in corners)
    assert np.abs(strong - face).max() > 4
    assert ((before * after).sum(axis=1) > 0).all()
