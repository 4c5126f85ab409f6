import pytest

from analysis.io import read_landmarks


@pytest.fixture(scope="session")
def save(tmp_path_factory):
    """Write text or bytes to a file of the given name, in a new folder."""

    def save(name, content):
        path = tmp_path_factory.mktemp("io") / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture(scope="session")
def read(save):
    return lambda name, content: read_landmarks([save(name, content)])


@pytest.fixture(scope="session")
def block(read):
    def block(name, content):
        (only,) = read(name, content).blocks
        return only

    return block
