"""How large an alpha complex will be, from the simplices around a few of its points. It needs no trust."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from math import comb, factorial

import numpy as np
import scipy

from tda_embed.arrays import Booleans, Floats, Integers
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.forecast import edge_bytes, require_simplices, too_large
from tda_embed.runtime.workers import MOST_UNDER_WAY

# Pairs of points, as two arrays sorted by the first.
Neighbours = tuple[Integers, Integers]

_TINY = 100_000  # simplices, if every set of points were one
_PROBES = (8, 200)
_MOST_PROBED_COORDINATES, _MOST_WORK = 2e7, 3e6
_MOST_PAIRS = 2e9  # some minutes of work
_PAIRS_PER_BLOCK = (3_000, 60_000)
_BYTES_PER_PAIR = 100
# Listing and reducing, as measured on one machine. They decide only which complex is built.
_SECONDS_PER_CLIQUE, _SECONDS_PER_ALPHA_SIMPLEX, _SECONDS_PER_COORDINATE = 5e-8, 4e-7, 4e-8


def is_tiny(size: int, max_dimension: int) -> bool:
    return comb(size, min(max_dimension + 1, size // 2)) <= _TINY


@dataclass(frozen=True)
class Stars:
    """Estimates, for each dimension, of the number of alpha simplices and of cliques of balls that meet."""

    sizes: list[float]
    cliques: list[float]
    coordinates: int

    @classmethod
    def probed(
        cls,
        points: Floats,
        radius: float,
        max_dimension: int,
        are_present: Callable[[Neighbours, Integers], Booleans],
    ) -> "Stars":
        size, generator = len(points), np.random.default_rng(0)
        wanted = size // (20 if max_dimension <= 3 else 4)  # long descents vary more
        count = max(
            int(min(wanted, _PROBES[1], _MOST_PROBED_COORDINATES // points.size)), min(_PROBES[0], size)
        )
        origins = np.sort(generator.choice(size, count, replace=False)).astype(np.int32)
        distances = scipy.spatial.distance.cdist(points[origins], points)
        distances[np.arange(count), origins] = np.inf
        work = np.count_nonzero(distances <= 2 * radius) * points.shape[1] ** 2
        every = slice(None, None, 1 + int(min(work / _MOST_WORK, count / 4)))
        origins, distances = origins[every], distances[every]
        probes, choices = np.nonzero(distances <= 2 * radius)
        order = np.lexsort([distances[probes, choices], probes])
        probes, choices = probes[order], choices[order].astype(np.int32)

        def are_cliques(simplices: Integers) -> Booleans:
            steps = points[simplices[:, -1]] - points[simplices[:, -2]]
            return np.asarray(np.einsum("ij,ij->i", steps, steps) <= 4 * radius * radius)

        sizes, cliques = (
            [size * share for share in _per_vertex(origins, probes, choices, test, max_dimension, generator)]
            for test in (partial(are_present, (origins[probes], choices)), are_cliques)
        )
        return cls(sizes, cliques, points.shape[1])

    @property
    def pairs(self) -> float:
        return self.cliques[1]

    @property
    def alpha_seconds(self) -> float:
        each = _SECONDS_PER_ALPHA_SIMPLEX + _SECONDS_PER_COORDINATE * self.coordinates
        return each * (sum(self.sizes) + self.pairs / 2)

    @property
    def cech_seconds(self) -> float:
        return _SECONDS_PER_CLIQUE * sum(self.cliques)

    @property
    def seconds(self) -> float:
        return min(self.alpha_seconds, self.cech_seconds)

    def prefers_alpha(self, budget: Budget) -> bool:
        only_alpha_fits = edge_bytes(self.sizes[1]) < budget.limit < edge_bytes(self.pairs)
        return self.alpha_seconds < self.cech_seconds or only_alpha_fits

    def require_room(self, budget: Budget) -> None:
        """For the alpha complex."""
        require_simplices(budget, self.sizes)
        if self.pairs > _MOST_PAIRS:
            raise too_large(f"Trying {self.pairs:.2g} pairs of balls takes too long.")

    def block_size(self, budget: Budget) -> int:
        """For how many points a thread can hold the neighbours at once."""
        affordable = budget.limit / (4 * MOST_UNDER_WAY * _BYTES_PER_PAIR)
        pairs, size = np.clip(min(self.pairs / 2, affordable), *_PAIRS_PER_BLOCK), int(self.sizes[0])
        return int(size * pairs / (2 * self.pairs + size)) + 1


def _per_vertex(
    origins: Integers,
    probes: Integers,
    choices: Integers,
    are_present: Callable[[Integers], Booleans],
    max_dimension: int,
    generator: np.random.Generator,
) -> Iterator[float]:
    """Knuth's estimate: grow a simplex from each origin by random vertices, and multiply the choices."""
    simplices, weights = origins[:, None], np.ones(len(origins))
    yield 1.0
    for dimension in range(1, max_dimension + 1):
        present = are_present(np.column_stack([simplices[probes], choices]))
        probes, choices = probes[present], choices[present]
        counts = np.bincount(probes, minlength=len(origins))
        weights *= counts
        yield float(weights.mean()) / factorial(dimension + 1)
        taken = np.cumsum(counts)[counts > 0] - 1 - generator.integers(counts[counts > 0])
        added = np.zeros(len(origins), np.int32)
        added[counts > 0] = choices[taken]
        simplices = np.column_stack([simplices, added])
        probes, choices = np.delete(probes, taken), np.delete(choices, taken)
