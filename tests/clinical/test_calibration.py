"""How often typical faces are flagged, and marked ones found. Run with -s to see the figures."""

from dataclasses import replace

import numpy as np
import pytest

from analysis.clinical.assessment import measure
from analysis.clinical.geometry import line_values
from analysis.clinical.signs import load_signs
from analysis.clinical.verdicts import Status
from tests.clinical.cohorts import NAMES, cohort_of, mean_face, present_rates, typical, white, with_error

MOST_FLAGGED = 0.055


@pytest.fixture(scope="module")
def held_out():
    return typical(1500, 999)


@pytest.fixture(scope="module")
def pool():
    return typical(3000, 998)


def check(title, runs):
    rates = {key: np.mean([run[key] for run in runs]) for key in runs[0]}
    worst = max(rates, key=rates.get)
    mean = np.mean([*rates.values()])
    print(f"\n{title}: {len(rates)} measures, mean {mean:.1%}, worst {rates[worst]:.1%} {worst}")
    assert len(rates) >= 10
    assert rates[worst] <= MOST_FLAGGED


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize(("size", "repeats"), [(25, 30), (100, 12), (500, 6)])
def test_few_typical_faces_are_flagged_against_a_study(pool, held_out, size, repeats, labelled):
    if labelled:
        pool = replace(pool, metadata={**pool.metadata, "diagnosis": np.full(3000, "control", dtype=object)})
    studies = (measure(pool.subset(np.arange(size) + size * repeat)) for repeat in range(repeats))
    runs = [present_rates(study.score(held_out)) for study in studies]
    check(f"{size} {'controls' if labelled else 'unlabelled people'}", runs)


def test_few_typical_faces_are_flagged_against_the_published_table():
    adults = measure(typical(3000, 0, (18, 26), diagnosis="anything"))
    check("published table", [present_rates(adults)])


@pytest.mark.parametrize("placement", [None, ("A", "1"), ("B", "1")])
def test_few_real_faces_are_flagged_against_the_other_half(shared_data, placement):
    cohort, rng = white(shared_data, placement), np.random.default_rng(0)
    halves = [np.split(rng.permutation(41), [21]) for _ in range(40)]
    runs = [present_rates(measure(cohort.subset(one)).score(cohort.subset(other))) for one, other in halves]
    check(f"White et al., {placement or 'mean of six placements'}", runs)


def test_real_faces_at_three_and_a_half_sd_are_found_by_the_other_half(shared_data):
    cohort, rng = white(shared_data), np.random.default_rng(0)
    widths = line_values(cohort.landmarks, cohort.points)["ch-ch"]
    right, left = (cohort.points[:, cohort.landmarks.index(name)] for name in ("chR", "chL"))
    points = cohort.points.copy()
    stretch = (widths.mean() + 3.5 * widths.std(ddof=1)) / widths
    points[:, cohort.landmarks.index("chL")] = right + (left - right) * stretch[:, None]
    wide = replace(cohort, points=points)
    halves = [np.split(rng.permutation(41), [21]) for _ in range(40)]
    found = [
        measure(cohort.subset(one)).score(wide.subset(other)).statuses["HP:0000154"] for one, other in halves
    ]
    print(f"\nWhite et al., wide mouths found: {np.mean(np.array(found) == Status.PRESENT):.0%}")
    assert np.mean(np.array(found) == Status.PRESENT) > 0.9


def marked(face, targets):
    """The nearest face with these values, by Gauss-Newton steps."""
    nudges = 0.01 * np.eye(face.size).reshape(-1, *face.shape)
    for _ in range(4):
        values = line_values(NAMES, np.concatenate([face[None], face + nudges]))
        slopes = np.array([values[key][1:] - values[key][0] for key in targets]) / 0.01
        wanted = [target - values[key][0] for key, target in targets.items()]
        face = face + np.linalg.lstsq(slopes, wanted)[0].reshape(face.shape)
    return face


@pytest.mark.parametrize("reference", ["study", "published"])
def test_faces_at_three_and_a_half_sd_are_found(reference):
    study = measure(typical(300 if reference == "study" else 2, 0, diagnosis="control"))
    face = mean_face(22, "female")
    usual = study.score(cohort_of([face], age=22, sex="female"))
    rates = {}
    for hpo in (hpo for hpo, status in usual.statuses.items() if status[0] != Status.NOT_ASSESSED):
        sign = load_signs()[hpo]
        scores = {key: usual.scores[key] for key in (sign.measure, sign.also) if key}
        shown = marked(face, {key: (s.mean + 3.5 * sign.direction * s.sd)[0] for key, s in scores.items()})
        exact = cohort_of([shown] * 200, age=22, sex="female")
        assert study.score(exact).statuses[hpo][0] == Status.PRESENT, sign.name
        noisy = study.score(with_error(exact, 0)).statuses[hpo]
        rates[sign.name] = np.mean(noisy == Status.PRESENT), np.mean(noisy >= Status.BORDERLINE)
    worst = min(rates, key=rates.get)
    means = np.mean([*rates.values()], axis=0).round(3)
    print(f"\n{reference}: {len(rates)} signs; with error, present and at least borderline: {means}")
    print(f"worst: {worst} {np.array(rates[worst])}")
    assert len(rates) >= 18
    assert min(flagged for _, flagged in rates.values()) > 0.9
