"""One of the owner's views, as a link's guests may see it."""

import json
from dataclasses import dataclass

from dashboard.query import View, settings_of
from dashboard.share.guest import GuestStudy
from dashboard.share.rules import open_pages

# The atlas's fields that hold only numbers and fixed words (assets/viewer/state.ts).
# fmt: off
PLAIN = (
    "region", "k", "size", "adjust", "view", "whole", "marks", "camera", "x", "y", "z", "outlines", "measure",
    "compare", "one", "other", "morph", "pc", "show", "sd", "playing", "strength", "part", "arrows", "heat",
    "triangles",
)
# fmt: on
SELECTIONS = ("pick", "from")


@dataclass(frozen=True)
class Translated:
    view: dict[str, str]
    lost: tuple[str, ...]
    """What guests would see differently, in sentences for the owner."""
    faithful: bool
    """Whether they would still see the same faces."""


def translate(view: View, study: GuestStudy) -> Translated:
    grant, found = study.grant, {field: view[field] for field in PLAIN if field in view}
    lost = [problem] if (problem := analysis_problem(view, study)) else []
    shared = {
        each.column: [study.mentions.replaced(value) for value in each.values]
        for each in settings_of(view).where
        if each.column in grant.columns
    }
    if shared:
        found["where"] = json.dumps(shared)
    for field in SELECTIONS & view.keys():
        if (pick := _selection(view[field], study)) is not None:
            found[field] = pick
        else:
            lost.append("Guests cannot see the selected face, so they start from the average.")
    page = view.get("page", "atlas")
    if page in open_pages(grant.individuals):
        found |= {"page": page} | _of_other_pages(view, study)
    elif page != "atlas":
        lost.append("Guests cannot open this page, so they start in the atlas.")
    faithful, colour = not lost, view.get("colour", "")
    if colour in grant.columns:
        found["colour"] = colour
    elif colour:
        lost.append(f"{colour} is not shared, so guests see the points coloured by cluster.")
    return Translated(found, tuple(dict.fromkeys(lost)), faithful)


def analysis_problem(view: View, study: GuestStudy) -> str:
    """Why guests cannot have the analysis behind this view. Empty if they can."""
    wanted = settings_of(view)
    if not study.grant.individuals:
        return (
            "" if wanted == study.sent else "A link to group means keeps the analysis that it was made with."
        )
    if set(study.withheld(wanted)) != set(study.withheld(study.sent)):
        return "The filter differs from the link's in a column that is not shared."
    if "age" in wanted.adjust and "age" not in study.grant.columns:
        return "This view is adjusted for age. Share the column age, or group means only."
    return ""


def _selection(pick: str, study: GuestStudy) -> str | None:
    kind, _, rest = pick.partition(":")
    if kind == "subject":
        name = study.names.get(rest)
        return f"subject:{name}" if study.grant.individuals and name in study.present else None
    return (
        pick
        if kind in ("mean", "cluster", "point") or (kind == "group" and study.grant.individuals)
        else None
    )


def _of_other_pages(view: View, study: GuestStudy) -> dict[str, str]:
    """Their fields may hold anything, so one that names a person or a hidden column is left out."""
    known = {*PLAIN, *SELECTIONS, "where", "study", "page", "colour", "token"}
    return {
        field: value
        for field, value in view.items()
        if field not in known
        and (study.demo or not (value in study.names or study.mentions.occur_in(value)))
        and not any(column in value for column in study.hidden)
    }
