"""Time and peak memory of reading a large CSV, beside pandas.read_csv on the same file.

Each reading runs in a process of its own, so that its peak memory is its own. pandas only parses the
cells; Faceatlas also finds the header, groups the rows and checks the points.
"""

import argparse
import multiprocessing
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import psutil

LANDMARKS = 73
TARGET_SECONDS = 20
TARGET_BYTES = 2e9


def write_cohort(path: Path, subjects: int, decimals: int | None) -> None:
    import polars as pl

    points = np.random.default_rng(0).normal(0, 40, (subjects, LANDMARKS, 3))
    ids = pl.Series("id", [f"S{number:06}" for number in range(subjects)])
    if path.stem == "long":
        frame = pl.DataFrame(points.reshape(-1, 3), schema=list("xyz"))
        frame.insert_column(0, pl.Series("landmark", np.tile(np.arange(1, LANDMARKS + 1), subjects)))
        ids = ids.gather(np.repeat(np.arange(subjects), LANDMARKS))
    else:
        titles = [f"{axis}{number}" for number in range(1, LANDMARKS + 1) for axis in "xyz"]
        frame = pl.DataFrame(points.reshape(subjects, -1), schema=titles)
    frame.insert_column(0, ids).write_csv(path, float_precision=decimals)


def peak_bytes() -> int:
    if sys.platform == "win32":
        return int(psutil.Process().memory_info().peak_wset)
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def measure(reader: str, path: Path, subjects: int) -> tuple[float, float, int]:
    """Seconds on the clock, seconds of CPU, and peak resident bytes."""
    if reader == "pandas":
        import pandas
    else:
        from analysis.io import read_landmarks
    start, cpu = time.perf_counter(), time.process_time()
    if reader == "pandas":
        count = pandas.read_csv(path).select_dtypes("float").size
    else:
        count = read_landmarks([path]).blocks[0].points.size
    result = time.perf_counter() - start, time.process_time() - cpu, peak_bytes()
    if count != subjects * LANDMARKS * 3:
        raise SystemExit(f"{reader} read {count:,} coordinates from {path.name}")
    return result


def main(subjects: int = 100_000, decimals: int | None = None) -> bool:
    """Print the figures, and return whether they meet the targets."""
    met = True
    context = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool,
    ):
        for layout in ("long", "wide"):
            path = Path(folder, f"{layout}.csv")
            pool.submit(write_cohort, path, subjects, decimals).result()
            print(f"{layout} CSV, {subjects:,} × {LANDMARKS} × 3, {path.stat().st_size / 1e6:.0f} MB")
            ours, peer = (
                pool.submit(measure, name, path, subjects).result() for name in ("faceatlas", "pandas")
            )
            for name, (seconds, cpu, peak) in (("Faceatlas", ours), ("pandas.read_csv", peer)):
                print(f"  {name:<16}{seconds:6.1f} s {cpu:6.1f} s of CPU {peak / 1e9:5.2f} GB")
            print(
                f"  {'ratio':<16}{ours[0] / peer[0]:6.2f}   {ours[1] / peer[1]:6.2f} "
                f"{ours[2] / peer[2]:14.2f}"
            )
            met &= ours[0] < TARGET_SECONDS and ours[2] < TARGET_BYTES
            path.unlink()
    print(f"Under {TARGET_SECONDS} s and {TARGET_BYTES / 1e9:.0f} GB: {'yes' if met else 'NO'}")
    return met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--subjects", type=int, default=100_000)
    parser.add_argument("--decimals", type=int, help="round the coordinates (default: all 17 digits)")
    sys.exit(not main(**vars(parser.parse_args())))
