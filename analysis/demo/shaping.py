"""Giving generated people signs, each as far from the typical as is asked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from analysis.arrays import Floats, Mask, Surfaces
from analysis.clinical.curves import Expected
from analysis.clinical.geometry import line_values
from analysis.clinical.measurements import Measurements, take_measurements
from analysis.clinical.measures import load_measures
from analysis.clinical.philtrum import philtrum_depth
from analysis.clinical.signs import load_signs
from analysis.clinical.study_reference import StudyReference, fit_study_reference
from analysis.cohort import Cohort, Column
from analysis.demo.recipes import demo_landmarks, load_recipes
from analysis.template.faces import face_landmarks, face_surfaces

# Measures are nearly linear in the weights: this many corrections bring them within about 0.1 SD.
CORRECTIONS = 4
# No face takes more than this multiple of a recipe, even if its other signs pull the opposite way.
MOST_AMOUNT = 2.0
# A sign judged by eye shrinks with the face: at 3 years, to this share of an adult's.
SIZE_BY_AGE = ((3, 18), (0.75, 1.0))


@dataclass(frozen=True, eq=False)
class People:
    """Generated people, before their surfaces are built."""

    weights: Floats
    """(n, M) on the template's modes."""
    ages: Floats
    sexes: Column

    def as_cohort(self, surfaces: Surfaces | None = None) -> Cohort:
        names = demo_landmarks()
        return Cohort(
            name="Demo",
            ids=tuple(f"S{number:03}" for number in range(1, len(self.ages) + 1)),
            landmarks=names,
            points=face_landmarks(self.weights, names),
            in_mm=True,
            metadata={"age": self.ages, "sex": self.sexes},
            surfaces=surfaces,
            synthetic=True,
        )


@dataclass(frozen=True, eq=False)
class Typical:
    """How each measure varies among typical generated people, by age and sex."""

    reference: StudyReference
    taken: Measurements

    def expect(self, people: People) -> dict[str, Expected]:
        sexes = np.where(people.sexes == "male", 1.0, -1.0)
        return self.reference.expect(self.taken, people.ages, sexes, own=False)


def fit_typical(cohort: Cohort) -> Typical:
    """The reference that the clinical measurements would take from this cohort."""
    taken = take_measurements(cohort)
    reference = fit_study_reference(cohort, taken)
    if isinstance(reference, str):
        raise ValueError(reference)
    return Typical(reference, taken)


def alike(weights: Floats, age: float, sex: str) -> People:
    """People of one age and sex, from weights (n, M)."""
    return People(weights, np.full(len(weights), float(age)), np.full(len(weights), sex, dtype=object))


def with_signs(people: People, strengths: Sequence[Mapping[str, float]], typical: Typical) -> People:
    """The same people, each given signs by HPO id at a strength, where 1 is marked.

    A measured sign is taken to that share of its marked z-score against `typical`, wherever the face
    started: a fixed push would leave full lips ordinary and turn thin ones inside out. Other signs are added.
    """
    recipes = [recipe for hpo, recipe in load_recipes().items() if any(hpo in each for each in strengths)]
    if not recipes:
        return people
    asked = np.array([[each.get(recipe.hpo, 0.0) for recipe in recipes] for each in strengths])
    shapes = np.array([recipe.weights for recipe in recipes])
    measured = np.array([recipe.marked is not None for recipe in recipes])
    amounts = asked * ~measured * np.interp(people.ages, *SIZE_BY_AGE)[:, None]
    signs = {column: load_signs()[recipes[column].hpo] for column in np.flatnonzero(measured)}
    keys = {column: [key for key in (sign.measure, sign.also) if key] for column, sign in signs.items()}
    grooved = [column for column in signs if load_measures()[keys[column][0]].kind == "groove"]
    goals = typical.expect(people)
    for _ in range(CORRECTIONS if signs else 0):
        values = _values(people.weights + amounts @ shapes, asked[:, grooved].any(axis=1))
        for column, sign in signs.items():
            rows, effects = asked[:, column] > 0, _effects()[sign.hpo]
            z = sign.direction * asked[:, column] * (recipes[column].marked or 0)
            steps = [
                (goals[key].mean + z * goals[key].sd - values[key]) / effects[key] for key in keys[column]
            ]
            step = np.clip(np.max(steps, axis=0), -amounts[:, column], MOST_AMOUNT - amounts[:, column])
            amounts[rows, column] += step[rows]
            for key, effect in effects.items():
                values[key][rows] += effect * step[rows]
    return replace(people, weights=people.weights + amounts @ shapes)


def _values(weights: Floats, surfaced: Mask) -> dict[str, Floats]:
    """Every sign's measure. Philtrum depth needs a surface, so it is NaN but for the `surfaced`."""
    names, depth = demo_landmarks(), np.full(len(weights), np.nan)
    if surfaced.any():
        depth[surfaced] = philtrum_depth(face_surfaces(weights[surfaced]))
    return {**line_values(names, face_landmarks(weights, names)), "philtrum-depth": depth}


@cache
def _effects() -> Mapping[str, Mapping[str, float]]:
    """What each recipe adds to each measure of the template."""
    recipes = load_recipes()
    weights = np.pad([recipe.weights for recipe in recipes.values()], ((1, 0), (0, 0)))
    values = _values(weights, np.ones(len(weights), dtype=bool))
    return {
        hpo: {key: float(each[row] - each[0]) for key, each in values.items()}
        for row, hpo in enumerate(recipes, start=1)
    }
