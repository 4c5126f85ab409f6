"""Each sign's shape, as weights on the template's modes."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from analysis.arrays import Floats
from analysis.clinical.geometry import line_values
from analysis.clinical.measures import load_measures
from analysis.clinical.signs import load_signs
from analysis.errors import InputError
from analysis.template.catalogue import load_catalogue
from analysis.template.faces import face_landmarks, measure_mode, mode_names
from analysis.template.schemes import builtin_schemes

# A recipe's modes leave these alone unless it frees them, so that one sign does not bring another with it.
HELD = ("ch-ch", "cph-cph", "sn-ls", "ls-sto", "sto-li", "al-al", "n-sn", "sn-prn", "en-en", "en-ex")
_CROPS = {"philtrum": "mouth", "chin": "all", "face": "all"}


@dataclass(frozen=True, eq=False)
class Recipe:
    hpo: str
    weights: Floats
    """(M,) added to an adult's weights, about the marked sign."""
    marked: float | None
    """For a measured sign, how many SDs from the mean is marked."""
    view: str
    """Where it is best seen from: "front", "profile" or "three-quarter"."""
    akin: frozenset[str]
    """Signs that the eye could fairly read into this one."""

    @property
    def region(self) -> str:
        """The crop of the template that shows the sign."""
        region = load_signs()[self.hpo].region
        return _CROPS.get(region, region)


@cache
def demo_landmarks() -> tuple[str, ...]:
    """The 73-point scheme in its order, then Farkas's other points and whichever else a measure needs."""
    schemes = builtin_schemes()
    measured = [
        name for item in load_measures().values() for way in item.lines for line in way for name in line
    ]
    names = [*schemes["imm73"].landmarks, *schemes["farkas21"].landmarks, *measured]
    return tuple(name for name in dict.fromkeys(names) if name is not None and name in load_catalogue())


@cache
def load_recipes() -> Mapping[str, Recipe]:
    """Every sign that a generated face can show, by HPO id, in the order of `load_signs()`."""
    document = json.loads(files("data").joinpath("sign_shapes.json").read_bytes())
    entries = {entry["hpo"]: entry for entry in document["shapes"]}
    ids = {entry["name"]: hpo for hpo, entry in entries.items()}
    kin = [{ids[name] for name in names} for names in document["akin"]]
    signs = [sign for sign in load_signs().values() if sign.hpo in entries]
    drafts = np.zeros((len(signs), len(mode_names())))
    for draft, sign in zip(drafts, signs, strict=True):
        for name, weight in entries[sign.hpo].get("modes", {}).items():
            draft[mode_names().index(name)] = weight
    levers = np.array([measure_mode(key) for key in HELD])
    effects, leverage = _effects(drafts), _effects(levers)
    recipes = {}
    for sign, draft, effect in zip(signs, drafts, effects, strict=True):
        entry = entries[sign.hpo]
        held = ~np.isin(HELD, [sign.measure or "", *entry.get("frees", ())])
        weights = draft - np.linalg.solve(leverage[held][:, held].T, effect[held]) @ levers[held]
        for key, length in entry.get("mm", {}).items():
            weights += length * measure_mode(key)
        akin = frozenset(other for group in kin if sign.hpo in group for other in group) - {sign.hpo}
        recipes[sign.hpo] = Recipe(sign.hpo, weights, entry.get("marked"), entry.get("view", "front"), akin)
    return recipes


def find_recipe(hpo: str) -> Recipe:
    if hpo not in load_recipes():
        raise InputError(f"The face model has no shape for the sign {hpo!r}.")
    return load_recipes()[hpo]


def _effects(weights: Floats) -> Floats:
    """(n, HELD) what each row of weights adds to those measures of the template."""
    names = demo_landmarks()
    values = line_values(names, face_landmarks(np.pad(weights, ((1, 0), (0, 0))), names))
    return np.column_stack([values[key][1:] - values[key][0] for key in HELD])
