"""CPU time and peak memory of large analyses, each in a process of its own with an empty cache.

Every job also runs at a tenth of its size, to show how it grows.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import psutil

PEER_CASE, PEER_TARGET = (10_000, 19), 1.5
LANDMARK_CASE, LANDMARK_SECONDS, LANDMARK_BYTES = (100_000, 73), 15, 2e9
SURFACES, SURFACE_SECONDS, SURFACE_BYTES = 5_000, 30, 3e9
HELP_SECONDS = 0.3
# Ten times the data may cost this many times the time or memory: sorting grows a little faster than the data.
GROWTH = 12
HOLE_MM, SCAN_NOISE_MM = 15, 0.1
THREADS = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.peak_bytes / 1e9:.2f} GB"


def cost_since(start: float) -> Cost:
    if sys.platform == "win32":
        peak = psutil.Process().memory_info().peak_wset
    else:
        import resource

        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.process_time() - start, peak)


def apart(job: Callable[..., Cost], *arguments: object) -> Cost:
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(THREADS, FACEATLAS_HOME=home)
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            return pool.submit(job, *arguments).result()


def write_faces(path: Path, count: int, landmarks: int) -> Cost:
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
    return cost_since(0)


def command(*words: object) -> Cost:
    """All of `faceatlas analyze`, from the start of the interpreter."""
    from dashboard.cli import main as faceatlas

    with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
        if faceatlas(["analyze", *map(str, words)]):
            raise RuntimeError(f"faceatlas analyze failed on {words}")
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


def report(name: str, cost: Cost, tenth: Cost, seconds: float, most_bytes: float) -> bool:
    slower, larger = cost.seconds / tenth.seconds, cost.peak_bytes / tenth.peak_bytes
    print(f"{name}: {cost} (target {seconds} s, {most_bytes / 1e9:.0f} GB)")
    print(f"  a tenth of it: {tenth}, so the time grows {slower:.1f} times and the memory {larger:.1f}")
    return cost.seconds < seconds and cost.peak_bytes < most_bytes and max(slower, larger) < GROWTH


def main() -> bool:
    """Print the figures, and return whether they meet the targets."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "faces.csv")
        apart(write_faces, path, *PEER_CASE)
        ours, theirs = apart(command, path, "--json"), apart(peer, path)
        faster = theirs.seconds / ours.seconds
        print(
            f"analyze --json, {PEER_CASE[0]:,} × {PEER_CASE[1]}: {ours.seconds:.1f} s, ktch's alignment "
            f"{theirs.seconds:.1f} s, {faster:.1f} times faster (target {PEER_TARGET})"
        )
        count, landmarks, costs = *LANDMARK_CASE, []
        for each in (count, count // 10):
            apart(write_faces, path, each, landmarks)
            costs.append(apart(command, path, "--region", "all"))
    met = [
        faster >= PEER_TARGET,
        report(f"analyze, {count:,} × {landmarks}", costs[0], costs[1], LANDMARK_SECONDS, LANDMARK_BYTES),
    ]
    whole, tenth = apart(dense, SURFACES), apart(dense, SURFACES // 10)
    met.append(report(f"{SURFACES:,} dense surfaces", whole, tenth, SURFACE_SECONDS, SURFACE_BYTES))
    print(f"faceatlas --help: {(waited := help_seconds()):.2f} s (target {HELP_SECONDS} s)")
    met.append(waited < HELP_SECONDS)
    print(f"All targets met: {'yes' if all(met) else 'NO'}")
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
