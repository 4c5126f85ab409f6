import json
from dataclasses import replace

import numpy as np
import pytest

from analysis.clinical.assessment import measure
from analysis.clinical.text import text_lines
from analysis.clinical.verdicts import Status
from tests.clinical.cohorts import NAMES, cohort_of, joined, mean_face, moved, typical, with_distance

WIDE_MOUTH, THIN_UPPER_LIP = "HP:0000154", "HP:0000219"


def with_mouth(width):
    return with_distance(mean_face(25, "female"), "chR", "chL", width)


@pytest.mark.parametrize(
    ("age", "sex", "mean", "sd"),
    [
        (25, "female", 47.9, 3.5),
        (25.9, "male", 50.1, 3.8),
        (18, "male", 47.4, 3.8),
        (21.5, "female", 46.75, 3.45),
    ],
)
def test_the_published_table_scores_young_adults(age, sex, mean, sd):
    output = measure(cohort_of([with_mouth(60)], age=age, sex=sex)).as_json()
    assert output["z"]["ch-ch"][0] == pytest.approx((60 - mean) / sd, abs=1e-3)
    assert {"hpo": WIDE_MOUTH, "name": "Wide mouth", "status": "present"}.items() <= output["signs"][0][
        0
    ].items()
    assert output["reference"] == [["3D Facial Norms"]]
    assert "European" in output["references"][0]["population"]


@pytest.mark.parametrize(
    ("details", "reason"),
    [
        ({"age": 3, "sex": "male"}, "covers ages 18 to 25, not 3"),
        ({"age": 17.9, "sex": "male"}, "not 17.9"),
        ({"age": 26, "sex": "male"}, "not 26"),
        ({"age": 22}, "needs a sex"),
        ({"sex": "male"}, "needs an age"),
        ({"age": 22, "sex": "male", "in_mm": False}, "size of these faces is unknown"),
    ],
)
def test_without_a_fitting_reference_there_is_a_reason_and_no_score(details, reason):
    output = json.loads(
        json.dumps(measure(cohort_of([with_mouth(70)], **details)).as_json(), allow_nan=False)
    )
    assert all(z == [None] for z in output["z"].values())
    assert output["signs"] == [[]]
    assert reason in output["reasons"][0]


def test_projected_distances_are_not_compared_with_3d_norms():
    assessment = measure(cohort_of([with_mouth(70)[:, :2]], age=22, sex="male"))
    assert assessment.as_json()["measurements"]["ch-ch"] == [pytest.approx(70, abs=0.1)]
    assert "cannot be compared with 2D" in assessment.reasons[0]


def test_landmarks_that_are_no_face_are_told_so():
    points = np.random.default_rng(0).normal(size=(30, 6, 3))
    assessment = measure(cohort_of(points, list("123456")))
    assert "allow no facial measurement" in assessment.reasons[0]
    assert "allow no facial measurement" in "\n".join(text_lines(assessment))


@pytest.mark.parametrize(
    ("z", "status"), [(-1, "absent"), (-1.8, "borderline"), (-2.4, "borderline"), (-3, "present")]
)
def test_landmark_error_makes_a_thin_lip_near_the_cut_off_borderline(z, status):
    face = with_distance(mean_face(25, "female"), "sto", "ls", 7.4 + 1.4 * z)
    assessment = measure(cohort_of([face], age=25, sex="female"))
    assert Status(assessment.statuses[THIN_UPPER_LIP][0]).word == status


def test_the_same_z_is_present_where_error_matters_less():
    assessment = measure(cohort_of([with_mouth(47.9 + 2.4 * 3.5)], age=25, sex="female"))
    assert assessment.statuses[WIDE_MOUTH][0] == Status.PRESENT


def test_error_that_a_study_sd_holds_is_not_counted_again():
    scores = measure(typical(300, 0, (20, 25), diagnosis="control")).scores
    assert scores["ls-sto"].present_from.mean() == pytest.approx(scores["n-gn"].present_from.mean(), abs=0.02)


def test_a_real_face_gets_the_error_that_a_simulated_reference_lacks():
    simulated = measure(replace(typical(100, 0, error=False, pattern="typical"), synthetic=True))
    face = cohort_of([mean_face(20, "male")], age=20, sex="male")
    real, made = (simulated.score(replace(face, synthetic=flag)).scores["ls-sto"] for flag in (False, True))
    assert real.z == made.z
    assert real.present_from > made.present_from + 0.3


def test_a_member_is_scored_against_the_others():
    widths = np.random.default_rng(0).normal(48, 3, 25)
    scores = measure(cohort_of([with_mouth(width) for width in widths], diagnosis="control")).scores["ch-ch"]
    others = [np.delete(widths, row) for row in range(25)]
    expected = [(width - rest.mean()) / rest.std(ddof=1) for width, rest in zip(widths, others, strict=True)]
    assert scores.z == pytest.approx(expected, rel=0.005)


def test_curves_recover_a_known_mean_and_a_growing_sd():
    rng = np.random.default_rng(0)
    age, male = rng.uniform(3, 40, 3000), rng.random(3000) < 0.5
    mean, sd = 50 - 22 * np.exp(-age / 8) + 2 * male, 1.5 + np.log(age) * 0.6
    faces = with_distance(np.tile(mean_face(25, "male"), (3000, 1, 1)), "chR", "chL", rng.normal(mean, sd))
    cohort = cohort_of(faces, age=age, sex=np.where(male, "male", "female"), diagnosis="control")
    scores = measure(cohort).scores["ch-ch"]
    assert np.abs(scores.mean - mean).max() < 0.8
    assert scores.sd == pytest.approx(sd, rel=0.15)


@pytest.mark.parametrize("label", ["Control", "healthy controls", "UNAFFECTED", "typical", "none", ""])
def test_patients_are_kept_out_of_the_reference(label):
    patients = typical(60, 1, (20, 40), diagnosis="Atypical Rett")
    patients = replace(patients, points=moved(patients.points, chL=[12, 0, 0]))
    assessment = measure(joined(typical(40, 0, (20, 40), diagnosis=label), patients))
    assert assessment.references[0].population.startswith("40 ")
    assert np.nanmean(assessment.scores["ch-ch"].z[40:]) > 2


def test_a_study_of_patients_alone_has_no_reference_of_its_own():
    assessment = measure(typical(60, 0, (5, 12), diagnosis="Williams"))
    assert all("Everyone in the study has a diagnosis" in reason for reason in assessment.reasons)


def test_unlabelled_outliers_do_not_hide_themselves():
    cohort = typical(200, 0, (20, 40))
    usual = measure(cohort).scores["ch-ch"]
    points = cohort.points.copy()
    points[:20] = moved(points[:20], chL=[22, 0, 0])
    assessment = measure(replace(cohort, points=points))
    assert np.nanmean(assessment.scores["ch-ch"].sd / usual.sd) < 1.1
    assert (assessment.statuses[WIDE_MOUTH][:20] == Status.PRESENT).all()


@pytest.mark.parametrize("label", ["control", "Williams"])
def test_a_child_is_not_scored_against_the_studys_adults(label):
    child = cohort_of([mean_face(3, "male")], age=3, sex="male", diagnosis=label)
    assessment = measure(joined(typical(60, 0, (20, 40), diagnosis="control"), child))
    assert assessment.signs(60) == []
    assert "too few people aged about 3" in assessment.reasons[60]


def test_a_gap_in_the_references_ages_is_not_bridged():
    study = measure(joined(typical(30, 0, (3, 5)), typical(30, 1, (25, 40))))
    reasons = study.score(cohort_of([mean_face(10, "male")] * 3, age=[4, 10, 30], sex="male")).reasons
    assert [reason is None for reason in reasons] == [True, False, True]


def test_a_man_is_not_scored_against_women_alone():
    women = typical(60, 0, (30, 40)).subset(np.arange(0, 60, 2))
    assert (
        "too few males"
        in measure(women).score(cohort_of([mean_face(35, "male")], age=35, sex="male")).reasons[0]
    )


def test_unknown_sex_is_compared_with_both_sexes():
    study = measure(typical(200, 0, (30, 40)))
    faces = cohort_of([mean_face(35, "male")] * 3, age=35, sex=["female", "", "male"])
    scores = study.score(faces).scores["n-gn"]
    assert scores.mean[0] < scores.mean[1] < scores.mean[2]
    assert scores.sd[1] > scores.sd[[0, 2]].mean()


def test_a_face_with_other_landmarks_is_scored_on_distances_only():
    names = NAMES[2:]
    scored = measure(typical(60, 0)).score(cohort_of([mean_face(30, "male")[2:]], names, age=30, sex="male"))
    assert np.isfinite(scored.scores["ch-ch"].z[0])
    assert np.isnan(scored.scores["chin-projection"].z[0])


def test_an_estimated_point_gives_no_sign():
    cohort = cohort_of([with_mouth(70)], age=25, sex="female")
    output = measure(replace(cohort, estimated=np.array([[name == "chL" for name in NAMES]]))).as_json()
    assert WIDE_MOUTH not in [sign["hpo"] for sign in output["signs"][0]]
    assert output["estimated"]["ch-ch"] == ["s0"]
    assert output["measurements"]["ch-ch"] == [70]


def test_a_dropped_jaw_is_not_a_long_face():
    drop = [0, -25, 0]
    long, opened = (
        moved(mean_face(25, "male"), gn=drop),
        moved(mean_face(25, "male"), gn=drop, stoi=drop, li=drop),
    )
    statuses = measure(cohort_of([long, opened], age=25, sex="male")).statuses["HP:0000276"]
    assert statuses.tolist() == [Status.PRESENT, Status.NOT_ASSESSED]


def test_a_broad_face_needs_both_cheekbones_and_jaw():
    cheeks = moved(mean_face(30, "male"), zyL=[35, 0, 0])
    faces = cohort_of([cheeks, moved(cheeks, goL=[35, 0, 0])], age=30, sex="male")
    statuses = measure(typical(100, 0, (20, 40))).score(faces).statuses["HP:0000283"]
    assert (statuses == Status.PRESENT).tolist() == [False, True]


def test_identical_faces_have_no_signs():
    output = measure(cohort_of([mean_face(30, "male")] * 30, age=30, sex="male")).as_json()
    assert output["z"]["ch-ch"] == [0] * 30
    assert not any(output["signs"])
