import pytest

from tests.dashboard.clinic import make_clinic


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    return make_clinic(tmp_path_factory.mktemp("Ocelot"))
