"""Running the dashboard on this machine."""

import errno
import secrets
import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

from cheroot.wsgi import Server

from analysis.atlas.settings import Settings
from analysis.errors import InputError
from analysis.io.reading import Units
from analysis.study.source import DEMO
from dashboard.access import Door
from dashboard.app import create_app
from dashboard.workspace import Source, Workspace

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8050
THREADS = 16


def serve(
    source: str,
    *,
    metadata: Path | None,
    scheme: str | None,
    units: Units | None,
    norms: Path | None,
    port: int | None,
    browser: bool,
) -> None:
    """Print the link, and answer until interrupted."""
    served = Source(source if source == DEMO else str(Path(source).resolve()), metadata, scheme, units, norms)
    workspace = Workspace(served)
    study = workspace.open(workspace.add(served))
    # Files that make no atlas are refused here. A study opens regardless: its Data page can mend it.
    if source != DEMO and served.study is None:
        for warning in study.shown(Settings()).atlas.cohort.warnings:
            print(f"Warning: {warning}", file=sys.stderr)
    if norms is not None:
        for warning in study.assessment.warnings:
            print(f"Warning: {warning}", file=sys.stderr)
    server, link = start(workspace, port)
    print("Faceatlas is running. Keep this window open; Ctrl+C stops it. Open this link:", file=sys.stderr)
    print(link, flush=True)
    if browser:
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
    threading.Thread(target=_warm_up, args=(workspace,), daemon=True).start()
    try:
        with suppress(KeyboardInterrupt):
            server.serve()
    finally:
        server.stop()


def start(workspace: Workspace, port: int | None) -> tuple[Server, str]:
    """A server that is listening, and its link. With no port: the usual one or, if that is taken, any."""
    token = secrets.token_urlsafe(32)
    app = create_app(workspace)
    door = Door(app.server, token, app.csp_hashes())
    server = Server((LOOPBACK, USUAL_PORT if port is None else port), door, numthreads=THREADS)
    server.request_queue_size = 128
    try:
        server.prepare()
    except (OSError, OverflowError) as error:
        if port is None:
            return start(workspace, 0)
        taken = f"[Errno {errno.EADDRINUSE}]" in str(error)
        cause = "another program is using it" if taken else "this computer does not allow it"
        raise InputError(
            f"Port {port} cannot be used: {cause}. Choose another, or leave out --port."
        ) from None
    return server, f"http://{LOOPBACK}:{server.bind_addr[1]}/?token={token}"


def _warm_up(workspace: Workspace) -> None:
    """Analyse while the browser loads its scripts. The page reports any fault when it asks."""
    with suppress(InputError):
        workspace.open("").shown(Settings())
