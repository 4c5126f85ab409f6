import json
from dataclasses import replace

import pytest
from google.protobuf.json_format import Parse
from phenopackets import Phenopacket

from analysis.clinical.assessment import measure
from analysis.clinical.phenopacket import phenopacket
from analysis.clinical.report import subject_report
from analysis.clinical.text import text_lines
from tests.clinical.cohorts import cohort_of, mean_face, typical, with_distance


@pytest.fixture(scope="module")
def patient():
    face = with_distance(mean_face(25, "female"), "chR", "chL", 61.9)
    face = with_distance(face, "sto", "ls", 7.4 - 2.1 * 1.4)
    return cohort_of([face], age=25.5, sex="female", diagnosis="Williams")


def parsed(assessment):
    return Parse(json.dumps(phenopacket(subject_report(assessment, 0))), Phenopacket())


def test_the_report_gives_each_sign_its_measurement_and_reference(patient):
    report = subject_report(measure(patient), 0)
    assert report.summary == "Present: Wide mouth. Borderline: Thin upper lip vermilion."
    assert report.signs[0].sentence == "Mouth width 61.9 mm, against 47.9 ± 3.5 mm (z +4.0)."
    assert "European ancestry" in report.references[0]
    assert "Williams" not in repr(report)


def test_the_phenopacket_asserts_what_is_sure_and_no_disease(patient):
    packet = parsed(measure(patient))
    excluded = {feature.type.label: feature.excluded for feature in packet.phenotypic_features}
    assert (excluded["Wide mouth"], excluded["Narrow mouth"]) == (False, True)
    assert not {"Thin upper lip vermilion", "Epicanthus", "Hypertelorism"} & set(excluded)
    assert not packet.diseases and not packet.interpretations and "Williams" not in str(packet)
    assert packet.subject.time_at_last_encounter.age.iso8601duration == "P25Y6M"
    assert packet.meta_data.resources[0].namespace_prefix == "HP"
    assert "synthetic" not in packet.id


def test_nothing_is_excluded_by_our_convention_or_against_people_who_may_be_affected(patient):
    against_controls = parsed(measure(typical(80, 0, diagnosis="control")).score(patient)).phenotypic_features
    assert any(feature.excluded for feature in against_controls)
    assert not any(feature.excluded and "convention" in feature.description for feature in against_controls)
    assert not any(
        feature.excluded for feature in parsed(measure(typical(80, 0)).score(patient)).phenotypic_features
    )


def test_a_simulated_face_says_so(patient):
    packet = parsed(measure(replace(patient, synthetic=True)))
    assert "synthetic" in packet.id
    assert all(feature.description.startswith("Simulated") for feature in packet.phenotypic_features)


def test_a_face_without_a_reference_has_a_phenopacket_without_features(patient):
    packet = parsed(measure(replace(patient, metadata={})))
    assert not packet.phenotypic_features
    assert "needs an age and a sex" in str(packet.meta_data)


def test_the_text_table_holds_values_signs_and_the_reference(patient):
    text = "\n".join(text_lines(measure(replace(patient, ids=("A\x1b[2J",)))))
    for part in ("61.9 mm", "+4.0", "present: Wide mouth HP:0000154", "European ancestry", "own surface"):
        assert part in text
    assert "\x1b" not in text
