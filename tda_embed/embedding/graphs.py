"""Connectivity of a list of pairs, and of a matrix with infinite entries."""

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.embedding.pairs import for_kernel
from tda_embed.forest import join
from tda_embed.runtime.compiled import kernel


def roots(size: int, first: Integers, second: Integers) -> Integers:
    """For each point, the least point that the pairs join it to."""
    return join(size, first, second)[0]


def components(distances: Floats) -> list[Integers]:
    """The sets of points that chains of finite distances join."""
    unseen = np.ones(len(distances), dtype=bool)
    found: list[Integers] = []
    while unseen.any():
        members = [int(unseen.argmax())]
        unseen[members[0]] = False
        for member in members:  # grows as the search goes
            reached = np.flatnonzero(unseen & np.isfinite(distances[member]))
            unseen[reached] = False
            members.extend(reached.tolist())
            if not unseen.any():
                break
        found.append(np.sort(members))
    return found


def completed(distances: Floats) -> Floats:
    """The matrix of one component, with each infinite entry replaced by a shortest path's length."""
    if np.isfinite(distances.max()):
        return distances
    from scipy.sparse.csgraph import csgraph_from_dense, dijkstra

    graph = csgraph_from_dense(distances, null_value=np.inf)
    filled = np.array(distances)
    for row, lengths in enumerate(filled):  # row by row, so that Ctrl-C is heard
        np.copyto(lengths, dijkstra(graph, indices=row), where=np.isinf(lengths))
    return np.asarray(np.minimum(filled, filled.T))


def spanning_tree(distances: Floats) -> tuple[Integers, Integers]:
    """A minimum spanning tree as (parents, children), each parent reached before its child."""
    size = len(distances)
    parents, order = np.zeros(size, dtype=np.int64), np.arange(size)
    _prim(for_kernel(distances), np.full(size, np.inf), parents, order)
    return parents[order[1:]], order[1:]


@kernel()
def _prim(distances: Floats, gaps: Floats, parents: Integers, order: Integers) -> None:
    for done in range(1, len(order)):
        latest, best = order[done - 1], done
        for place in range(done, len(order)):
            point = order[place]
            if distances[latest, point] < gaps[point]:
                gaps[point], parents[point] = distances[latest, point], latest
            if gaps[point] < gaps[order[best]]:
                best = place
        order[done], order[best] = order[best], order[done]
