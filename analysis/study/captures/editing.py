"""Reviewing scans and photographs: the queue, corrections with their history, and observers' agreement."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import dist
from pathlib import Path

import numpy as np

from analysis.errors import InputError
from analysis.io.reading import MILLIMETRES
from analysis.study import store
from analysis.study.captures.record import FOLDER_NAME, Capture, Edit
from analysis.study.captures.store import add_edits, read_captures, write_capture
from analysis.study.database import transaction
from analysis.template.catalogue import load_catalogue

_WORST_FIRST = ("failed", "check", "good")


@dataclass(frozen=True)
class Agreement:
    landmark: str
    scans: int
    """How many had it placed by two observers or more."""
    mean: float
    """The distance between two observers' points, in mm."""
    largest: float


def review_queue(folder: Path) -> list[Capture]:
    """The study's scans and photographs, worst first."""
    captures = store.stored_material(folder).captures.values()
    return sorted(captures, key=lambda each: (_WORST_FIRST.index(each.marking.verdict), each.marking.quality))


def load_capture(folder: Path, key: int) -> Capture:
    with transaction(folder) as database:
        return _capture(database, key)


def move(folder: Path, key: int, landmark: str, point: Sequence[float], observer: str = "") -> None:
    """Place a landmark, in the coordinates of the study's copy. A scan's surface follows at `refit`."""
    with transaction(folder, write=True) as database:
        marking = _capture(database, key).marking
        if landmark not in marking.names:
            raise InputError(f"This face has no landmark called {landmark}.")
        if len(point) != marking.points.shape[1] or not np.isfinite(point).all():
            raise InputError(f"{landmark} needs {marking.points.shape[1]} coordinates.")
        add_edits(database, key, [Edit(landmark, tuple(map(float, point)), observer.strip())])
        store.record(database, f"Moved {landmark}", key)


def undo(folder: Path, key: int) -> None:
    """Take back the last correction. It stays in the history."""
    with transaction(folder, write=True) as database:
        if not database.execute(
            """UPDATE edits SET undone = 1 WHERE key =
            (SELECT max(key) FROM edits WHERE observation = ? AND NOT undone AND NOT from_file)""",
            [key],
        ).rowcount:
            raise InputError("There is nothing to undo on this face.")
        store.record(database, "Undid a correction", key)


def refit(folder: Path, key: int) -> Capture:
    """Register the template to a scan again, through all the points that people have placed."""
    from analysis.study.captures.copies import load_scan
    from analysis.study.captures.marking import mark_scan

    capture = load_capture(folder, key)
    if capture.medium != "scan":
        raise InputError("Only scans have a surface to fit.")
    marking = mark_scan(load_scan(folder / FOLDER_NAME / capture.file_name), capture.given)
    with transaction(folder, write=True) as database:
        capture = replace(_capture(database, key), marking=marking)
        write_capture(database, capture)
        store.record(database, "Fitted the surface again", key)
    return capture


def pick_face(folder: Path, key: int, number: int) -> None:
    """Use one of a photograph's `marking.faces`, counted from 0."""
    with transaction(folder, write=True) as database:
        capture = _capture(database, key)
        faces = capture.marking.faces
        if faces is None or not 0 <= number < len(faces):
            raise InputError("This photograph has no such face.")
        picked = replace(capture.marking, verdict="good", reason="", points=faces[number])
        write_capture(database, replace(capture, marking=picked))
        # Corrections of another face in the picture do not apply to this one.
        database.execute("UPDATE edits SET undone = 1 WHERE observation = ?", [key])
        store.record(database, "Picked a face", key)


def agreement(captures: Iterable[Capture]) -> list[Agreement]:
    """By landmark, over the scans of known size, between each pair of observers' last placements."""
    distances: defaultdict[str, list[list[float]]] = defaultdict(list)
    for capture in captures:
        if capture.marking.units is None:
            continue
        last: defaultdict[str, dict[str, tuple[float, ...]]] = defaultdict(dict)
        for edit in (edit for edit in capture.edits if not edit.undone):
            last[edit.landmark][edit.observer] = edit.point
        for name, points in last.items():
            pairs = [
                dist(*pair) * MILLIMETRES[capture.marking.units] for pair in combinations(points.values(), 2)
            ]
            distances[name] += [pairs] if pairs else []
    return [
        Agreement(name, len(own), float(np.mean([np.mean(pairs) for pairs in own])), max(map(max, own)))
        for name in load_catalogue()
        if (own := distances[name])
    ]


def _capture(database: sqlite3.Connection, key: int) -> Capture:
    found = read_captures(database, key)
    if key not in found:
        raise InputError("That scan or photograph is no longer in the study.")
    return found[key]
