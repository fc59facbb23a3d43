"""Connectivity of a list of pairs, and of a matrix with infinite entries."""

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.components import components

# A sparse graph of all the finite entries at once would be several times the size of the matrix.
ENTRIES_PER_BLOCK = 2**17


def component_roots(size: int, first: Integers, second: Integers) -> Integers:
    """For each point, the least point that chains of the pairs join it to."""
    from scipy.sparse import csr_array

    # Given as rows, which spares scipy a conversion. Before 1.15 it refuses indices wider than int32.
    order = np.argsort(first, kind="stable")
    row_starts = np.searchsorted(first[order], np.arange(size + 1)).astype(np.int32)
    columns = second[order].astype(np.int32)
    return components(csr_array((np.ones(len(columns)), columns, row_starts), shape=(size, size)))


def banded_order(size: int, first: Integers, second: Integers) -> Integers:
    """An order of the points that keeps the ends of each pair close together: reverse Cuthill–McKee."""
    from scipy.sparse import csr_matrix
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    return np.asarray(reverse_cuthill_mckee(csr_matrix((np.ones(len(first)), (first, second)), (size, size))))


def finite_components(distances: Floats) -> list[Integers]:
    """The sets of points that chains of finite distances join, in the order of their least points."""
    size = len(distances)
    if np.isfinite(distances.max()):
        return [np.arange(size)]
    roots: Integers = np.arange(size)
    rows = max(1, ENTRIES_PER_BLOCK // size)
    for start in range(0, size, rows):
        block = slice(start, start + rows)
        first, second = np.nonzero(np.isfinite(distances[block]) & (roots[block, None] != roots))
        if len(first):
            roots = component_roots(size, roots[start + first], roots[second])[roots]
    order = np.argsort(roots, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(roots[order])) + 1)


def completed(distances: Floats) -> Floats:
    """The matrix of one component, with each infinite entry replaced by a shortest path's length."""
    if np.isfinite(distances.max()):
        return distances
    from scipy.sparse.csgraph import csgraph_from_dense, dijkstra

    graph = csgraph_from_dense(distances, null_value=np.inf)
    filled = np.array(distances)
    for row, lengths in enumerate(filled):  # row by row, so that Ctrl-C works
        np.copyto(lengths, dijkstra(graph, indices=row), where=np.isinf(lengths))
    return np.asarray(np.minimum(filled, filled.T))
