"""The door: nothing answers without the link's token, and the page may talk to nobody but this server."""

import secrets
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from werkzeug.http import dump_cookie
from werkzeug.wrappers import Request, Response

from dashboard.visitor import ENVIRON_KEY, Visitor

if TYPE_CHECKING:
    from _typeshed.wsgi import StartResponse, WSGIApplication, WSGIEnvironment

LOOPBACK_NAMES = ("127.0.0.1", "localhost")
NO_TOKEN = "Open Faceatlas with the whole link that it printed when it started. That link holds its key."
# Scripts and style sheets hold nothing private. Everything else stays out of the browser's disk cache.
CACHEABLE = ("/_dash-component-suites/", "/static/")


class Door:
    """WSGI middleware, so that it stands before every route, Dash's own included."""

    def __init__(self, app: "WSGIApplication", token: str, script_hashes: Iterable[str]) -> None:
        self._app = app
        self._token = token
        # Plotly's WebGL charts compile their drawing code, and Mantine and Plotly write inline styles.
        policy = (
            f"default-src 'self'; script-src 'self' 'unsafe-eval' {' '.join(script_hashes)}; "
            "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; "
            "frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
        )
        self._headers = [
            ("Content-Security-Policy", policy),
            ("Referrer-Policy", "no-referrer"),
            ("X-Content-Type-Options", "nosniff"),
            ("Cross-Origin-Resource-Policy", "same-origin"),
        ]

    def __call__(self, environ: "WSGIEnvironment", start_response: "StartResponse") -> Iterable[bytes]:
        request = Request(environ, populate_request=False, shallow=True)
        # Browsers share cookies between ports, so two running dashboards need two names.
        cookie = f"faceatlas-{environ['SERVER_PORT']}"
        linked = self._fits(request.args.get("token"))
        added = list(self._headers)
        if linked:
            added.append(("Set-Cookie", dump_cookie(cookie, self._token, httponly=True, samesite="Strict")))
        if not request.path.startswith(CACHEABLE):
            added.append(("Cache-Control", "no-store"))

        def start(status: str, headers: list[tuple[str, str]], *rest: Any) -> Any:
            return start_response(status, headers + added, *rest)

        # A page elsewhere can point its own host name at this machine, or send requests from its origin.
        local = request.host.partition(":")[0] in LOOPBACK_NAMES
        if not local or request.origin not in (None, f"{request.scheme}://{request.host}"):
            return Response("Faceatlas answers only its own pages.", 403)(environ, start)
        if not (linked or self._fits(request.cookies.get(cookie))):
            return Response(NO_TOKEN, 403)(environ, start)
        environ[ENVIRON_KEY] = Visitor(owner=True)
        return self._app(environ, start)

    def _fits(self, token: str | None) -> bool:
        return secrets.compare_digest((token or "").encode(errors="replace"), self._token.encode())
