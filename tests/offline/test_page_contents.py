"""What an exported page holds, read back from its bytes."""

import base64
import gzip
import json
import re

import numpy as np
import pytest

from analysis.atlas.build import analyze
from analysis.atlas.faces import Faces
from analysis.atlas.settings import Settings
from analysis.study.source import load_cohort
from dashboard.cli import main
from tests.offline.clinic import COUNT, IDS, LEVELS, clinic_faces, write_landmarks


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    return write_landmarks(tmp_path_factory.mktemp("clinic") / "PlantedFile.csv", IDS, clinic_faces())


def exported(clinic, *options):
    """The page's bytes with its data unzipped, and that data."""
    out = clinic.with_name("atlas.html")
    assert main(["export", str(clinic), "--out", str(out), *options]) == 0
    page = out.read_bytes()
    packed = re.search(rb'id="contents"[^>]*>([^<]*)<', page)[1]
    data = gzip.decompress(base64.b64decode(packed))
    end = 4 + int.from_bytes(data[:4], "little")

    def array(item):
        return (
            np.frombuffer(data, item["$array"], item["length"], end + item["at"])
            if "$array" in item
            else item
        )

    return page.replace(packed, data), json.loads(data[4:end], object_hook=array)


def stored_landmarks(contents):
    centre, basis, weights = contents["shapes"].values()
    rows = centre + weights.reshape(len(contents["faces"]), -1) @ basis.reshape(-1, len(centre))
    return rows[:, : 3 * contents["landmarks"]].reshape(len(rows), -1, 3)


def test_a_real_study_gives_only_means_of_five_or_more(clinic):
    cohort = load_cohort(clinic)
    assert analyze(cohort, Settings(k=4)).clusters.sizes.min() < 5
    raw, contents = exported(clinic, "--k", "4")
    for planted in ("Planted", "onerror=document", "ward</b>", *LEVELS):
        assert planted.encode() not in raw
    sizes = [cluster["size"] for cluster in contents["atlas"]["clusters"]]
    assert min(sizes) >= 5
    assert sum(sizes) == COUNT
    assert not any(len(component["scores"]) for component in contents["components"])
    people = Faces(cohort, keep_size=False).landmarks
    assert np.abs(stored_landmarks(contents)[:, None] - people).max(axis=(2, 3)).min() > 1
    assert re.search(r"version: \d.*region: mouth", contents["made"])


def test_individuals_are_there_when_asked_for_but_not_those_filtered_out(clinic):
    raw, contents = exported(clinic, "--individuals", "--where", f"<b>ward</b>={LEVELS[0]}")
    assert contents["atlas"]["ids"] == IDS[::2]
    assert not [text for text in (*IDS[1::2], LEVELS[1], "PlantedFile") if text.encode() in raw]
    people = Faces(load_cohort(clinic).subset(np.arange(0, COUNT, 2)), keep_size=False).landmarks
    own = [pick.startswith("subject:") for pick, _ in contents["faces"]]
    np.testing.assert_allclose(stored_landmarks(contents)[own], people, atol=0.2)


def test_four_people_give_no_means(tmp_path, capsys):
    few = write_landmarks(tmp_path / "few.csv", IDS[1:5], clinic_faces()[:4])
    assert main(["export", str(few), "--out", str(tmp_path / "atlas.html")]) == 1
    assert "fewer than 5 people, and there are 4" in capsys.readouterr().err
    assert not (tmp_path / "atlas.html").exists()


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [("a.csv", ["--individuals"], "is for a web page"), ("a.html", ["--face", "mean"], "the whole atlas")],
)
def test_an_option_of_another_format_is_refused(tmp_path, capsys, name, options, cause):
    assert main(["export", "--out", str(tmp_path / name), *options]) == 1
    assert cause in capsys.readouterr().err
