"""Edge collapse for a Rips filtration that is wanted at a few radii only.

An edge is dominated when some vertex is next to every common neighbour of its ends. Putting such an
edge off until the next radius changes no homotopy type. With few radii each graph fits in bit sets,
which is what makes this quicker than a general edge collapse.
"""

from collections.abc import Sequence

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from tda_embed.arrays import Integers
from tda_embed.core.ranks.graph import Graph
from tda_embed.runtime.compiled import kernel
from tda_embed.runtime.workers import supervised


def collapsed(graph: Graph, radii: Sequence[float]) -> Graph:
    """A small graph with the same Rips persistence at these radii, which rise to the graph's own."""
    lengths, shares = 2 * np.asarray(radii, float), graph.lengths / (graph.lengths.max(initial=0) or 1)
    order = np.argsort(~(0xFFFF * shares).astype(np.uint16), kind="stable")  # long first; any order is sound
    edges, levels = graph.edges.take(order, axis=0), np.searchsorted(lengths, graph.lengths[order])
    arguments = (graph.size, len(radii), edges, levels)
    supervised("Collapsing edges", len(edges), _put_off_dominated, *arguments, long=len(edges) > 300_000)
    kept = np.flatnonzero(alive := levels < len(radii))[np.argsort(order[alive])]
    return Graph(graph.size, edges[kept], lengths[levels[kept]], graph.max_radius, None, graph.budget)


@kernel(inline="always")
def _flip(neighbours: Integers, level: int, u: int, v: int) -> None:
    neighbours[u, level, v >> 6] ^= 1 << (v & 63)
    neighbours[v, level, u >> 6] ^= 1 << (u & 63)


@kernel(inline="always")
def _non_neighbour(neighbours: Integers, level: int, vertex: int, common: Integers) -> int:
    """A common neighbour that the vertex is not next to, or −1 if the vertex dominates."""
    for word in range(len(common)):
        missing = common[word] & ~neighbours[vertex, level, word]
        if missing:
            return int((word << 6) + trailing_zeros(missing))
    return -1


@kernel(inline="always")
def _dominator(
    neighbours: Integers, level: int, u: int, v: int, common: Integers, candidates: Integers
) -> int:
    for word in range(len(common)):
        candidates[word] = common[word]
    candidates[u >> 6] ^= 1 << (u & 63)
    candidates[v >> 6] ^= 1 << (v & 63)
    for word in range(len(common)):
        while candidates[word]:
            vertex: int = (word << 6) + trailing_zeros(candidates[word])
            missed = _non_neighbour(neighbours, level, vertex, common)
            if missed < 0:
                return vertex
            for later in range(word, len(common)):  # a dominator is next to that one too
                candidates[later] &= neighbours[missed, level, later]
    return -1


@kernel()
def _put_off_dominated(size: int, depth: int, edges: Integers, levels: Integers, control: Integers) -> None:
    """Raise each edge's level while it is dominated there. Level `depth` means gone.

    `neighbours[v, level]` is a bit set: v itself, and its neighbours at that level's radius.
    """
    words = (size + 63) >> 6
    neighbours = np.zeros((size, depth, words), np.int64)
    common, candidates = np.empty(words, np.int64), np.empty(words, np.int64)
    for edge in range(len(edges)):
        _flip(neighbours, levels[edge], edges[edge, 0], edges[edge, 1])
    for vertex in range(size):
        neighbours[vertex, 0, vertex >> 6] |= 1 << (vertex & 63)
        for level in range(1, depth):
            for word in range(words):
                neighbours[vertex, level, word] |= neighbours[vertex, level - 1, word]
    for sweep in range(4):
        for edge in range(len(edges)):
            if control[1]:
                return
            control[0] += sweep == 0
            u, v, dominator = edges[edge, 0], edges[edge, 1], -1
            while levels[edge] < depth:
                level = levels[edge]
                for word in range(words):
                    common[word] = neighbours[u, level, word] & neighbours[v, level, word]
                if dominator < 0 or _non_neighbour(neighbours, level, dominator, common) >= 0:
                    dominator = _dominator(neighbours, level, u, v, common, candidates)
                    if dominator < 0:
                        break
                _flip(neighbours, level, u, v)
                levels[edge] += 1
