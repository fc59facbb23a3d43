"""Persistent cohomology of a complex: which simplex starts each bar, and which ends it.

Within a dimension, simplices are ordered by radius and then by index.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree

from tda_embed.arrays import Floats, Integers
from tda_embed.components import components
from tda_embed.core.ranks.complex import Complex
from tda_embed.core.ranks.filtration import Layer
from tda_embed.core.ranks.reduction import Reduction, reduce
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
        deaths = np.append(self.above.radii, np.inf)[self.killers]
        return np.column_stack([self.layer.radii[self.creators], deaths])


def pairings(simplices: Complex, field: int, after: Pairing | None = None) -> Iterator[Pairing]:
    """The pairing of each degree in turn, or of those `after` one that is known."""
    pairing = after or _degree_zero(simplices.layer(0), simplices.layer(1))
    if after is None:
        yield pairing
    for degree in range(pairing.layer.dimension + 1, simplices.max_dimension):
        layer = simplices.layer(degree)
        # Clearing: a simplex that ends a bar starts none.
        creators = np.delete(np.arange(len(layer)), pairing.killers[pairing.killers >= 0])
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
    killers, roots = np.full(size, -1), 0 if forest.nnz == size - 1 else components(forest)
    killers[np.arange(size) != roots] = order[forest.data.astype(int) - 1]
    return Pairing(vertices, edges, np.arange(size), killers, None)


def _reduce_coboundaries(
    layer: Layer, creators: Integers, field: int, budget: Budget, above: Layer
) -> Reduction:
    matrix = above.boundary().tocsc()  # each column is then a coboundary, and scipy sorts its rows
    columns = (matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False))
    coboundaries = (*columns, matrix.data.astype(np.int32), above.radii)
    del matrix
    return reduce(coboundaries, creators, field, budget.less(coboundary_bytes(layer.facets, above.facets)))
