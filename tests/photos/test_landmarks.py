import numpy as np
import pytest
from PIL import Image

from analysis.photos.landmarks import NAMES, find_faces
from analysis.photos.portrait import BACKDROP, Camera, portrait
from analysis.photos.read import read_photo
from analysis.template import load_template

# Their numbers in the London set's files, from 1.
KEY_POINTS = {"exR": 19, "exL": 28, "enR": 23, "enL": 24, "chR": 88, "chL": 94, "ls": 91, "li": 107}
ROWS = [NAMES.index(name) for name in KEY_POINTS]
CAMERA = Camera(400, 400)


def error(face, truth):
    """As a share of the outer-eye distance."""
    return np.linalg.norm(face.points[ROWS] - truth, axis=1) / np.linalg.norm(truth[0] - truth[1])


@pytest.fixture(scope="module")
def rendered():
    template = load_template()
    return portrait(template.vertices, CAMERA), CAMERA.project(template.locate(list(KEY_POINTS)))[:, :2]


def test_london_photographs_are_within_the_target(shared_data):
    london, errors = shared_data / "cohort2d_london", []
    for path in sorted((london / "front").glob("*.jpg")):
        (face,) = find_faces(read_photo(path))
        assert not face.problem
        placed = np.loadtxt(london / "templates" / f"{path.stem}.tem", skiprows=1, max_rows=189)
        errors.append(error(face, placed[np.array(list(KEY_POINTS.values())) - 1]))
    assert len(errors) == 40
    assert np.mean(errors, axis=0).max() < 0.022


def test_real_turned_heads_are_set_aside(shared_data):
    views = shared_data / "cohort2d_london" / "views" / "005"
    (profile,), (half,) = (find_faces(read_photo(views / f"005_{view}.jpg")) for view in ("06", "04"))
    assert "turned too far" in profile.problem
    assert not profile.confidence.any()
    assert "to the side" in half.problem
    assert half.confidence.mean() > 0.5


@pytest.mark.parametrize("degrees", [0, 50, 180, -100])
def test_a_tilted_face(rendered, degrees):
    picture, truth = rendered
    (face,) = find_faces(np.asarray(Image.fromarray(picture).rotate(-degrees, fillcolor=BACKDROP)))
    turned = ((truth - 200) @ [1, 1j]) * np.exp(1j * np.radians(degrees))
    assert error(face, np.c_[turned.real, turned.imag] + 200).mean() < 0.022
    assert abs((face.roll - degrees + 180) % 360 - 180) < 3
    assert not face.problem


def test_several_small_faces_in_a_large_picture(rendered):
    picture, truth = rendered
    wall = Image.new("RGB", (4000, 3000), BACKDROP)
    wall.paste(Image.fromarray(picture), (3100, 200))
    wall.paste(Image.fromarray(picture).resize((600, 600)), (300, 2000))
    larger, smaller = find_faces(np.asarray(wall))
    assert error(larger, 1.5 * truth + [300, 2000]).mean() < 0.022
    assert error(smaller, truth + np.array([3100, 200])).mean() < 0.022


@pytest.mark.parametrize(("yaw", "pitch", "problem"), [(12, 0, ""), (-35, 0, "side"), (0, -35, "down")])
def test_pose(yaw, pitch, problem):
    (face,) = find_faces(portrait(load_template().vertices, Camera(320, 400, yaw, pitch), tone=0.9))
    assert (face.yaw, face.pitch) == pytest.approx((yaw, pitch), abs=7)
    assert problem in face.problem
    assert bool(problem) == bool(face.problem)


def test_a_face_cut_by_the_edge_or_tiny_is_set_aside(rendered):
    picture, _ = rendered
    assert "outside the picture" in find_faces(picture[:325])[0].problem
    assert "too small" in find_faces(np.asarray(Image.fromarray(picture).reduce(7)))[0].problem


def test_no_face():
    assert not find_faces(np.random.default_rng(0).integers(0, 255, (300, 400, 3), np.uint8))
    assert not find_faces(np.zeros((1, 1, 3), np.uint8))
