"""The section where unknown points are matched to the template's landmarks."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Any
from urllib.parse import urlencode

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, ctx, dcc, html, set_props
from dash.development.base_component import Component
from flask import Response, request

from analysis.errors import InputError
from analysis.study.matching import file_configuration, propose
from analysis.study.preparation import Prepared
from analysis.template.catalogue import load_catalogue
from analysis.template.fit import FEWEST_LANDMARKS
from analysis.template.schemes import builtin_schemes
from dashboard.data import scenes
from dashboard.data.parts import button, editable, needs_study, prepared_of, pressed
from dashboard.ids import GO, VIEW
from dashboard.query import DAMAGED, View, study_of
from dashboard.scene import stage
from dashboard.wire import packed

WORK, PICK, POINT, LANDMARK = "data-matches", "data-pick", "data-point", "data-landmark"
FACES, GUIDE, SO_FAR, NAME = "data-match-faces", "data-guide", "data-so-far", "data-scheme"
NEXT, SUGGEST, CLEAR, SAVE = "data-next", "data-suggest", "data-clear", "data-save-scheme"
HOW = (
    "Click one of your points, then the same place on the template. Left and right are the subject's. "
    f"Once {FEWEST_LANDMARKS} far apart are matched, the rest can be suggested."
)


@dataclass(frozen=True)
class Matches:
    """The work so far, which the browser keeps until it is saved."""

    names: dict[int, str]
    """A catalogue name for some of the file's rows."""
    suggested: tuple[int, ...] = ()
    current: int = 0

    def text(self) -> str:
        return json.dumps(asdict(self), separators=(",", ":"))

    def given(self, name: str | None) -> "Matches":
        """The current point is this landmark, which no other point then is. None leaves it unmatched."""
        names = {row: each for row, each in self.names.items() if each != name and row != self.current}
        suggested = tuple(row for row in self.suggested if row in names)
        return Matches(names | ({self.current: name} if name else {}), suggested, self.current)

    def completed(self, prepared: Prepared) -> "Matches":
        """With fresh suggestions in place of the earlier ones."""
        sure = {row: name for row, name in self.names.items() if row not in self.suggested}
        proposed = propose(file_configuration(prepared), sure)
        return Matches(sure | proposed, tuple(proposed), self.current)


def _read(text: str, prepared: Prepared) -> Matches:
    rows = range(len(prepared.observations.naming.labels))
    try:
        data = json.loads(text)
        names = {rows.index(int(row)): load_catalogue()[name].name for row, name in data["names"].items()}
        return Matches(names, tuple(map(rows.index, data["suggested"])), rows.index(data["current"]))
    except (ValueError, TypeError, KeyError, AttributeError):
        raise InputError(DAMAGED.format("its points are not this study's")) from None


def layout(view: View) -> Component:
    source = study_of(view).source
    if source.study is None:
        return needs_study(view, "match their points to the template")
    naming = prepared_of(view).observations.naming
    known = {row: name for row, name in enumerate(naming.known) if name}
    start = Matches(known, (), next((row for row, name in enumerate(naming.known) if not name), 0))
    points = [{"value": str(row), "label": label} for row, label in enumerate(naming.labels)]
    landmarks = [
        {"value": name, "label": f"{each.label} ({name})"} for name, each in load_catalogue().items()
    ]
    own = naming.scheme.name if naming.scheme and naming.scheme.name not in builtin_schemes() else source.name
    side = [
        dcc.Store(id=WORK, data=start.text()),
        dcc.Store(id=PICK),
        html.P(HOW),
        dmc.Select(
            id=POINT, label="Your point", data=points, searchable=True, allowDeselect=False, limit=500
        ),
        dmc.Select(id=LANDMARK, label="is the landmark", data=landmarks, searchable=True, placeholder="None"),
        html.P(id=GUIDE, className="guide", role="status"),
        html.Div(
            [button(text, name, size="xs") for name, text in _BUTTONS.items()],
            className="row",
        ),
        html.Div(id=SO_FAR, className="scrolls", tabIndex=0),
        dmc.TextInput(id=NAME, label="Scheme name", value=own),
        button("Save and open the atlas", SAVE, main=True),
        html.Small("Unmatched points stay in the statistics. Files like these are recognised from now on."),
    ]
    return html.Div([html.Div(id=FACES), html.Div(side, className="side")], className="bench two")


_BUTTONS = {NEXT: "Next point", CLEAR: "Unmatch", SUGGEST: "Suggest the rest"}


def _changed(work: Matches, prepared: Prepared, cause: object, value: Any) -> Matches:
    if cause == PICK and value and value.get("landmark") is not None:
        at = value["landmark"]
        return work.given(list(load_catalogue())[at]) if value["panel"] else replace(work, current=at)
    if cause == POINT and value:
        return replace(work, current=int(value))
    if cause in (LANDMARK, CLEAR):
        return work.given(value if cause == LANDMARK else None)
    if cause == NEXT:
        return replace(work, current=(work.current + 1) % len(prepared.observations.naming.labels))
    return work.completed(prepared) if cause == SUGGEST else work


def _so_far(work: Matches, labels: tuple[str, ...]) -> list[Component]:
    rows = [
        html.Li(
            [
                f"{labels[row]}: {load_catalogue()[name].label}",
                html.Small(" suggested" * (row in work.suggested)),
            ]
        )
        for row, name in sorted(work.names.items())
    ]
    check = ". Check the suggestions before saving" * bool(work.suggested)
    return [html.Strong(f"{len(rows):,} of {len(labels):,} matched{check}"), html.Ul(rows)]


def register(app: Dash) -> None:
    @app.server.get("/api/data/matching")
    def both_faces() -> Response:
        prepared = prepared_of(request.args)
        work = _read(request.args.get("work", ""), prepared)
        return packed(scenes.matching(prepared, work.names, set(work.suggested), work.current))

    @app.callback(
        Output(WORK, "data"),
        Output(POINT, "value"),
        Output(LANDMARK, "value"),
        Output(GUIDE, "children"),
        Output(SO_FAR, "children"),
        Output(FACES, "children"),
        [Input(PICK, "data"), Input(POINT, "value"), Input(LANDMARK, "value")],
        [Input(name, "n_clicks") for name in _BUTTONS],
        State(WORK, "data"),
        State(VIEW, "data"),
    )
    def step(*given: Any) -> tuple[Any, ...]:
        text, view = given[-2:]
        prepared = prepared_of(view)
        work = _read(text, prepared)
        # A click that follows another before its answer has come brings both.
        for each in ctx.triggered:
            work = _changed(work, prepared, each["prop_id"].partition(".")[0], each["value"])
        name, labels = work.names.get(work.current), prepared.observations.naming.labels
        guide = load_catalogue()[name].guide if name else "Not matched yet."
        url = f"/api/data/matching?{urlencode({'study': view.get('study', ''), 'work': work.text()})}"
        return work.text(), str(work.current), name, guide, _so_far(work, labels), stage(url, PICK)

    @app.callback(
        Input(SAVE, "n_clicks"),
        State(NAME, "value"),
        State(WORK, "data"),
        State(VIEW, "data"),
        prevent_initial_call=True,
    )
    def save(_: object, name: str, text: str, view: View) -> None:
        pressed()
        study = editable(view)
        prepared = study.prepared()
        names = _read(text, prepared).names
        if not names:
            raise InputError("No point is matched yet. The atlas also works without: open it at the top.")
        study.match_points(name, [names.get(row) for row in range(len(prepared.observations.naming.labels))])
        set_props(GO, {"data": {"page": "atlas", "section": "", "region": ""}})
