import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from analysis.atlas.build import analyze
from analysis.atlas.projection import project
from analysis.clinical.assessment import measure
from analysis.study.captures import editing
from analysis.study.folder import Study
from analysis.study.importing import import_files
from analysis.study.source import load_cohort, load_patients
from analysis.template import load_template
from analysis.template.faces import face_surfaces
from tests.study.synthetic import NAMES, weights, write_long

TEMPLATE = load_template()


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    """Three scans in mm, in metres and of no known size; a ball; and two observers' points for the first."""
    folder = tmp_path_factory.mktemp("scans")
    turns = Rotation.random(3, rng=1).as_matrix()
    surfaces = face_surfaces(weights(3)) @ turns
    for name, surface, scale in zip(
        ("anna.ply", "bo.stl", "cai.obj"), surfaces, (1, 1e-3, 5e-5), strict=True
    ):
        trimesh.Trimesh(surface * scale, TEMPLATE.triangles, process=False).export(folder / name)
    trimesh.creation.icosphere(4, 90).export(folder / "ball.ply")
    placed = TEMPLATE.locate(NAMES, surfaces[0])
    both = placed + np.array([[[0.3, 0, 0]], [[-0.3, 0, 0]]])
    write_long(folder / "anna_landmarks.csv", both, ids=["anna"] * 2, observer="AB")
    study = tmp_path_factory.mktemp("kept") / "study"
    scans = sorted(path for path in folder.iterdir() if path.suffix != ".csv")
    return folder, study, surfaces, import_files(scans, study)


def mouth_width(surface):
    return np.linalg.norm(np.subtract(*TEMPLATE.locate(["chL", "chR"], surface)))


def test_scans_become_people_with_measured_surfaces(imported):
    _, _, surfaces, report = imported
    cohort = report.prepared.cohort
    assert cohort.ids == ("anna", "bo", "cai")
    assert [each.id for each in cohort.excluded] == ["ball"]
    placed = cohort.points[0, [cohort.landmarks.index(name) for name in NAMES]]
    assert np.allclose(placed, TEMPLATE.locate(NAMES, surfaces[0]))
    for row, person in enumerate(cohort.ids):
        gaps = KDTree(cohort.originals.scan(person).vertices).query(
            cohort.surfaces[row, ~cohort.filled[row]]
        )[0]
        assert np.median(gaps) < 1.5
    widths = measure(cohort).as_json()["measurements"]["ch-ch"]
    assert widths[1] == pytest.approx(mouth_width(surfaces[1]), abs=2.5)
    assert widths[2] is None


def test_observers_agreement_comes_from_their_files(imported):
    found = editing.agreement(editing.review_queue(imported[1]))
    assert {each.landmark for each in found} == set(NAMES)
    assert np.allclose([each.mean for each in found], 0.6)


def test_a_new_scan_is_placed_in_an_atlas(imported):
    folder, study, _, _ = imported
    cohort = load_cohort(study)
    atlas = analyze(cohort)
    scores = project(atlas, load_patients([folder / "bo.stl"], cohort)).scores
    assert np.allclose(scores[0], atlas.space.scores[1], atol=1e-6)


def test_a_correction_moves_the_surface_and_survives_another_import(imported):
    folder, study, _, _ = imported
    capture = next(each for each in editing.review_queue(study) if each.id == "bo")
    corner, other = (capture.points[capture.marking.names.index(name)] for name in ("chL", "chR"))
    scan = trimesh.load(folder / "bo.stl").vertices
    wider = scan[KDTree(scan).query(corner + 0.08 * (corner - other))[1]]
    editing.move(study, capture.key, "chL", wider, "me")
    assert editing.load_capture(study, capture.key).needs_refit
    refitted = editing.refit(study, capture.key)
    assert not refitted.needs_refit
    assert np.linalg.norm(TEMPLATE.locate(["chL"], refitted.marking.vertices)[0] - wider) < 1e-3

    report = import_files([folder], study)
    cohort = report.prepared.cohort
    assert (report.added, report.already_present, cohort.ids) == (0, 4, ("anna", "bo", "cai"))
    assert np.allclose(cohort.points[1, cohort.landmarks.index("chL")], wider * 1000)
    assert "Moved chL" in [event.action for event in Study(study).history()]
