"""The Dash application: its scripts, its routes and its pages."""

from importlib.resources import files
from pathlib import Path

from dash import Dash
from flask import Flask, Response, send_file

from analysis.errors import InputError
from dashboard import shell
from dashboard.atlas import page as atlas_page
from dashboard.workspace import Workspace

ASSETS = Path(str(files("assets")))
YEAR = 365 * 24 * 3600


def create_app(workspace: Workspace) -> Dash:
    static = {
        "plotly.js": Path(str(files("plotly") / "package_data" / "plotly.min.js")),
        "viewer.js": ASSETS / "built" / "viewer.js",
        "icon.svg": ASSETS / "icon.svg",
        **{path.name: path for path in sorted(ASSETS.glob("*.css"))},
    }
    urls = {name: f"/static/{name}?v={path.stat().st_mtime_ns}" for name, path in static.items()}
    server = Flask(__name__, static_folder=None)
    server.extensions["workspace"] = workspace

    @server.get(f"/static/<any({', '.join(map(repr, static))}):name>")
    def asset(name: str) -> Response:
        return send_file(static[name], max_age=YEAR)

    @server.errorhandler(InputError)
    def explain(error: InputError) -> Response:
        return Response(str(error), 400, mimetype="text/plain")

    app = Dash(
        __name__,
        server=server,
        title="Faceatlas",
        update_title="",
        include_assets_files=False,
        external_scripts=[urls["plotly.js"], urls["viewer.js"]],
        external_stylesheets=[url for name, url in urls.items() if name.endswith(".css")],
        suppress_callback_exceptions=True,
        on_error=shell.report,
        add_log_handler=False,
    )
    icon = f'<link rel="icon" href="{urls["icon.svg"]}">'
    app.index_string = app.index_string.replace("<html>", '<html lang="en">').replace("{%favicon%}", icon)
    app.layout = shell.layout
    shell.register(app)
    atlas_page.register(app)
    for page in shell.PAGES.values():
        page.register(app)
    return app
