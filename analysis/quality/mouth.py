"""Open mouths, which would otherwise take over the first principal component."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.arrays import Floats, Mask, Shapes
from analysis.quality.fitting import lengths
from analysis.quality.reference import Reference, robust_sd
from analysis.template.catalogue import region_indices

# Relaxed lips part by up to about 3 mm.
PARTED_MM = 4.0
# Without the lips' inner edges only their joint height shows, and full lips raise that too.
TALL_MM, TALL_SD = 5.0, 2.5
_LOWER_LIP = ("li", "stoi")


@dataclass(frozen=True, eq=False)
class Gape:
    """How to tell from one pair of landmarks that a mouth is open."""

    upper: int
    lower: int
    usual: float
    limit: float
    """How much further apart than usual the pair may be in a closed mouth."""
    certain: bool
    """False if full lips would look the same."""
    moving: Mask
    """(landmarks,): the lower lip and the jaw."""

    def excess(self, points: Shapes) -> Floats:
        """How much further apart than usual the pair is, in faces that lie over the reference."""
        return lengths(points[:, self.upper] - points[:, self.lower]) - self.usual


def find_gape(names: Sequence[str], reference: Reference) -> Gape | None:
    """None if the landmarks do not span the lips."""
    upper = next((name for name in ("sto", "ls") if name in names), None)
    lower = next((name for name in ("stoi", "li") if name in names), None)
    if upper is None or lower is None:
        return None
    certain = lower == "stoi" and upper == "sto"
    if not certain and "ls" in names:
        # A lone stomion is placed midway between parted lips, and would show half of the gap.
        upper = "ls"
    top, bottom = names.index(upper), names.index(lower)
    sample = reference.residuals[:, [top, bottom]] + reference.shape[[top, bottom]]
    heights = lengths(sample[:, 0] - sample[:, 1])
    limit = PARTED_MM * reference.millimetre
    if not certain:
        limit = max(TALL_MM * reference.millimetre, TALL_SD * float(robust_sd(heights)))
    moving = np.array([name in _LOWER_LIP or name.startswith(("lowerLip", "lowerEdge")) for name in names])
    moving[region_indices(names, "jaw")] = True
    usual = float(lengths(reference.shape[top] - reference.shape[bottom]))
    return Gape(top, bottom, usual, limit, certain, moving)
