"""The demo: generated children and adults, most of them typical and the rest with a simulated pattern."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from analysis.arrays import Floats
from analysis.cohort import Cohort, Column
from analysis.demo.patterns import TYPICAL, load_patterns
from analysis.demo.shaping import People, Typical, fit_typical, with_signs
from analysis.template import load_template
from analysis.template.faces import face_surfaces, typical_weights

# As many as in Søgaard and Bohøj's study of mouths.
SUBJECTS = 622
IN_EACH_PATTERN = 32
SEED = 622
YOUNGEST, OLDEST = 3.0, 40.0
# Shares of each group and the ages that they reach: over a third are children, and as many
# are 18 to 25, where the published norms apply.
AGE_QUANTILES = ((0.0, 0.36, 0.72, 1.0), (YOUNGEST, 18.0, 25.0, OLDEST))
# The range of a drawn sign's strength, where 1 is marked. The sources give no sizes; this is our convention.
STRENGTHS = (0.85, 1.05)


@dataclass(frozen=True, eq=False)
class _Demo:
    cohort: Cohort
    signs: Mapping[str, tuple[str, ...]]
    typical: Typical


def demo_cohort() -> Cohort:
    """The same faces at every call, with `age`, `sex`, `pattern` and `skin_tone`. Arrays are read-only."""
    return _demo().cohort


def drawn_signs() -> Mapping[str, tuple[str, ...]]:
    """The HPO ids of the signs that each subject was given, by subject id."""
    return _demo().signs


def typical_reference() -> Typical:
    """The means and SDs of the demo's typical people, against which every generated sign is sized."""
    return _demo().typical


def age_at(quantiles: Floats) -> Floats:
    """The demo's ages, in years to one decimal, at quantiles from 0 to 1."""
    return np.interp(quantiles, *AGE_QUANTILES).round(1)


@cache
def _demo() -> _Demo:
    patterns, rng = load_patterns(), np.random.default_rng(SEED)
    count = SUBJECTS - IN_EACH_PATTERN * len(patterns)
    typical, bases = _people([count], rng), _people([IN_EACH_PATTERN] * len(patterns), rng)
    signs = [drawn for pattern in patterns.values() for drawn in pattern.draw(IN_EACH_PATTERN, rng)]
    strengths = [{hpo: rng.uniform(*STRENGTHS) for hpo in drawn} for drawn in signs]
    order, tones = np.argsort(rng.random(SUBJECTS)), rng.random(SUBJECTS).round(2)
    places = np.argsort(order)

    surfaces = np.empty((SUBJECTS, *load_template().vertices.shape), np.float32)
    surfaces[places[:count]] = built = face_surfaces(typical.weights)
    reference = fit_typical(replace(typical.as_cohort(built), metadata=_labelled(typical, [TYPICAL] * count)))
    patterned = with_signs(bases, strengths, reference)
    surfaces[places[count:]] = face_surfaces(patterned.weights)

    everyone = People(
        np.concatenate([typical.weights, patterned.weights])[order],
        np.concatenate([typical.ages, patterned.ages])[order],
        np.concatenate([typical.sexes, patterned.sexes])[order],
    )
    names = [TYPICAL] * count + [name for name in patterns for _ in range(IN_EACH_PATTERN)]
    cohort = everyone.as_cohort(surfaces)
    metadata = {**_labelled(everyone, [names[row] for row in order]), "skin_tone": tones}
    for array in (surfaces, cohort.points, *metadata.values()):
        array.flags.writeable = False
    drawn = {
        id_: signs[row - count] if row >= count else () for id_, row in zip(cohort.ids, order, strict=True)
    }
    return _Demo(replace(cohort, metadata=metadata), drawn, reference)


def _people(groups: list[int], rng: np.random.Generator) -> People:
    """Typical people in groups of these even sizes, each with the same spread of ages in both sexes."""
    quantiles = np.concatenate([(np.arange(size) // 2 + rng.random(size)) / (size // 2) for size in groups])
    ages = age_at(quantiles)
    sexes: Column = np.resize(np.array(["female", "male"], dtype=object), len(ages))
    return People(typical_weights(ages, sexes, rng), ages, sexes)


def _labelled(people: People, patterns: list[str]) -> dict[str, Column]:
    return {"age": people.ages, "sex": people.sexes, "pattern": np.array(patterns, dtype=object)}
