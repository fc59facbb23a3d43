"""Union–find, for the components of a list of pairs and for the bars of degree 0."""

import numpy as np

from tda_embed.arrays import Integers
from tda_embed.runtime.compiled import kernel


def join(size: int, first: Integers, second: Integers) -> tuple[Integers, Integers]:
    """Join the pairs in order. For each point: the least point of its component, and the place of the
    pair at which it stopped being that itself, or −1.
    """
    return _join(size, np.array(first, np.int64), np.array(second, np.int64))


@kernel()
def _join(size: int, first: Integers, second: Integers) -> tuple[Integers, Integers]:
    parents, joined_at = np.arange(size), np.full(size, -1)
    for pair in range(len(first)):
        u, v = first[pair], second[pair]
        while parents[u] != u:
            parents[u] = parents[parents[u]]
            u = parents[u]
        while parents[v] != v:
            parents[v] = parents[parents[v]]
            v = parents[v]
        if u != v:
            parents[max(u, v)], joined_at[max(u, v)] = min(u, v), pair
    for point in range(size):
        parents[point] = parents[parents[point]]
    return parents, joined_at
