"""A claim on finer landmarks, by Rips on the input, with variants under the weakest hypotheses that pass."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from math import inf

import numpy as np

from tda_embed.arrays import Floats, largest_finite
from tda_embed.core import Claim
from tda_embed.core.bounds import up
from tda_embed.core.theorems import Theorem
from tda_embed.core.theorems.pairs import Pairs
from tda_embed.core.theorems.theorem import Rungs
from tda_embed.figures import rounded_down, rounded_up
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.forecast import most_landmarks
from tda_embed.search.landmarks import FarthestPoints
from tda_embed.search.rungs import is_promising, last_passing, stays_below_scale

FINE_LANDMARKS, _MOST_FINE_LANDMARKS = 400, 3000
_TOLERANCE = 9e-4  # below the step from one number of three digits to the next


class _SortedPairs(Pairs):
    """For Rips on the input itself, in rising order. Both bounds rise too, so one pair speaks for many."""

    def holding(
        self, radius: float, longest: float, dimension: int, chord: Callable[[Floats], Floats] = np.asarray
    ) -> float:
        return self._last(self.lower, up(longest)).holding(radius, longest, dimension, chord)

    def outer(self, sigma: float, dimension: int) -> float:
        return self._last(self.built, 2 * up(sigma)).outer(sigma, dimension)

    def _last(self, values: Floats, limit: float) -> Pairs:
        """The last pair whose value is within the limit, if there is one."""
        count = int(values.searchsorted(limit, "right"))
        last = slice(max(count - 1, 0), count)
        return Pairs(self.built[last], self.lower[last], self.upper[last], self.max_degree, False)


def finer_count(order: FarthestPoints, claim: Claim, budget: Budget) -> int:
    """Several times as many landmarks as the claim has."""
    wanted = int(np.clip(4 * len(claim.landmarks), FINE_LANDMARKS, _MOST_FINE_LANDMARKS))
    return min(order.sample.size, most_landmarks(budget), wanted)


def finer_claim(order: FarthestPoints, count: int, claim: Claim) -> Claim | None:
    """The same on the first `count` landmarks. None if it has no prospect."""
    theorem, max_degree = claim.theorem, claim.max_degree
    farthest = order.radius(count)
    if count > 2 * FINE_LANDMARKS:  # more pairs only make the check harder, so a few can show that it fails
        few = order.entries(FINE_LANDMARKS)
        if not is_promising(
            theorem, Pairs.of(few, few, theorem, max_degree, False), theorem.landmark_radius(farthest)
        ):
            return None
    bounds = theorem.bounds(_sorted(order.entries(count)[~np.tri(count, dtype=bool)]))
    pairs = _SortedPairs(bounds.entries, bounds.lower, bounds.upper, max_degree, False)

    @cache
    def passes(candidate: Theorem) -> bool:
        return is_promising(candidate, pairs, candidate.landmark_radius(farthest))

    def promising(candidates: list[Theorem]) -> list[tuple[float, float, Rungs]]:
        """Those whose radii stay below their scale."""
        least = ((each, each.least_rungs(pairs, each.landmark_radius(farthest))) for each in candidates)
        return [
            (each.scale, each.covering_radius, rungs)
            for each, rungs in least
            if stays_below_scale(each, rungs)
        ]

    if not (stated := promising([theorem])):
        return None
    delta = theorem.landmark_radius(farthest)
    size = max(delta, largest_finite(pairs.upper)) or 1.0
    weaker = _smaller_scales(theorem, passes, delta, size) + _larger_covering_radii(theorem, passes)
    return replace(
        claim,
        rungs=stated[0][2],
        landmarks=order.take(count),
        coordinates=None,
        filtration="rips",
        variants=tuple(promising(weaker)),
    )


def _sorted(entries: Floats) -> Floats:
    """By radix on 16 bits, and then by merging. On some processors numpy's quicksort takes thrice as long."""
    longest = largest_finite(entries) or 1.0
    keys = (np.minimum(entries, longest) / longest * 0xFFFF).astype(np.uint16)
    return np.sort(entries[np.argsort(keys, kind="stable")], kind="stable")


def _smaller_scales(
    theorem: Theorem, passes: Callable[[Theorem], bool], delta: float, size: float
) -> list[Theorem]:
    """The theorem with the least scale of three digits that passes, unless that is no gain."""

    def at(scale: float) -> Theorem:
        return theorem.restated(min(rounded_up(scale), theorem.scale), theorem.covering_radius)

    passing, failing = min(theorem.scale, 10 * size), max(delta, 1e-6 * min(size, theorem.scale))
    least = at(last_passing(lambda scale: passes(at(scale)), passing, failing, _TOLERANCE))
    return [least] if least.scale < theorem.scale else []


def _larger_covering_radii(theorem: Theorem, passes: Callable[[Theorem], bool]) -> list[Theorem]:
    """Likewise with the greatest covering radius."""

    def at(radius: float) -> Theorem:
        return theorem.restated(theorem.scale, rounded_down(radius))

    if theorem.scale == inf:
        return []
    passing = max(theorem.covering_radius, 1e-6 * theorem.scale)
    most = at(last_passing(lambda radius: passes(at(radius)), passing, theorem.scale, _TOLERANCE))
    return [most] if most.covering_radius > theorem.covering_radius else []
