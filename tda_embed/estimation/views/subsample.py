"""A random part of the sample, small enough for all its distances to be held."""

from dataclasses import dataclass
from functools import cached_property
from math import inf

import numpy as np
from numpy.typing import NDArray

from tda_embed.arrays import Booleans, Floats, Integers
from tda_embed.input import Sample
from tda_embed.runtime.workers import in_threads

Singles = NDArray[np.float32]

MOST_NEIGHBOURS = 40
_ROWS_FOR_A_MEDIAN = _ROWS_PER_BLOCK = 250


@dataclass(frozen=True, eq=False)
class Subsample:
    """Distinct points, in the input's order.

    Attributes:
        distances: Among them, in multiples of `unit`, so that single precision holds any scale.
    """

    space: Sample
    indices: Integers
    distances: Singles
    unit: float

    @classmethod
    def of(cls, space: Sample, most: int, repeat_radius: float) -> "Subsample":
        indices = random_indices(space.size, most)
        distances = space.among(indices)
        unit = float(distances.max(where=distances < inf, initial=0)) or 1.0
        distances /= unit
        whole = cls(space, indices, distances.astype(np.float32), unit)
        return whole.only((whole.distances <= repeat_radius / unit).argmax(axis=1) == np.arange(len(indices)))

    def only(self, kept: Booleans) -> "Subsample":
        if kept.all():
            return self
        return Subsample(self.space, self.indices[kept], self.distances[kept][:, kept], self.unit)

    def __len__(self) -> int:
        return len(self.indices)

    @cached_property
    def nearest(self) -> Integers:
        """Row i lists point i itself, and then its nearest neighbours in order."""
        count = min(MOST_NEIGHBOURS, len(self) - 1)
        near = np.argpartition(self.distances, count, axis=1)[:, : count + 1]
        return np.take_along_axis(
            near, np.take_along_axis(self.distances, near, axis=1).argsort(axis=1), axis=1
        )

    def distance_to(self, rank: int) -> Singles:
        """From each point to its neighbour of this rank."""
        return self.distances[np.arange(len(self)), self.nearest[:, rank]]

    def usual_distances(self, ranks: Integers) -> Floats:
        """The median distance to the neighbour of each rank, in the input's units."""
        rows = np.sort(self.distances[random_indices(len(self), _ROWS_FOR_A_MEDIAN)], axis=1)
        return np.asarray(self.unit * np.median(rows[:, ranks], axis=0).astype(float))


def random_indices(size: int, most: int) -> Integers:
    """Rising, and the same each time."""
    return np.sort(np.random.default_rng(0).choice(size, min(most, size), replace=False))


def ranks_in_rows(values: Singles) -> Integers:
    """Entry (i, j) is the place of j when row i is sorted."""
    ranks = np.empty(values.shape, np.int16)
    places = np.arange(values.shape[1], dtype=np.int16)

    def rank(rows: slice) -> None:
        np.put_along_axis(ranks[rows], values[rows].argsort(axis=1), places[None], axis=1)

    blocks = (slice(start, start + _ROWS_PER_BLOCK) for start in range(0, len(values), _ROWS_PER_BLOCK))
    list(in_threads(rank, blocks))
    return ranks
