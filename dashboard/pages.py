"""The pages beside the atlas."""

from functools import cache
from importlib import import_module
from typing import Protocol

from dash import Dash
from dash.development.base_component import Component

from dashboard.query import View

# The atlas is not among them: it stays in the document, so that its charts keep their WebGL contexts.
NAMES = ("learn", "practice", "compare", "photos", "teach", "data", "report", "review")


class Page(Protocol):
    """A module, dashboard/NAME/page.py."""

    TITLE: str
    """In the header. Empty for a page that is reached from another."""

    GUESTS: bool
    """Whether guests who may see individuals can use it."""

    def layout(self, view: View) -> Component: ...

    def register(self, app: Dash) -> None:
        """Add the page's callbacks, and its routes to `app.server`."""


@cache
def pages() -> dict[str, Page]:
    return {name: import_module(f"dashboard.{name}.page") for name in NAMES}
