"""Faces that show one sign, or the signs expected of a pattern, at a chosen age and sex."""

import numpy as np

from analysis.arrays import Floats, Points
from analysis.demo.cohort import OLDEST, YOUNGEST, typical_reference
from analysis.demo.patterns import find_pattern
from analysis.demo.recipes import find_recipe
from analysis.demo.shaping import alike, with_signs
from analysis.errors import InputError
from analysis.template.faces import face_surfaces, mean_weights

# Signs that share a measure do not add up, so a pattern's face is a mean of drawn faces.
# With this many, each sign is in it at its frequency to 2%.
_DRAWS = 50


def typical_face(age: float, sex: str) -> Points:
    """(V, 3) the average generated face."""
    return _surface(_average(age, sex))


def sign_face(hpo: str, age: float, sex: str, strength: float = 1.0, base: Floats | None = None) -> Points:
    """(V, 3) a face with a sign, linear in `strength` from absent at 0 to marked at 1.

    `base` is the weights of the person who gets the sign; by default, the average of that age and sex.
    """
    if not 0 <= strength <= 1:
        raise InputError(f"A sign's strength runs from 0 to 1, not {strength}.")
    average = _average(age, sex)
    start = average if base is None else base
    marked = with_signs(alike(start[None], age, sex), [{find_recipe(hpo).hpo: 1.0}], typical_reference())
    return _surface(start + strength * (marked.weights[0] - start))


def pattern_face(name: str, age: float, sex: str) -> Points:
    """(V, 3) the face expected of a simulated pattern: the mean of faces drawn at its signs' frequencies.

    `find_pattern(name)` lists the signs that it shows and those that it cannot.
    """
    signs = find_pattern(name).draw(_DRAWS, np.random.default_rng(0))
    people = alike(np.tile(_average(age, sex), (_DRAWS, 1)), age, sex)
    drawn = with_signs(people, [dict.fromkeys(each, 1.0) for each in signs], typical_reference())
    return _surface(drawn.weights.mean(axis=0))


def _average(age: float, sex: str) -> Floats:
    if not YOUNGEST <= age <= OLDEST:
        raise InputError(f"Generated faces are {YOUNGEST:g} to {OLDEST:g} years old, not {age:g}.")
    return mean_weights(age, sex)


def _surface(weights: Floats) -> Points:
    return face_surfaces(weights).astype(np.float64)
