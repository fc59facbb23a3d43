"""Persistent cohomology of a complex: which simplex starts each bar, and which ends it.

Within a dimension, simplices are ordered by radius and then by index.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree

from tda_embed.arrays import Booleans, Floats, Integers
from tda_embed.components import components
from tda_embed.core.ranks.complex import Complex
from tda_embed.core.ranks.filtration import Layer, SimplicialFiltration
from tda_embed.core.ranks.reduction import Reduction, SparseColumns, reduce
from tda_embed.core.ranks.thinning import reduce_thinned
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.forecast import coboundary_bytes


@dataclass(frozen=True, eq=False)
class Pairing:
    """The bars of one degree, those of length zero included.

    Attributes:
        creators: The simplex of `layer` at which each bar is born.
        killers: The simplex of `above` at which it dies, or −1.
        reduction: Holds each bar's cocycle. Degree 0 has none.
    """

    layer: Layer
    above: Layer
    creators: Integers
    killers: Integers
    reduction: Reduction | None

    @cached_property
    def bars(self) -> Floats:
        bars = np.column_stack([self.layer.radii[self.creators], np.full(len(self.creators), np.inf)])
        bars[self.killers >= 0, 1] = self.above.radii[self.killers[self.killers >= 0]]
        return bars

    def killing(self) -> Booleans:
        """Which simplices of `above` end a bar."""
        mask = np.zeros(len(self.above), bool)
        mask[self.killers[self.killers >= 0]] = True
        return mask


def pairings(simplices: Complex, field: int, after: Pairing | None = None) -> Iterator[Pairing]:
    """The pairing of each degree in turn, or of those `after` one that is known."""
    pairing = after or _degree_zero(simplices.layer(0), simplices.layer(1))
    if after is None:
        yield pairing
    for degree in range(pairing.layer.vertices.shape[1], simplices.max_dimension):
        layer = simplices.layer(degree)
        # Clearing: a simplex that ends a bar starts none.
        creators = np.flatnonzero(~pairing.killing())
        creators = creators[np.argsort(layer.radii[creators], kind="stable")[::-1]]
        reduce_with = partial(_reduce_coboundaries, layer, creators, field, simplices.graph.budget)
        if degree + 1 == simplices.max_dimension and simplices.is_thinned:
            above, reduction = reduce_thinned(simplices, reduce_with)
        else:
            reduction = reduce_with(above := simplices.layer(degree + 1))
        pairing = Pairing(layer, above, creators, reduction.pivots, reduction)
        yield pairing


def _degree_zero(vertices: Layer, edges: Layer) -> Pairing:
    """The edges of the minimum spanning forest end the bars of all but each component's least vertex.

    All vertices are born together, so it does not matter which of those edges goes with which.
    """
    size, order = len(vertices), np.argsort(edges.radii, kind="stable")
    weights = np.empty(len(edges))
    weights[order] = np.arange(1, len(edges) + 1)  # places in the order, as scipy takes 0 for no edge
    starts = np.searchsorted(edges.vertices[:, 0], np.arange(size + 1)).astype(np.int32)
    forest = minimum_spanning_tree(csr_array((weights, edges.last, starts), shape=(size, size)))
    killers = np.full(size, -1)
    killers[components(forest) != np.arange(size)] = order[forest.data.astype(int) - 1]
    return Pairing(vertices, edges, np.arange(size), killers, None)


def _reduce_coboundaries(
    layer: Layer, creators: Integers, field: int, budget: Budget, above: Layer
) -> Reduction:
    matrix = above.boundary().tocsc()  # each column is then a coboundary, and scipy sorts its rows
    columns = (matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False))
    coboundaries = SparseColumns(*columns, matrix.data.astype(np.int32), above.radii)
    return reduce(coboundaries, creators, field, budget.less(coboundary_bytes(layer.facets, above.facets)))


class Diagrams:
    """One (n, 2) array of births and deaths per degree, computed once for each field."""

    def __init__(self, filtration: SimplicialFiltration) -> None:
        self.filtration = filtration
        self._by_field: dict[int, list[Floats]] = {}

    def over(self, field: int) -> list[Floats]:
        if field not in self._by_field:
            simplices = Complex(self.filtration)
            simplices.require_room()
            every_bar = (pairing.bars for pairing in pairings(simplices, field))
            self._by_field[field] = [bars[bars[:, 0] < bars[:, 1]] for bars in every_bar]
        return self._by_field[field]

    def ranks(self, first: float, second: float, field: int) -> tuple[int, ...]:
        return surviving_ranks(self.over(field), first, second)


def surviving_ranks(diagrams: Sequence[Floats], first: float, second: float) -> tuple[int, ...]:
    """The rank of H*(K(second)) → H*(K(first)) in each degree: the bars alive at both radii."""
    return tuple(int(np.count_nonzero((bars[:, 0] <= first) & (bars[:, 1] > second))) for bars in diagrams)
