"""From measured entries D to bounds that the true distances d obey.

    lo = (D − e)/(1 + rel)  ≤  d  ≤  (D + e)/(1 − rel) = hi

Here e is the noise plus the rounding, doubled for points since both ends of a pair may move.
"""

from dataclasses import dataclass
from math import inf

import numpy as np

from tda_embed import options
from tda_embed.arrays import Floats
from tda_embed.core.entries import Entries
from tda_embed.errors import InputError
from tda_embed.figures import exactly

# Every bound moves outwards by this fraction. It is far more than all our float64 arithmetic can lose.
SLACK = 1e-10

_KINDS = {"geodesic": "geodesic distances", "euclidean": "straight-line distances", "points": "points"}


def up(value: float) -> float:
    """Past any error of the arithmetic behind the value."""
    return value * (1 + SLACK)


@dataclass(frozen=True, eq=False)
class Bounds:
    """Entries of the input, with lo and hi for each."""

    entries: Floats
    lower: Floats
    upper: Floats


@dataclass(frozen=True, kw_only=True)
class Uncertainty:
    """How far the entries may be from the truth. The user states the noise, and the input says the rest."""

    kind: options.Kind = "geodesic"
    noise: float = 0.0
    relative_noise: float = 0.0
    rounding: float = 0.0
    cutoff: float = inf

    def __post_init__(self) -> None:
        options.make_float64(self)
        if not (self.noise >= 0 and self.rounding >= 0 and self.cutoff >= 0 and 0 <= self.relative_noise < 1):
            raise InputError("No error or cutoff may be negative, and relative_noise must be below 1.")

    def bounds(self, entries: Floats) -> Bounds:
        """For entries between distinct points. Both bounds rise with the entry."""
        known = entries if self.cutoff == inf else np.where(entries == inf, self.cutoff, entries)
        error = up((2 if self.kind == "points" else 1) * (self.noise + self.rounding))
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

    def leaves_unbounded(self, sample: Entries) -> bool:
        """The entries only approximate geodesics, and no noise says how well."""
        return sample.approximate and not (self.noise or self.relative_noise)

    def __str__(self) -> str:
        """With every digit, since rounding a number could flatter it."""
        parts = [_KINDS[self.kind], f"noise ≤ {exactly(self.noise)}" if self.noise else "no noise"]
        if self.relative_noise:
            parts.append(f"relative noise ≤ {exactly(self.relative_noise)}")
        return ", ".join([*parts, f"rounding ≤ {exactly(self.rounding)}"])
