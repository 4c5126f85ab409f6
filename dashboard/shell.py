"""What surrounds every page: the header, the list of studies and the place for messages."""

import logging
import uuid
from importlib import import_module, metadata
from pathlib import Path
from typing import Any, Protocol

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update, set_props
from dash.development.base_component import Component

from analysis.errors import InputError
from dashboard.atlas import page as atlas_page
from dashboard.ids import GO, MESSAGE, VIEW, goes_to
from dashboard.query import View, workspace

log = logging.getLogger(__name__)


class Page(Protocol):
    """A module, usually dashboard/NAME/page.py."""

    TITLE: str
    """In the header. Empty for a page that is reached from another."""

    GUESTS: bool
    """Whether guests who may see individuals can use it."""

    def layout(self, view: View) -> Component: ...

    def register(self, app: Dash) -> None:
        """Add the page's callbacks, and its routes to `app.server`."""


# The atlas is not among them: it stays in the document, so that its charts keep their WebGL contexts.
PAGES: dict[str, Page] = {
    name: import_module(f"dashboard.{name}.page")
    for name in ("learn", "practice", "compare", "photos", "teach", "data", "share", "report", "review")
    if (Path(__file__).parent / name / "page.py").exists()
}

THEME = {
    "fontFamily": "var(--font)",
    "headings": {"fontFamily": "var(--font)"},
    "primaryColor": "cyan",
    "primaryShade": 9,
    "defaultRadius": "md",
}


def layout() -> Component:
    titles = {"atlas": "Atlas"} | {name: page.TITLE for name, page in PAGES.items() if page.TITLE}
    links = [
        html.Button(title, name=name, **goes_to(page=name, section="")) for name, title in titles.items()
    ]
    version: dict[str, Any] = {"data-version": metadata.version("faceatlas")}
    header = html.Header(
        [
            html.H1("Faceatlas", **version),
            html.Nav(links),
            dmc.Select(id="study", allowDeselect=False, size="xs", w=230, **{"aria-label": "Study"}),
            html.Div(id="header-tools"),
        ],
        className="top",
    )
    provider: Component = dmc.MantineProvider(
        [
            dcc.Store(id=VIEW),
            dcc.Store(id=GO),
            dmc.NotificationContainer(id=MESSAGE),
            header,
            html.Main([atlas_page.layout(), html.Div(id="page")]),
        ],
        theme=THEME,
        defaultColorScheme="auto",
    )
    return provider


def register(app: Dash) -> None:
    app.clientside_callback(ClientsideFunction("faceatlas", "start"), Input("page", "id"))
    app.clientside_callback(
        ClientsideFunction("faceatlas", "go"), Input(GO, "data"), prevent_initial_call=True
    )

    @app.callback(Output("page", "children"), Input(VIEW, "data"), prevent_initial_call=True)
    def open_page(view: View) -> Component | None:
        page = PAGES.get(view.get("page", ""))
        try:
            return None if page is None else page.layout(view)
        except InputError as error:
            return html.P(str(error), className="problem", role="alert")

    @app.callback(
        Output("study", "data"), Output("study", "value"), Input(VIEW, "data"), prevent_initial_call=True
    )
    def list_studies(view: View) -> tuple[list[dict[str, str]], str]:
        options = [{"value": key, "label": source.name} for key, source in workspace().sources().items()]
        return options, view.get("study") or workspace().served.key

    @app.callback(Output(GO, "data"), Input("study", "value"), State(VIEW, "data"), prevent_initial_call=True)
    def switch_study(key: str | None, view: View) -> Any:
        return no_update if key in (None, view.get("study") or workspace().served.key) else {"study": key}


def report(error: Exception) -> None:
    """Show a callback's error to the user."""
    if not isinstance(error, InputError):
        log.error("A page failed.", exc_info=error)
    text = (
        str(error) if isinstance(error, InputError) else "Something went wrong; the terminal has the details."
    )
    note = {"action": "show", "id": uuid.uuid4().hex, "message": text, "color": "red", "autoClose": 15_000}
    set_props(MESSAGE, {"sendNotifications": [note]})
