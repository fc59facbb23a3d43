"""From measured entries to bounds that the true distances obey.

    lo = (D − e)/(1 + rel)  ≤  d  ≤  (D + e)/(1 − rel) = hi

Here e is the noise plus the rounding, doubled for points since both ends of a pair may move.
A certificate's truth depends on this module.
"""

from dataclasses import dataclass
from math import inf, pi

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.input.sample import Kind

# Every bound moves outwards by this fraction. It is far more than all our float64 arithmetic can lose.
SLACK = 1e-10


def least_chord(geodesic: Floats | float, reach: float) -> Floats:
    """φ(d) = 2α·sin(min(d, πα)/2α): no two points at geodesic distance d are closer in space."""
    if reach == inf:
        return np.asarray(geodesic)
    return np.asarray(2 * reach * np.sin(np.minimum(geodesic, pi * reach) / (2 * reach)))


@dataclass(frozen=True, eq=False)
class Bounds:
    """Entries of the input, with lo and hi for each."""

    entries: Floats
    lower: Floats
    upper: Floats


@dataclass(frozen=True, kw_only=True)
class Uncertainty:
    """How far the entries may be from the truth. The last two fields are those of a `Sample`."""

    kind: Kind = "geodesic"
    noise: float = 0.0
    relative_noise: float = 0.0
    rounding: float = 0.0
    cutoff: float = inf

    def bounds(self, entries: Floats) -> Bounds:
        """For entries between distinct points. Both bounds rise with the entry."""
        known = entries if self.cutoff == inf else np.where(entries == inf, self.cutoff, entries)
        error = (2 if self.kind == "points" else 1) * (self.noise + self.rounding) * (1 + SLACK)
        lower, upper = np.asarray(known * (1 - SLACK)), np.asarray(entries * (1 + SLACK))
        lower -= error
        upper += error
        np.maximum(lower, 0, out=lower)
        if self.relative_noise:
            lower /= 1 + self.relative_noise
            upper /= 1 - self.relative_noise
        return Bounds(entries, lower, upper)

    @property
    def displacement(self) -> float:
        """η: how far a measured point may be from the shape. A matrix has no measured points."""
        return self.noise + self.rounding if self.kind == "points" else 0.0
