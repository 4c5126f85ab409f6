"""What a guest may ask for. Every route and callback that is not named here is the owner's."""

import json
from collections.abc import Iterator
from typing import Any

from dash import Dash
from flask import Flask, Response, request

from dashboard.ids import GO, MESSAGE, PAGE, VIEW
from dashboard.pages import pages
from dashboard.visitor import visitor

OWNER_ONLY = "Only the study's owner can do that."
CALLBACKS, DEPENDENCIES = "/_dash-update-component", "/_dash-dependencies"
FRAME = ("/", "/_dash-layout", DEPENDENCIES)
SCRIPTS = ("/static/", "/_dash-component-suites/")
# For guests of group means, dashboard/atlas/answers.py narrows what these give.
ATLAS = "template atlas verdict component column outlines face scan notes caricature heatmap"
READABLE = {*FRAME, *(f"/api/{name}" for name in ATLAS.split())}
SHELL = {VIEW, GO, MESSAGE, PAGE}
TABLE = {"subjects", "subjects-place", "subjects-toggle", "subject-search"}
# A guest sends a view or an answer, never a file.
MOST_POSTED = 2**20


def open_pages(individuals: bool) -> list[str]:
    """The pages that guests can use. Teach shows no face itself, so guests of group means have it too."""
    return [name for name, page in pages().items() if page.GUESTS and (individuals or name == "teach")]


def guard(app: Dash) -> None:
    """Call this before anything else registers with the server."""
    server: Flask = app.server

    @server.before_request
    def refuse() -> Response | None:
        if visitor().owner:
            return None
        request.max_content_length = MOST_POSTED
        # The rule, not the path, so that only what will in fact answer is judged.
        rule = request.url_rule.rule if request.url_rule else ""
        if rule == CALLBACKS:
            body = request.get_json(silent=True)
            allowed = isinstance(body, dict) and _may_call(app, str(body.get("output")))
        else:
            own = tuple(f"/api/{name}/" for name in open_pages(visitor().individuals))
            reading = request.method in ("GET", "HEAD") and (rule in READABLE or rule.startswith(SCRIPTS))
            allowed = reading or rule.startswith(own)
        return None if allowed else Response(OWNER_ONLY, 403, mimetype="text/plain")

    @server.after_request
    def prune(response: Response) -> Response:
        """A guest's page is not told of the callbacks that it would be refused."""
        if request.path == DEPENDENCIES and response.is_json and not visitor().owner:
            listed = response.get_json()
            response.set_data(
                json.dumps(
                    [each for each in listed if each["clientside_function"] or _may_call(app, each["output"])]
                )
            )
        return response


def _may_call(app: Dash, output: str) -> bool:
    """Judged by what the callback was registered with, which the request cannot change."""
    if "callback" not in (callback := app.callback_map.get(output, {})):
        return False
    given = [each["id"] for each in (*callback["inputs"], *callback["state"])]
    ids = {*given, *_written(callback["output"])}
    own = tuple(f"{name}-" for name in open_pages(visitor().individuals))
    kinds = {str(json.loads(each).get("type")) if each.startswith("{") else each for each in ids - SHELL}
    if not kinds:
        return output == f"{PAGE}.children"
    return all(kind.startswith(own) or (kind in TABLE and visitor().individuals) for kind in kinds)


def _written(outputs: Any) -> Iterator[str]:
    for each in outputs if isinstance(outputs, list | tuple) else [outputs]:
        yield each.component_id_str()
