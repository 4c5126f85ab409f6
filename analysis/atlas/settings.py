"""The choices that make an atlas."""

from dataclasses import dataclass

from analysis.atlas.filters import Condition

DEFAULT_K = 3
COVARIATES = ("age", "size")


@dataclass(frozen=True)
class Settings:
    region: str | None = None
    """None is the mouth where the landmarks include one, and otherwise all of them."""
    k: int | None = None
    """None is three clusters, as in the thesis, or two for the smallest cohorts."""
    components: int | None = None
    """How many components k-means uses. None is all."""
    keep_size: bool = False
    adjust: tuple[str, ...] = ()
    """Which of COVARIATES to take out of the shapes before PCA."""
    where: tuple[Condition, ...] = ()
    dense: bool = False
    """Analyse the region's whole surface and not only its landmarks. The cohort must have surfaces."""
