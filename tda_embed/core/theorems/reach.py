"""The theorem for a shape of reach at least α. Its check confirms, from the pairs alone, that

    N(δ) ⊂ K(σ₁) ⊂ R(r) ⊂ K(σ₂) ⊂ C(σ′₂),   with δ ≤ r < α and σ′₂ < α.

N, R and C are the nerves of geodesic balls, of Euclidean balls within the shape, and of whole Euclidean
balls. docs/theorem.md has the proof.
"""

from dataclasses import dataclass, field, replace
from math import asin, inf, pi, sqrt

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.core.bounds import up
from tda_embed.core.theorems.pairs import Pairs
from tda_embed.core.theorems.sampling import SamplingModel
from tda_embed.core.theorems.theorem import Rung, Rungs, Theorem, at_least, below


def least_chord(geodesic: Floats | float, reach: float) -> Floats:
    """φ(d) = 2α·sin(min(d, πα)/2α): no two points at geodesic distance d are closer in space."""
    if reach == inf:
        return np.asarray(geodesic)
    return np.asarray(2 * reach * np.sin(np.minimum(geodesic, pi * reach) / (2 * reach)))


def arc(chord: float, reach: float) -> float:
    """The longest geodesic between two points of the shape that are this far apart in space."""
    return chord if reach == inf else 2 * reach * asin(min(chord / (2 * reach), 1))


def projected_radius(radius: float, reach: float) -> float:
    """ψ: balls of this radius that meet anywhere meet on the shape once they grow to ψ."""
    if radius >= reach:
        return inf
    return radius * sqrt(2 / (1 + sqrt(1 - (radius / reach) ** 2)))


def dimensions(pairs: Pairs) -> tuple[int, int]:
    """p′ and p + 1: of the simplices that the first and the second rung must account for."""
    return max(pairs.max_degree, 1), pairs.max_degree + 1


@dataclass(frozen=True, kw_only=True)
class Reach(Theorem):
    """The shape's reach is at least `reach`, and all of it is within `covering_radius` of the sample.

    Attributes:
        sampling: The model that gave the covering radius, which then holds with its confidence only.
    """

    name = "reach"
    scale_name = "reach"
    scale_symbol = "α"

    reach: float
    sampling: SamplingModel | None = field(default=None, repr=False)  # it is printed with its probability

    def check(self, pairs: Pairs, delta: float, rungs: Rungs) -> str | None:
        first, second = rungs
        inner, r = first.sigma_double_prime, second.sigma_double_prime
        outer = [pairs.outer(rung.sigma, top) for rung, top in zip(rungs, dimensions(pairs), strict=True)]
        return (
            at_least("σ″₁ ≥ δ", inner, delta)
            or below("σ″₁ < α", inner, self.reach)
            or at_least("σ₁ ≥ the radius that holds N(σ″₁)", first.sigma, self.first_sigma(pairs, inner))
            or at_least("σ′₁ ≥ the radius that holds K(σ₁)", first.sigma_prime, outer[0])
            or below("σ′₁ < α", first.sigma_prime, self.reach)
            or at_least("σ″₂ ≥ the radius that holds K(σ₁) on the shape", r, self.middle(pairs, first))
            or below("σ″₂ < α", max(r, self.by_projection(first)), self.reach)
            or at_least("σ₂ ≥ the radius that holds R(σ″₂)", second.sigma, self.second_sigma(pairs, first, r))
            or at_least("σ₂ ≥ σ₁", second.sigma, first.sigma)
            or at_least("σ′₂ ≥ the radius that holds K(σ₂)", second.sigma_prime, outer[1])
            or below("σ′₂ < α", second.sigma_prime, self.reach)
        )

    def chord(self, lower: Floats) -> Floats:
        """a: from lo to a lower bound on the straight-line distance."""
        return least_chord(lower, self.reach) if self.kind == "geodesic" else lower

    def first_sigma(self, pairs: Pairs, delta: float) -> float:
        """N(δ) ⊂ K(σ₁)."""
        return pairs.holding(delta, 2 * delta, dimensions(pairs)[0], self.chord)

    def by_projection(self, first: Rung) -> float:
        """An r with K(σ₁) ⊂ R(r), from ψ."""
        return max(first.sigma_double_prime, up(projected_radius(first.sigma_prime, self.reach)))

    def middle(self, pairs: Pairs, first: Rung) -> float:
        """The least such r. If only the edges of K(σ₁) count, geodesic midpoints do better than ψ."""
        if self.kind == "geodesic" and pairs.max_degree <= 1:
            return max(first.sigma_double_prime, first.sigma_prime)
        return self.by_projection(first)

    def second_sigma(self, pairs: Pairs, first: Rung, r: float) -> float:
        """R(r) ⊂ K(σ₂)."""
        longest, top = 2 * (arc(r, self.reach) if self.kind == "geodesic" else r), dimensions(pairs)[1]
        sigma, projected = pairs.holding(r, longest, top, self.chord), self.by_projection(first)
        if r >= projected:
            return sigma
        # Midpoints need true geodesics. Chords given as geodesics must be safe too, so prove that case also.
        return max(sigma, pairs.holding(projected, 2 * projected, top))

    def objection(self, size: int) -> str | None:
        if self.sampling and self.sampling.samples_needed(self.reach, self.covering_radius) > size:
            return "The sampling model does not give that covering radius."
        return None

    def least_rungs(self, pairs: Pairs, delta: float) -> Rungs:
        """Each a hair up, so that they pass on another processor too. Midpoints serve only if ψ does not."""
        sigma = up(self.first_sigma(pairs, up(delta)))
        first = Rung(up(delta), sigma, up(pairs.outer(sigma, dimensions(pairs)[0])))

        def second(r: float) -> Rung:
            sigma = max(first.sigma, up(self.second_sigma(pairs, first, r)))
            return Rung(r, sigma, up(pairs.outer(sigma, dimensions(pairs)[1])))

        projected, least = second(up(self.by_projection(first))), up(self.middle(pairs, first))
        if projected.sigma_prime < self.reach or least == projected.sigma_double_prime:
            return first, projected
        by_midpoints = second(least)
        return first, by_midpoints if by_midpoints.sigma_prime < self.reach else projected

    def restated(self, scale: float, covering_radius: float) -> "Reach":
        return replace(self, reach=scale, covering_radius=covering_radius, sampling=None)

    @property
    def probability(self) -> tuple[float, str] | None:
        return (self.sampling.confidence, str(self.sampling)) if self.sampling else None
