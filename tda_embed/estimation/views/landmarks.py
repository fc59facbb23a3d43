"""Landmarks for an estimate, how densely the sample lies around each, and which points are outliers."""

from dataclasses import dataclass
from math import inf, log

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.input import Sample
from tda_embed.search.landmarks import FarthestPoints

# A landmark is an outlier when its neighbours are this many times closer to theirs than it is to them.
ISOLATION = 2.5


@dataclass(frozen=True, eq=False)
class SpacedLandmarks:
    """Landmarks in farthest-point order, without the outliers.

    Attributes:
        spacing: From each landmark to its k-th nearest sample, for k a little above log n.
            Random sampling leaves holes of about that radius.
        covers: Entry i bounds the distance from any kept point to the first i + 1 landmarks.
    """

    landmarks: Integers
    spacing: Floats
    covers: Floats
    outliers: Integers


def neighbour_rank(size: int) -> int:
    """Random sampling leaves holes about as wide as the distance to this neighbour."""
    return round(3 + log(size))


class _Neighbourhoods(FarthestPoints):
    """Farthest points that also note each landmark's neighbours, and each point's nearest landmark."""

    def __init__(self, sample: Sample, repeat_radius: float) -> None:
        super().__init__(sample)
        self.repeat_radius = repeat_radius
        self.rank = neighbour_rank(sample.size)
        self.owners = np.zeros(sample.size, np.int32)
        self.neighbours: list[Integers] = []
        self.distances: list[Floats] = []

    def absorb(self, index: int) -> int:
        row = self.sample.row(index)
        self.owners[row < self.gaps] = self.owners[index] = len(self.neighbours)
        wanted = self.rank * int(np.count_nonzero(row <= self.repeat_radius))
        # A partial sort of a thin slice gives a ceiling that spares sorting the whole row.
        thin = row[:: max(len(row) // (200 * wanted), 1)]
        ceiling = np.partition(thin, place := min(wanted, len(thin) - 1))[place]
        near = np.flatnonzero((row <= ceiling) & (row < inf))
        near = near[np.argsort(row[near], kind="stable")[: wanted + 1]]
        self.neighbours.append(near)
        self.distances.append(row[near])
        return self.absorb_row(row)


def spaced_landmarks(sample: Sample, count: int, repeat_radius: float) -> SpacedLandmarks:
    """Up to `count` landmarks, not counting outliers and repeated points."""
    order, taken = _Neighbourhoods(sample, repeat_radius), 0

    def has_more() -> bool:
        return (order.radius(taken) or 0.0) > repeat_radius

    kept = np.zeros(0, bool)
    while kept.sum() < 0.9 * count and taken < 2 * count and (taken == 0 or has_more()):
        wanted, taken = taken + count - int(kept.sum()), taken + 1
        while taken < wanted and has_more():
            taken += 1
        order.take(taken)
        spacing = np.array([distances[-1] for distances in order.distances])
        around = np.array([np.median(spacing[order.owners[near]]) for near in order.neighbours])
        kept = spacing <= ISOLATION * around
    covers = np.array([order.radius(place + 1) or 0.0 for place in range(taken)])
    landmarks = order.take(taken)
    return SpacedLandmarks(landmarks[kept], spacing[kept], covers[kept], np.flatnonzero(~kept[order.owners]))
