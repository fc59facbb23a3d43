"""A claim on finer landmarks, by Rips on the input, with variants under the weakest hypotheses that pass."""

from dataclasses import replace
from math import inf

import numpy as np

from tda_embed.arrays import largest_finite
from tda_embed.core import Claim
from tda_embed.core.theorems import Theorem
from tda_embed.core.theorems.pairs import Pairs
from tda_embed.core.theorems.theorem import Rungs
from tda_embed.figures import rounded_down, rounded_up
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.forecast import most_landmarks
from tda_embed.search.landmarks import FarthestPoints
from tda_embed.search.rungs import is_promising, largest_covering_radius, last_passing, stays_below_scale

FINE_LANDMARKS, _MOST_FINE_LANDMARKS = 400, 3000
# The limits are bisected on this many pairs, which can miss the worst. So step back until all pairs pass.
_BISECTED_PAIRS = 3000
_STEPS_BACK = (1.005, 1.03, 1.1)


def finer_count(order: FarthestPoints, claim: Claim, budget: Budget) -> int:
    """Several times as many landmarks as the claim has."""
    wanted = int(np.clip(4 * len(claim.landmarks), FINE_LANDMARKS, _MOST_FINE_LANDMARKS))
    return min(order.sample.size, most_landmarks(budget), wanted)


def finer_claim(order: FarthestPoints, count: int, claim: Claim) -> Claim | None:
    """The same on the first `count` landmarks. None if it has no prospect."""
    theorem, max_degree = claim.theorem, claim.max_degree
    bounds = theorem.bounds(np.sort(order.entries(count)[~np.tri(count, dtype=bool)]))
    pairs, farthest = (
        Pairs(bounds.entries, bounds.lower, bounds.upper, max_degree, False),
        order.radius(count),
    )

    def promising(candidates: list[Theorem]) -> list[tuple[float, float, Rungs]]:
        """The first whose radii stay below its scale."""
        for candidate in candidates:
            rungs = candidate.least_rungs(pairs, candidate.landmark_radius(farthest))
            if stays_below_scale(candidate, rungs):
                return [(candidate.scale, candidate.covering_radius, rungs)]
        return []

    if not (stated := promising([theorem])):
        return None
    every = slice(None, None, 1 + len(pairs.built) // _BISECTED_PAIRS)
    few = replace(pairs, built=pairs.built[every], lower=pairs.lower[every], upper=pairs.upper[every])
    delta = theorem.landmark_radius(farthest)
    size = max(delta, largest_finite(pairs.upper)) or 1.0
    variants = promising(_smaller_scales(theorem, few, delta, size))
    variants += promising(_larger_covering_radii(theorem, few, delta))
    return replace(
        claim,
        rungs=stated[0][2],
        landmarks=order.take(count),
        coordinates=None,
        filtration="rips",
        variants=tuple(variants),
    )


def _smaller_scales(theorem: Theorem, pairs: Pairs, delta: float, size: float) -> list[Theorem]:
    def at(scale: float) -> Theorem:
        return theorem.restated(scale, theorem.covering_radius)

    passing, failing = min(theorem.scale, 10 * size), max(delta, 1e-6 * min(size, theorem.scale))
    least = last_passing(lambda scale: is_promising(at(scale), pairs, delta), passing, failing, 5e-3)
    scales = (rounded_up(least * step) for step in _STEPS_BACK)
    return [at(scale) for scale in scales if scale < theorem.scale]


def _larger_covering_radii(theorem: Theorem, pairs: Pairs, delta: float) -> list[Theorem]:
    if theorem.scale == inf:
        return []
    most, added_by_landmarks = largest_covering_radius(theorem, pairs), delta - theorem.covering_radius
    radii = (rounded_down(most / step - added_by_landmarks) for step in _STEPS_BACK)
    return [theorem.restated(theorem.scale, radius) for radius in radii if radius > theorem.covering_radius]
