"""No metric fits the bounds if lo_ij > hi_ik + hi_kj for some triple."""

from dataclasses import dataclass, replace
from math import inf

import numpy as np

from tda_embed.arrays import Integers, largest_finite, read_only
from tda_embed.core.bounds import Uncertainty
from tda_embed.figures import rounded_up
from tda_embed.input import Sample
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.forecast import most_landmarks
from tda_embed.search.finer import FINE_LANDMARKS
from tda_embed.search.landmarks import FarthestPoints
from tda_embed.search.refutation.excess import Excess
from tda_embed.search.refutation.min_plus import worst_triples
from tda_embed.search.refutation.pivots import worst_through_nearest, worst_with_two_pivots
from tda_embed.search.refutation.stored import all_entries, is_square

EVERY_TRIPLE_UP_TO = 2000
# arccos and the Gram formula lose half their digits on short distances. An excess below this fraction
# of the long side, or of a typical distance, is theirs.
_TOLERANCE = 1e-6
_BYTES_PER_ENTRY = 60  # with those of the search for a gap


@dataclass(frozen=True)
class BrokenTriangle:
    """The way from `triple[0]` to `triple[2]` is shorter through `triple[1]`.

    Attributes:
        noise: The least `noise` that would explain this triple, the worst one found.
    """

    triple: tuple[int, int, int]
    noise: float

    def explain(self, sample: Sample) -> str:
        start, via, end = map(sample.name, self.triple)
        cure = f"noise={rounded_up(self.noise):g} would" if self.noise < inf else "no noise would"
        return f"No metric fits: from point {start} to {end} is shorter through {via}, and {cure} explain it."


def checks_every_triple(sample: Sample, budget: Budget) -> bool:
    affordable = _BYTES_PER_ENTRY * sample.size**2 <= budget.limit
    return sample.kind != "points" and sample.size <= EVERY_TRIPLE_UP_TO and affordable


def broken_triangle(order: FarthestPoints, uncertainty: Uncertainty, budget: Budget) -> BrokenTriangle | None:
    """Search every triple of a small sample. In a large one, search those of three fine landmarks, those of
    two coarse ones and any point, and, if it is in memory, every pair with a landmark next to it.
    """
    sample = order.sample
    if sample.kind == "points" or sample.size < 3:
        return None
    every_triple = checks_every_triple(sample, budget)
    fine = min(FINE_LANDMARKS, most_landmarks(budget))
    among = np.arange(sample.size) if every_triple else order.take(fine)
    entries = all_entries(sample) if every_triple else read_only(order.entries(fine))
    typical = float(np.median(entries[0][entries[0] < inf].astype(float)))
    uncertainty = replace(uncertainty, noise=uncertainty.noise + _TOLERANCE * typical / 3)
    excess = Excess.of(uncertainty, _TOLERANCE)
    longest = sample.longest if every_triple and is_square(sample) else largest_finite(entries)
    triples = [among[np.sort(found)] for found in worst_triples(entries, longest, excess)]
    if not every_triple:
        pivots = among[: int(np.clip(4e6 // sample.size, 8, 64))]
        pivots = pivots[: max(int(budget.limit / (_BYTES_PER_ENTRY * sample.size)), 1)]
        triples += worst_with_two_pivots(sample, pivots, excess)
    if not every_triple and sample.in_memory and sample.cutoff == inf:
        landmarks = among[: max(int(budget.limit / (16 * sample.size)), 1)]
        triples += worst_through_nearest(sample, landmarks, excess)
    witnesses = [witness for triple in triples if (witness := _confirmed(sample, uncertainty, triple))]
    return max(witnesses, key=lambda witness: witness.noise, default=None)


def _confirmed(sample: Sample, uncertainty: Uncertainty, triple: Integers) -> BrokenTriangle | None:
    if len(set(triple)) < 3:
        return None
    bounds = uncertainty.bounds(sample.among(triple))
    start, via, end = np.roll(np.arange(3), 1 - int(bounds.entries[[1, 0, 0], [2, 2, 1]].argmax()))
    long_side, detour = bounds.lower[start, end], bounds.upper[start, via] + bounds.upper[via, end]
    if not long_side * (1 - _TOLERANCE / 2) > detour:
        return None
    per_noise = 1 / (1 + uncertainty.relative_noise) + 2 / (1 - uncertainty.relative_noise)
    noise = uncertainty.noise + float(long_side - detour) / per_noise
    return BrokenTriangle((int(triple[start]), int(triple[via]), int(triple[end])), noise)
