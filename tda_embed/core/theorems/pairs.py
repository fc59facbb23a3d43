"""What the pairs of landmarks say about whole simplices of K, the Čech or Rips complex that is computed.

If edge lengths u and v obey v² ≤ A·u² + B on every pair, with A, B ≥ 0, then the radii of each simplex's
smallest ball obey r_v² ≤ A·r_u² + B·ϑ². B is worked out here, so the choice of A needs no trust.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import frexp, inf, sqrt

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.core.bounds import Uncertainty, up
from tda_embed.majorant import majorant_slope

_STEPS = np.geomspace(2**-7, 2**4, 12_000)


@dataclass(frozen=True, eq=False)
class Pairs:
    """For each pair: the distance x that K is built on, and lo and hi. Čech needs a Euclidean x."""

    built: Floats
    lower: Floats
    upper: Floats
    max_degree: int
    cech: bool

    @classmethod
    def of(cls, built: Floats, entries: Floats, assumed: Uncertainty, max_degree: int, cech: bool) -> "Pairs":
        """From two square matrices."""
        above = ~np.tri(len(built), dtype=bool)
        bounds = assumed.bounds(entries[above])
        return cls(built[above], bounds.lower, bounds.upper, max_degree, cech)

    @classmethod
    def of_every_length(cls, near: float, assumed: Uncertainty, max_degree: int) -> "Pairs":
        """For Čech on any points at all: a check that passes here passes on their own pairs too.

        The lengths are cut into steps, the finest `near` a length. Two pairs stand for all in a step. They
        have its widest bounds, and x is its shortest length for one and its longest for the other.
        """
        ends = np.concatenate([[0], np.ldexp(_STEPS, frexp(near)[1]), [inf]])
        bounds = assumed.bounds(ends)
        lower, upper = np.tile(bounds.lower[:-1], 2), np.tile(bounds.upper[1:], 2)
        return cls(np.append(ends[:-1], ends[1:]), lower, upper, max_degree, True)

    def holding(
        self, radius: float, longest: float, dimension: int, chord: Callable[[Floats], Floats] = np.asarray
    ) -> float:
        """The least σ at which K has every simplex of this true radius whose edges are at most `longest`.

        Here and below, only simplices up to `dimension` count. `chord` turns lo into a bound on the chord.
        """
        inside = np.flatnonzero(self.lower <= up(longest))
        if self.cech:
            return up(envelope(chord(self.lower[inside]), self.built[inside], radius, theta(dimension)))
        return up(float(self.built[inside].max(initial=0)) / 2)

    def outer(self, sigma: float, dimension: int) -> float:
        """K(σ) ⊂ C(σ′): a bound σ′ on the true radius of every simplex of K(σ)."""
        inside = np.flatnonzero(~(self.built > 2 * up(sigma)))
        if self.cech:
            return up(envelope(self.built[inside], self.upper[inside], up(sigma), theta(dimension)))
        return up(theta(dimension) * float(self.upper[inside].max(initial=0)))


def theta(dimension: int) -> float:
    """ϑ: the radius of the regular simplex with unit edges, which none with shorter edges exceeds."""
    return sqrt(dimension / (2 * dimension + 2))


def envelope(u: Floats, v: Floats, radius: float, spread: float) -> float:
    """env(u → v)(radius): a bound on r_v for each simplex on these pairs with r_u ≤ radius, ϑ ≤ spread."""
    longest = float(v.max(initial=0))
    if not 0 < longest < inf or radius == inf:
        return spread * longest
    u2, v2 = np.concatenate([u, [0]]) ** 2, np.concatenate([v / longest, [0]]) ** 2
    slope = abs(majorant_slope(u2, v2, radius * radius / spread**2))
    return longest * sqrt(slope * radius * radius + float((v2 - slope * u2).max()) * spread**2)
