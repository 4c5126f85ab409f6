"""Faults planted in the real cohorts. `python -m tests.quality.planting` prints the check's rates."""

from collections import Counter
from pathlib import Path

import numpy as np

from analysis.quality.check import check
from analysis.quality.faults import Kind
from analysis.study.source import load_cohort

FAULTS = {
    "missing": Kind.MISSING,
    "mirrored": Kind.MIRRORED,
    "left-right swap": Kind.SWAPPED,
    "any swap": Kind.SWAPPED,
    "units": Kind.UNITS,
    "duplicate": Kind.DUPLICATE,
    "point 25 mm off": Kind.MISPLACED,
    "point 50 mm off": Kind.MISPLACED,
    "shuffled": Kind.SCRAMBLED,
}
PAIRS = [("enR", "enL"), ("exR", "exL"), ("chR", "chL"), ("cphR", "cphL")]


def real_cohorts(data):
    """Points in mm (for photographs, with eye corners 90 mm apart on average) and names, by cohort."""
    cohorts = {}
    for label, path in {
        "White, 3D": "cohort3d_white2019/manual_mean_long.csv",
        "London, 2D": "cohort2d_london/landmarks_long.csv",
    }.items():
        cohort = load_cohort(data / path)
        points, names = cohort.points, cohort.landmarks
        if not cohort.in_mm:
            eyes = points[:, names.index("exR")] - points[:, names.index("exL")]
            points = points * 90 / np.linalg.norm(eyes, axis=1).mean()
        cohorts[label] = (points, names)
    return cohorts


def plant(fault, shapes, row, names, rng):
    """Spoil one row in place. Returns the landmarks that a finding should name."""
    shape = shapes[row]
    one, other = (int(index) for index in rng.choice(len(names), 2, replace=False))
    if fault == "missing":
        shape[one] = np.nan
        return {one}
    if "swap" in fault:
        if fault == "left-right swap":
            one, other = (names.index(name) for name in PAIRS[rng.integers(len(PAIRS))])
        shape[[one, other]] = shape[[other, one]]
        return {one, other}
    if "off" in fault:
        direction = rng.standard_normal(shape.shape[1])
        shape[one] += float(fault.split()[1]) * direction / np.linalg.norm(direction)
        return {one}
    if fault == "mirrored":
        shape[:, rng.integers(shape.shape[1])] *= -1
    elif fault == "units":
        shape *= rng.choice([0.1, 0.001, 10, 1 / 25.4])
    elif fault == "duplicate":
        shape[:] = shapes[0]
    else:
        rng.shuffle(shape)
    return set()


def rates(points, names, size, trials, seed=0, named=True, share=0.2):
    """Counts over random sub-cohorts in which about `share` of the people have one fault each."""
    rng, counts = np.random.default_rng(seed), Counter()
    labels = names if named else [str(number) for number in range(len(names))]
    for _ in range(trials):
        shapes = points[rng.choice(len(points), size, replace=False)]
        rows = 1 + rng.choice(size - 1, round(share * size), replace=False)
        planted = {int(row): str(rng.choice(list(FAULTS))) for row in rows}
        where = {row: plant(fault, shapes, row, names, rng) for row, fault in planted.items()}
        faults = check(shapes, labels, [str(row) for row in range(size)]).faults
        for row in range(size):
            found, fault = faults.get(row, ()), planted.get(row, "sound")
            counts[fault, "all"] += 1
            counts[fault, "flagged"] += bool(found)
            counts[fault, "left out"] += any(each.clear for each in found)
            counts[fault, "named"] += any(
                each.kind is FAULTS.get(fault) and set(each.landmarks) == where[row] for each in found
            )
    return counts


def main():
    for label, (points, names) in real_cohorts(
        Path(__file__).resolve().parents[3] / "shared" / "data"
    ).items():
        for named in (True, False):
            sizes = [size for size in (8, 20, 41, 100) if size <= len(points)]
            results = [rates(points, names, size, 2000 // size, named=named) for size in sizes]
            print(
                f"\n{label}, {'named' if named else 'unnamed'}: % left out / flagged / rightly named (cases)"
            )
            print(" " * 16 + "".join(f"{f'n = {size}':>27}" for size in sizes))
            for fault in ["sound", *FAULTS]:
                cells = [
                    "/".join(
                        f"{100 * c[fault, w] / c[fault, 'all']:.1f}" for w in ("left out", "flagged", "named")
                    )
                    + f" ({c[fault, 'all']})"
                    for c in results
                ]
                print(f"{fault:16}" + "".join(f"{cell:>27}" for cell in cells))


if __name__ == "__main__":
    main()
