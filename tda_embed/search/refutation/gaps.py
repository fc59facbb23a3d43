"""Points closer than 2α lie in one piece of the shape, which steps of at most 2δ must cross."""

from dataclasses import dataclass
from math import inf

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.components import components
from tda_embed.core.bounds import up
from tda_embed.core.theorems import Reach
from tda_embed.input import Sample
from tda_embed.runtime.compiled import kernel

_ENTRIES_IN_CACHE = 15_000


@dataclass(frozen=True)
class Gap:
    """Two points at most `distance` apart, which no chain of short steps joins."""

    pair: tuple[int, int]
    distance: float
    longest_step: float

    def explain(self, sample: Sample) -> str:
        first, second = map(sample.name, self.pair)
        apart = "in separate components" if self.distance == inf else f"{self.distance:.4g} apart"
        return (
            f"Points {first} and {second} are {apart}: at this reach they lie in one piece, yet no chain "
            f"of steps up to {self.longest_step:.4g} joins them, "
            "so lower the reach or raise the covering radius."
        )


def gap(indices: Integers, entries: Floats, theorem: Reach, delta: float) -> Gap | None:
    """Among points that cover the shape within `delta`."""
    if _is_chained(entries, 2 * delta):  # no entry is below its own lower bound
        return None
    entries = np.asarray(entries, float)
    blocks = np.array_split(entries, 1 + entries.size // _ENTRIES_IN_CACHE)
    pieces = components(np.vstack([theorem.bounds(block).lower <= up(2 * delta) for block in blocks]))
    if not pieces.any():
        return None
    upper = theorem.bounds(entries).upper
    apart = np.where(pieces[:, None] != pieces, np.minimum(upper, np.finfo(float).max), inf)
    first, second = np.unravel_index(apart.argmin(), apart.shape)
    if apart[first, second] >= 2 * theorem.reach:  # never for an infinite reach: such a shape is convex
        return None
    return Gap((int(indices[first]), int(indices[second])), float(upper[first, second]), 2 * delta)


@kernel()
def _is_chained(entries: Floats, step: float) -> bool:
    """Whether entries up to `step` join all points. Depth first, which has usually read few rows by then."""
    unreached, stack = np.arange(len(entries)), np.zeros(len(entries), np.int64)
    left, height = len(entries), 1
    while left and height:
        height -= 1
        row, kept = entries[stack[height]], 0
        for point in unreached[:left]:
            if row[point] <= step:
                stack[height] = point
                height += 1
            else:
                unreached[kept] = point
                kept += 1
        left = kept
    return not left
