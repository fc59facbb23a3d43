"""The interleaving check. It confirms, from the pairs alone, that

    N(δ) ⊂ K(σ₁) ⊂ R(r) ⊂ K(σ₂) ⊂ C_M(σ′₂),   with δ ≤ r < α and σ′₂ < α,

so that the bars alive from σ₁ to σ₂ are the cohomology of the shape. docs/theorem.md has the proof.
A certificate's truth depends on this module, whichever rule proposed the radii.
"""

from dataclasses import dataclass
from math import asin, inf, sqrt

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.input.bounds import SLACK, Bounds, least_chord
from tda_embed.radii.envelope import envelope, spread


@dataclass(frozen=True)
class Rung:
    """The complex at radius σ holds the shape's own complex at σ″, and lies in its complex at σ′."""

    sigma_double_prime: float
    sigma: float
    sigma_prime: float


Rungs = tuple[Rung, Rung]


@dataclass(frozen=True)
class Failure:
    """An inequality that does not hold, and its two sides."""

    inequality: str
    left: float
    right: float

    def __str__(self) -> str:
        return f"{self.inequality} fails ({self.left:.4g} against {self.right:.4g})"


@dataclass(frozen=True, eq=False)
class Pairs:
    """For each pair of landmarks: the distance x that the complex is built on, and lo and hi."""

    built: Floats
    lower: Floats
    upper: Floats

    @classmethod
    def of(cls, built: Floats, bounds: Bounds) -> "Pairs":
        above = ~np.tri(len(built), dtype=bool)
        return cls(built[above], bounds.lower[above], bounds.upper[above])


def up(value: float) -> float:
    """Past any error of the arithmetic behind the value, the engine's included."""
    return value * (1 + SLACK)


def projected_radius(radius: float, reach: float) -> float:
    """ψ: balls of this radius that meet anywhere meet on the shape once they grow to ψ."""
    if radius >= reach:
        return inf
    return radius * sqrt(2 / (1 + sqrt(1 - (radius / reach) ** 2)))


def arc(radius: float, reach: float) -> float:
    """The longest geodesic between two points of the shape that are `radius` apart in space."""
    return radius if reach == inf else 2 * reach * asin(min(radius / (2 * reach), 1))


@dataclass(frozen=True, eq=False)
class Interleaving:
    """The least radii that each inclusion allows, and the verdict on a proposal.

    Attributes:
        covering_radius: δ of the landmarks, not of the whole sample.
        geodesic: Whether lo and hi bound geodesic distances or straight-line ones.
        cech: Whether K is the Čech complex, in which case `pairs.built` must be Euclidean, or Rips.
    """

    pairs: Pairs
    reach: float
    covering_radius: float
    max_degree: int
    geodesic: bool
    cech: bool

    def check(self, rungs: Rungs) -> Failure | None:
        """The first inequality that fails, or None if the rungs prove the theorem. A NaN fails."""
        first, second = rungs
        delta, r = first.sigma_double_prime, second.sigma_double_prime
        return (
            _at_least("σ″₁ ≥ δ", delta, self.covering_radius)
            or _below("σ″₁ < α", delta, self.reach)
            or _at_least("σ₁ ≥ the radius that holds N(σ″₁)", first.sigma, self.least_first_sigma(delta))
            or _at_least("σ′₁ ≥ the radius that holds K(σ₁)", first.sigma_prime, self.outer(first.sigma, 1))
            or _below("σ′₁ < α", first.sigma_prime, self.reach)
            or _at_least("σ″₂ ≥ the radius that holds K(σ₁) on the shape", r, self.middle_radii(first)[-1])
            or _below("σ″₂ < α", max(r, self.middle_radii(first)[0]), self.reach)
            or _at_least("σ₂ ≥ the radius that holds R(σ″₂)", second.sigma, self.least_second_sigma(first, r))
            or _at_least("σ₂ ≥ σ₁", second.sigma, first.sigma)
            or _at_least("σ′₂ ≥ the radius that holds K(σ₂)", second.sigma_prime, self.outer(second.sigma, 2))
            or _below("σ′₂ < α", second.sigma_prime, self.reach)
            or _squarable(first.sigma)
            or _squarable(second.sigma)
        )

    def least_first_sigma(self, delta: float) -> float:
        """N(δ) ⊂ K(σ₁)."""
        return self._holding(delta, 2 * delta, self._spread(1), self.geodesic)

    def middle_radii(self, first: Rung) -> list[float]:
        """Least values of r for K(σ₁) ⊂ R(r): by ψ, and then by geodesic midpoints if K(σ₁) is a graph."""
        radii = [up(projected_radius(first.sigma_prime, self.reach))]
        if self.geodesic and self.max_degree <= 1:
            radii.append(first.sigma_prime)
        return [max(first.sigma_double_prime, radius) for radius in radii]

    def least_second_sigma(self, first: Rung, r: float) -> float:
        """R(r) ⊂ K(σ₂)."""
        theta = self._spread(2)
        sigma = self._holding(r, 2 * (arc(r, self.reach) if self.geodesic else r), theta, self.geodesic)
        by_projection = self.middle_radii(first)[0]
        if r >= by_projection:
            return sigma
        # Midpoints need true geodesics. Chords given as geodesics must be safe too, so prove that case also.
        return max(sigma, self._holding(by_projection, 2 * by_projection, theta, geodesic=False))

    def outer(self, sigma: float, rung: int) -> float:
        """K(σ) ⊂ C_M(σ′): the least σ′."""
        inside = ~(self.pairs.built > 2 * up(sigma))
        chords = self.pairs.upper[inside]
        if self.cech:
            return up(envelope(self.pairs.built[inside], chords, up(sigma), self._spread(rung)))
        return up(self._spread(rung) * float(chords.max(initial=0)))

    def _holding(self, radius: float, longest: float, theta: float, geodesic: bool) -> float:
        """The least σ at which K has every simplex of this true radius whose edges are at most `longest`."""
        inside = self.pairs.lower <= up(longest)
        built, lower = self.pairs.built[inside], self.pairs.lower[inside]
        if self.cech:
            return up(envelope(least_chord(lower, self.reach) if geodesic else lower, built, radius, theta))
        return up(float(built.max(initial=0)) / 2)

    def _spread(self, rung: int) -> float:
        """Simplices have up to p + 2 vertices, but from p = 1 on the first rung needs only p + 1."""
        return spread(max(self.max_degree + rung, 2))


def _at_least(inequality: str, left: float, right: float) -> Failure | None:
    return None if left >= right else Failure(inequality, left, right)


def _below(inequality: str, left: float, right: float) -> Failure | None:
    return None if left < right else Failure(inequality, left, right)


def _squarable(sigma: float) -> Failure | None:
    """The Čech kernel squares lengths, and is accurate only while that neither overflows nor vanishes."""
    return _below("σ < 1e130", sigma, 1e130) or _at_least("σ = 0 or σ ≥ 1e-130", sigma or 1, 1e-130)
