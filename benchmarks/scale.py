"""CPU time and peak memory of large analyses, each in a process of its own with an empty cache.

Every job also runs at a tenth of its size, to show how it grows.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np

from benchmarks.measuring import Cost, Row, apart, cost_since

PEER_CASE, PEER_TARGET = (10_000, 19), 1.5
LANDMARK_CASE, LANDMARK_SECONDS, LANDMARK_BYTES = (100_000, 73), 15, 2e9
SURFACES, SURFACE_SECONDS, SURFACE_BYTES = 5_000, 30, 3e9
IMPORT_SECONDS, HELP_SECONDS = 20, 0.3
# Ten times the data may cost this many times the time or memory: sorting grows a little faster than the data.
GROWTH = 12
HOLE_MM, SCAN_NOISE_MM = 15, 0.1


def write_faces(path: Path, count: int, landmarks: int) -> None:
    import polars as pl

    from analysis.template.schemes import builtin_schemes
    from benchmarks.procrustes import posed_faces

    scheme = "imm73" if landmarks == 73 else "farkas21"
    points, labels = (
        posed_faces(count, scheme)[:, -landmarks:],
        builtin_schemes()[scheme].landmarks[-landmarks:],
    )
    table = pl.DataFrame(points.reshape(-1, 3), schema=list("xyz"))
    table.insert_column(0, pl.Series("landmark", labels).gather(np.tile(np.arange(landmarks), count)))
    table.insert_column(0, pl.Series("id", np.repeat(np.arange(count), landmarks)))
    table.write_csv(path, float_precision=3)
    np.save(path.with_suffix(".npy"), points)


def command(*words: object) -> Cost:
    """All of a command, from the start of the interpreter."""
    from dashboard.cli import main as faceatlas

    with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
        if faceatlas(list(map(str, words))):
            raise RuntimeError(f"faceatlas failed on {words}")
    return cost_since(0)


def peer(path: Path) -> Cost:
    from ktch.landmark import GeneralizedProcrustesAnalysis

    points, start = np.load(path.with_suffix(".npy")), time.process_time()
    GeneralizedProcrustesAnalysis(n_dim=3).fit_transform(points.reshape(len(points), -1))
    return cost_since(start)


def dense(count: int) -> Cost:
    """The whole face with a hole in every scan: the atlas, its verdict and words, and the centroid faces."""
    from analysis import Settings, analyze
    from analysis.atlas.faces import Faces
    from analysis.atlas_cache import cache_for
    from analysis.cohort import Cohort
    from analysis.summary import summarise
    from analysis.template import load_template
    from analysis.template.faces import face_surfaces, typical_weights

    rng, template = np.random.default_rng(0), load_template()
    people = typical_weights(rng.uniform(3, 40, count), rng.choice(["female", "male"], count), rng)
    surfaces, filled = face_surfaces(people), np.empty((count, len(template.vertices)), dtype=bool)
    for surface, hole in zip(surfaces, filled, strict=True):
        surface += rng.normal(0, SCAN_NOISE_MM, surface.shape)
        hole[:] = np.linalg.norm(surface - rng.choice(surface), axis=1) < HOLE_MM
    names, ids = tuple(template.landmark_rows)[:73], tuple(map(str, range(count)))
    cohort = Cohort(
        "scans", ids, names, template.locate(names, surfaces), True, surfaces=surfaces, filled=filled
    )

    start = time.process_time()
    atlas = analyze(cohort, Settings(region="all", dense=True), cache_for("demo"))
    faces = Faces(atlas.cohort, keep_size=False)
    _ = atlas.verdict, summarise(atlas, faces), [faces.group(atlas.members(each)) for each in range(atlas.k)]
    return cost_since(start)


def help_seconds() -> float:
    """On the clock, as a user waits for it. The best of several runs leaves out the machine's other work."""
    seconds = []
    for _ in range(7):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "dashboard", "--help"], check=True, capture_output=True)
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def at_scale(name: str, cost: Cost, tenth: Cost, seconds: float, most_bytes: float) -> Iterator[Row]:
    within = cost.seconds < seconds and cost.peak_bytes < most_bytes
    yield Row(name, str(cost), "", f"{seconds} s, {most_bytes / 1e9:.0f} GB", within)
    slower, larger = cost.seconds / tenth.seconds, cost.peak_bytes / tenth.peak_bytes
    yield Row(
        f"{name}, against a tenth of it",
        f"{slower:.1f}× the time, {larger:.1f}× the memory",
        f"a tenth: {tenth}",
        f"{GROWTH}×",
        max(slower, larger) < GROWTH,
    )


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "faces.csv")
        apart(write_faces, path, *PEER_CASE)
        ours, theirs = apart(command, "analyze", path, "--json").seconds, apart(peer, path).seconds
        yield Row(
            f"All of `analyze --json`, {PEER_CASE[0]:,} × {PEER_CASE[1]}",
            f"{ours:.1f} s",
            f"ktch's alignment {theirs:.1f} s: {theirs / ours:.1f}×",
            f"{PEER_TARGET}×",
            theirs / ours >= PEER_TARGET,
        )
        count, landmarks, analyses, imports, loose = *LANDMARK_CASE, [], [], []
        for each in (count, count // 10):
            apart(write_faces, path, each, landmarks)
            imports.append(apart(command, "import", path, "--study", Path(folder, str(each))))
            analyses.append(apart(command, "analyze", Path(folder, str(each)), "--region", "all"))
            loose.append(apart(command, "analyze", path, "--region", "all"))
    yield from at_scale(
        f"`analyze` of a study, {count:,} × {landmarks}", *analyses, LANDMARK_SECONDS, LANDMARK_BYTES
    )
    yield Row("… straight from the CSV, reading included", str(loose[0]), f"a tenth: {loose[1]}")
    yield from at_scale(f"`import`, {count:,} × {landmarks}", *imports, IMPORT_SECONDS, LANDMARK_BYTES)
    whole, tenth = apart(dense, SURFACES), apart(dense, SURFACES // 10)
    yield from at_scale(f"{SURFACES:,} dense surfaces", whole, tenth, SURFACE_SECONDS, SURFACE_BYTES)
    waited = help_seconds()
    yield Row("`faceatlas --help`", f"{waited:.2f} s", "", f"{HELP_SECONDS} s", waited < HELP_SECONDS)
