"""Persistent cohomology of a listed complex: which simplex starts each bar, and which ends it.

Within a dimension, simplices are ordered by radius and then by index.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from tda_embed.arrays import Booleans, Floats, Integers
from tda_embed.cohomology.reduction import Columns, Reduction, reduce
from tda_embed.cohomology.thinning import reduce_thinned
from tda_embed.complex.filtered import FilteredComplex
from tda_embed.complex.layers import Layer
from tda_embed.forest import join
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.compiled import kernel
from tda_embed.runtime.workers import supervised


@dataclass(frozen=True, eq=False)
class Pairing:
    """The bars of one degree, those of length zero included.

    Attributes:
        creators: The simplex at which each bar is born.
        killers: The simplex, one dimension up, at which it dies, or −1. Thinning renumbers these.
        bars: Its two radii.
        reduction: Holds each bar's cocycle. Degree 0 has none.
    """

    creators: Integers
    killers: Integers
    bars: Floats
    reduction: Reduction | None

    @property
    def diagram(self) -> Floats:
        return self.bars[self.bars[:, 0] < self.bars[:, 1]]

    def killing(self, layer: Layer) -> Booleans:
        """Which simplices of the layer above end a bar."""
        mask = np.zeros(len(layer), bool)
        mask[self.killers[self.killers >= 0]] = True
        return mask


def pairings(
    filtered: FilteredComplex, field: int, pairing: Pairing | None = None, start: int = 0
) -> Iterator[Pairing]:
    """The pairing of each degree in turn, or from degree `start` on if given the `pairing` before it.

    A layer is listed only when its turn comes.
    """
    if pairing is None:
        vertices, edges = filtered.layer(0), filtered.layer(1)
        order = np.argsort(edges.radii, kind="stable")
        killers = np.append(order, -1)[join(len(vertices), *edges.vertices[order].T)[1]]
        pairing = _paired(vertices, edges, np.arange(len(vertices)), killers, None)
        yield pairing
    for degree in range(max(start, 1), filtered.max_dimension):
        layer = filtered.layer(degree)
        # Clearing: a simplex that ends a bar starts none.
        creators = np.flatnonzero(~pairing.killing(layer))
        creators = creators[np.argsort(layer.radii[creators], kind="stable")[::-1]]
        reduce_with = partial(_reduce_coboundaries, layer, creators, field, filtered.graph.budget)
        if degree + 1 == filtered.max_dimension and filtered.is_thinned:
            above, reduction = reduce_thinned(filtered, reduce_with)
        else:
            reduction = reduce_with(above := filtered.layer(degree + 1))
        pairing = _paired(layer, above, creators, reduction.pivots, reduction)
        yield pairing


def _reduce_coboundaries(
    layer: Layer, creators: Integers, field: int, budget: Budget, above: Layer
) -> Reduction:
    columns = supervised(
        "Transposing", len(above), _transpose, above.facets, len(layer), long=len(above) > 5e6
    )
    held = layer.nbytes + above.nbytes + sum(array.nbytes for array in columns)
    return reduce(Columns(*columns, above.radii), creators, field, budget.less(held))


def _paired(
    layer: Layer, above: Layer, creators: Integers, killers: Integers, reduction: Reduction | None
) -> Pairing:
    bars = np.column_stack([layer.radii[creators], np.full(len(creators), np.inf)])
    bars[killers >= 0, 1] = above.radii[killers[killers >= 0]]
    return Pairing(creators, killers, bars, reduction)


@kernel()
def _transpose(facets: Integers, size: int, control: Integers) -> tuple[Integers, Integers, Integers]:
    """The coboundary matrix by columns, with rising rows."""
    starts = np.zeros(size + 2, np.int64)
    for simplex in range(len(facets)):
        for j in range(facets.shape[1]):
            starts[facets[simplex, j] + 2] += 1
    for column in range(2, size + 2):
        starts[column] += starts[column - 1]
    rows, signs = np.empty(facets.size, np.int32), np.empty(facets.size, np.int32)
    for simplex in range(len(facets)):
        if control[1]:
            break
        control[0] = simplex
        for j in range(facets.shape[1]):
            entry = starts[facets[simplex, j] + 1]
            rows[entry], signs[entry] = simplex, 1 - 2 * (j & 1)
            starts[facets[simplex, j] + 1] = entry + 1
    return starts[:-1], rows, signs
