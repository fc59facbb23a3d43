"""From measured entries to bounds that the true distances obey.

    lo = (D − e)/(1 + rel)  ≤  d  ≤  (D + e)/(1 − rel) = hi

Here e is the noise plus the rounding, doubled for points since both ends of a pair may move.
A certificate's truth depends on this module.
"""

from dataclasses import dataclass
from math import inf, pi

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.input.sample import Sample

# Every bound moves outwards by this fraction. It is far more than all our float64 arithmetic can lose.
SLACK = 1e-10


def least_chord(geodesic: Floats | float, reach: float) -> Floats:
    """φ(d) = 2α·sin(min(d, πα)/2α): no two points at geodesic distance d are closer in space."""
    if reach == inf:
        return np.asarray(geodesic)
    return np.asarray(2 * reach * np.sin(np.minimum(geodesic, pi * reach) / (2 * reach)))


@dataclass(frozen=True)
class Uncertainty:
    """How far the entries of a sample may be from the truth. The bounds rise with the entry."""

    sample: Sample
    noise: float = 0.0
    relative_noise: float = 0.0

    def lower(self, entries: Floats) -> Floats:
        known = np.where(entries == inf, self.sample.cutoff, entries)
        return np.maximum(known * (1 - SLACK) - self._error(known), 0) / (1 + self.relative_noise)

    def upper(self, entries: Floats) -> Floats:
        return (entries * (1 + SLACK) + self._error(entries)) / (1 - self.relative_noise)

    def among(self, indices: Integers) -> "Bounds":
        entries = self.sample.among(indices)
        lower, upper = self.lower(entries), self.upper(entries)
        np.fill_diagonal(upper, 0)
        return Bounds(entries, lower, upper)

    @property
    def displacement(self) -> float:
        """η: how far a measured point may be from the shape. A matrix has no measured points."""
        return self.noise + self.sample.rounding if self.sample.kind == "points" else 0.0

    def _error(self, entries: Floats) -> Floats | float:
        if self.sample.kind == "points":
            return 2 * self.displacement * (1 + SLACK)
        rounding: Floats | float = self.sample.rounding
        if self.sample.relative_rounding < inf:
            with np.errstate(invalid="ignore"):  # 0 × ∞, which fmin passes over
                rounding = np.fmin(rounding, self.sample.relative_rounding * entries)
        return (self.noise + rounding) * (1 + SLACK)


@dataclass(frozen=True, eq=False)
class Bounds:
    """The entries among some points, and lo and hi for each pair."""

    entries: Floats
    lower: Floats
    upper: Floats
