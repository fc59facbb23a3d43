"""A minimum spanning tree of a full matrix, by Prim's algorithm.

scipy's `minimum_spanning_tree` copies and sorts all the entries. That takes 24 bytes for each, where a solve
may use 6, and it slows a solve of 2,000 points by about 70%.
"""

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.embedding.geometry.ratios import for_kernel
from tda_embed.runtime.compiled import kernel


def spanning_tree(distances: Floats) -> tuple[Integers, Integers]:
    """The tree as (parents, children), each parent reached before its child."""
    size = len(distances)
    parents, order = np.zeros(size, dtype=np.int64), np.arange(size)
    _prim(for_kernel(distances), np.full(size, np.inf), parents, order)
    return parents[order[1:]], order[1:]


@kernel()
def _prim(distances: Floats, to_tree: Floats, parents: Integers, order: Integers) -> None:
    for done in range(1, len(order)):
        latest, best = order[done - 1], done
        for place in range(done, len(order)):
            point = order[place]
            if distances[latest, point] < to_tree[point]:
                to_tree[point], parents[point] = distances[latest, point], latest
            if to_tree[point] < to_tree[order[best]]:
                best = place
        order[done], order[best] = order[best], order[done]
