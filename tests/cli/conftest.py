import json
from dataclasses import dataclass

import numpy as np
import pytest

from dashboard.cli import main
from tests.study.synthetic import faces, people, posed, write_long, write_rows


@dataclass(frozen=True)
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))


@pytest.fixture
def run(capsys):
    """The real command, in this process."""

    def command(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return Ran(status, *capsys.readouterr())

    return command


@pytest.fixture
def clinic(tmp_path, monkeypatch):
    """A working folder with 24 adults, their metadata, and a patient who is the first of them, moved."""
    points, ids = faces(24), people(24)
    write_long(tmp_path / "faces.csv", points)
    write_long(tmp_path / "patient.csv", posed(points[:1]), ids=["new"])
    rows = zip(ids, range(20, 44), np.resize(["F", "M"], 24), strict=True)
    write_rows(tmp_path / "people.csv", [("id", "age", "sex"), *rows])
    monkeypatch.chdir(tmp_path)
    return tmp_path
