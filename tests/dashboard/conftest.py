"""Real servers on loopback."""

import threading

import pytest

from dashboard.server import THIS_COMPUTER, start
from dashboard.workspace import Source, Workspace
from tests.dashboard.clinic import make_clinic


@pytest.fixture(scope="module")
def running():
    """Start a server on a source. Its `link` is the owner's."""
    servers = []

    def run(location, network=THIS_COMPUTER):
        server, _ = start(Workspace(Source(str(location))), 0, network)
        threading.Thread(target=server.serve, daemon=True).start()
        servers.append(server)
        return server

    yield run
    for server in servers:
        server.stop()


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    return make_clinic(tmp_path_factory.mktemp("Ocelot"))
