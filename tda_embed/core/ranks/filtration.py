"""The interface of a filtration: it yields cofacets on demand, and stores nothing."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, TypeVar

import numpy as np
from scipy.sparse import csr_array

from tda_embed.arrays import Floats, Integers
from tda_embed.core.ranks.graph import Graph
from tda_embed.errors import BudgetError

Output = TypeVar("Output")
# Some simplices of one dimension: the `facets`, `last` and `radii` of a `Layer`.
Batch = tuple[Integers, Integers, Floats]


@dataclass(frozen=True, eq=False)
class Layer:
    """The simplices of one dimension, in lexicographic order.

    Attributes:
        facets: Column j indexes, in the layer below, the facet that lacks vertex j.
        last: The largest vertex.
        radii: When each simplex enters: never before a facet of it.
    """

    facets: Integers
    last: Integers
    radii: Floats
    below: "Layer | None"

    @classmethod
    def of_vertices(cls, size: int) -> "Layer":
        return cls(np.empty((size, 0), np.int32), np.arange(size, dtype=np.int32), np.zeros(size), None)

    @property
    def dimension(self) -> int:
        return max(self.facets.shape[1] - 1, 0)

    @cached_property
    def vertices(self) -> Integers:
        """One rising row per simplex."""
        return self.vertices_of(np.arange(len(self)))

    def vertices_of(self, simplices: Integers) -> Integers:
        if self.below is None:
            return self.last[simplices, None]
        return np.column_stack([self.below.vertices_of(self.facets[simplices, -1]), self.last[simplices]])

    def boundary(self) -> csr_array:
        """A row per simplex and a column per facet. The facet that lacks vertex j has the sign (−1)ʲ."""
        count, width = self.facets.shape
        signs = np.tile(np.int8(-1) ** np.arange(width, dtype=np.int8), count)
        starts = np.arange(0, count * width + 1, width, dtype=np.int32 if count * width < 2**31 else np.int64)
        return csr_array((signs, self.facets.ravel(), starts), shape=(count, len(self.below or ())))

    def __len__(self) -> int:
        return len(self.radii)


class SimplicialFiltration(Protocol):
    """Simplices up to `max_dimension` on the vertices of `graph`. The vertices enter at radius 0."""

    @property
    def name(self) -> str: ...
    @property
    def graph(self) -> Graph: ...
    @property
    def max_dimension(self) -> int: ...

    def cofacets(self, layer: Layer) -> Iterator[Batch]:
        """Given all simplices of one dimension: those of the next, in order, a batch at a time."""

    @property
    def estimated_sizes(self) -> list[float]:
        """About how many simplices each dimension has. Only the use of memory depends on this."""


class UndecidedError(ArithmeticError):
    """Rounding left a simplex in doubt. `fallback` makes another filtration with the same persistence."""

    def __init__(self, fallback: Callable[[], SimplicialFiltration]) -> None:
        self.fallback = fallback


def once_decided(
    filtration: SimplicialFiltration, compute: Callable[[SimplicialFiltration], Output]
) -> tuple[SimplicialFiltration, Output]:
    """With the filtration, or with its first fallback that rounding leaves in no doubt."""
    try:
        return filtration, compute(filtration)
    except UndecidedError as error:
        fallback = error.fallback
    try:
        return once_decided(fallback(), compute)
    except BudgetError as refusal:
        refusal.undecided = True
        raise


def empty_batch(count: int, dimension: int) -> Batch:
    return np.empty((count, dimension + 1), np.int32), np.empty(count, np.int32), np.empty(count)
