"""Edge collapse for a Rips filtration that is wanted at a few radii only.

An edge is dominated when some vertex is next to every common neighbour of its ends. Putting such an
edge off until the next radius changes no homotopy type. With few radii each graph fits in bit sets,
which is what makes this quicker than a general edge collapse.
"""

from collections.abc import Sequence

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from tda_embed.arrays import Floats, Integers
from tda_embed.complex.graph import Graph
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.compiled import kernel
from tda_embed.runtime.workers import supervised


def collapsed_graph(matrix: Floats, radii: Sequence[float], budget: Budget) -> Graph:
    """A small graph whose Rips filtration, taken at these rising radii, is equivalent to the matrix's."""
    full, lengths = Graph.of_matrix(matrix, radii[-1], None, budget), 2 * np.asarray(radii)
    order = np.argsort(-full.lengths)
    edges, levels = full.edges[order], np.searchsorted(lengths, full.lengths[order])
    arguments = (full.size, len(radii), edges, levels)
    supervised("Collapsing edges", len(edges), _put_off_dominated, *arguments, long=len(edges) > 300_000)
    kept = np.flatnonzero(levels < len(radii))
    kept = kept[np.argsort(order[kept])]
    return Graph(full.size, edges[kept], lengths[levels[kept]], radii[-1], None, budget)


@kernel(inline="always")
def _flip(neighbours: Integers, level: int, u: int, v: int) -> None:
    neighbours[level, u, v >> 6] ^= 1 << (v & 63)
    neighbours[level, v, u >> 6] ^= 1 << (u & 63)


@kernel(inline="always")
def _dominates(neighbours: Integers, level: int, vertex: int, common: Integers) -> bool:
    for word in range(len(common)):  # noqa: SIM110, numba has no generators in all()
        if common[word] & ~neighbours[level, vertex, word]:
            return False
    return True


@kernel()
def _put_off_dominated(size: int, depth: int, edges: Integers, levels: Integers, control: Integers) -> None:
    """Raise each edge's level while it is dominated there. Level `depth` means gone."""
    words = (size + 63) >> 6
    neighbours, common = np.zeros((depth, size, words), np.int64), np.empty(words, np.int64)
    for vertex in range(size):
        neighbours[0, vertex, vertex >> 6] = 1 << (vertex & 63)
    for edge in range(len(edges)):
        _flip(neighbours, levels[edge], edges[edge, 0], edges[edge, 1])
    for level in range(1, depth):
        for vertex in range(size):
            for word in range(words):
                neighbours[level, vertex, word] |= neighbours[level - 1, vertex, word]
    for sweep in range(4):
        for edge in range(len(edges)):
            if control[1]:
                return
            control[0] += sweep == 0
            u, v, dominator = edges[edge, 0], edges[edge, 1], -1
            while levels[edge] < depth:
                level = levels[edge]
                for word in range(words):
                    common[word] = neighbours[level, u, word] & neighbours[level, v, word]
                if dominator < 0 or not _dominates(neighbours, level, dominator, common):
                    dominator = _find_dominator(neighbours, level, u, v, common)
                    if dominator < 0:
                        break
                _flip(neighbours, level, u, v)
                levels[edge] += 1


@kernel()
def _find_dominator(neighbours: Integers, level: int, u: int, v: int, common: Integers) -> int:
    for word in range(len(common)):
        candidates = common[word]
        while candidates:
            vertex: int = (word << 6) + trailing_zeros(candidates)
            candidates &= candidates - 1
            if vertex != u and vertex != v and _dominates(neighbours, level, vertex, common):
                return vertex
    return -1
