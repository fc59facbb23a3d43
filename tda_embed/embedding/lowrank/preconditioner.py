"""A sparse approximate factor L·diag(pivots)·Lᵀ of a graph Laplacian plus a positive diagonal.

Eliminating a vertex joins all its neighbours. Here a random tree with the same expectation stands in for
that clique, so the graph never gains edges (the idea of Kyng and Sachdeva's approximate Gaussian
elimination). Nothing is subtracted, so weights that span thirty orders of magnitude do no harm.
"""

from typing import NamedTuple

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.runtime.compiled import kernel

# A denser graph is sampled down to at most about this many edges for each vertex. More would make the factor
# closer to the Laplacian, and every L-BFGS step dearer.
EDGES_PER_VERTEX = 16
RANDOM_DRAWS = 4099  # used in a cycle, as they are drawn before the factor's size is known
ENTRIES_PER_EDGE = 6  # a first guess at that size, doubled whenever it proves too small


class ApproximateCholesky(NamedTuple):
    """Step k eliminates order[k], and column k of L has −`shares` in the rows `neighbours`.

    Both are stored at starts[k]:starts[k + 1].
    """

    order: Integers
    starts: Integers
    neighbours: Integers
    shares: Floats
    pivots: Floats


def factorise(
    first: Integers, second: Integers, weights: Floats, diagonal: Floats, random: np.random.Generator
) -> ApproximateCholesky:
    """Factor the Laplacian of the weighted pairs plus diag(diagonal), after sparsifying a dense graph."""
    size = len(diagonal)
    degrees = np.bincount(first, weights, size) + np.bincount(second, weights, size)
    chance = np.minimum(1, EDGES_PER_VERTEX * weights * (1 / degrees[first] + 1 / degrees[second]))
    kept = np.flatnonzero(random.random(len(chance)) < chance)
    first, second, weights = first[kept], second[kept], weights[kept] / chance[kept]
    order = random.permutation(size)
    step = np.argsort(order)
    ends = np.minimum(step[first], step[second]), np.maximum(step[first], step[second])
    draws = random.random(RANDOM_DRAWS)
    capacity = ENTRIES_PER_EDGE * len(kept) + size
    while True:
        starts, later = np.zeros(size + 1, dtype=np.int64), np.empty(capacity, dtype=np.int64)
        shares, pivots = np.empty(capacity), diagonal[order]
        if _eliminate(ends[0], ends[1].copy(), weights.copy(), draws, starts, later, shares, pivots):
            # Unsigned indices spare the kernels a test for negative ones.
            order, used = order.astype(np.uint32), starts[-1]
            return ApproximateCholesky(
                order, starts.astype(np.uint32), order[later[:used]], shares[:used], pivots
            )
        capacity *= 2


@kernel()
def _eliminate(
    early: Integers,
    late: Integers,
    weights: Floats,
    draws: Floats,
    starts: Integers,
    later: Integers,
    shares: Floats,
    pivots: Floats,
) -> bool:
    """Eliminate 0, 1, 2, ... in turn. `pivots` comes in as the added diagonal. False if `later` overflows."""
    size = len(pivots)
    # Each edge sits in a linked list at its earlier end.
    head, following = np.empty(size, np.int64), np.empty(len(early), np.int64)
    slots, merged, tails = np.empty(size, np.int64), np.empty(size), np.empty(size + 1)
    for vertex in range(size):
        head[vertex], merged[vertex] = -1, 0.0
    for edge in range(len(early)):
        following[edge], head[early[edge]] = head[early[edge]], edge
    for vertex in range(size):
        start, count, edge = starts[vertex], 0, head[vertex]
        while edge >= 0:
            if merged[late[edge]] == 0:
                slots[count] = edge
                count += 1
            merged[late[edge]] += weights[edge]
            edge = following[edge]
        if start + count > len(later):
            return False
        starts[vertex + 1] = start + count
        for k in range(count):  # lightest first, which keeps the variance low
            neighbour, place = late[slots[k]], start + k
            while place > start and shares[place - 1] > merged[neighbour]:
                later[place], shares[place] = later[place - 1], shares[place - 1]
                place -= 1
            later[place], shares[place], merged[neighbour] = neighbour, merged[neighbour], 0.0
        tails[count] = 0.0
        for k in range(count - 1, -1, -1):
            tails[k] = tails[k + 1] + shares[start + k]
        diagonal = pivots[vertex]
        pivots[vertex] += tails[0]
        for k in range(count):
            shares[start + k] /= pivots[vertex]
            pivots[later[start + k]] += shares[start + k] * diagonal
            if k < count - 1:
                partner, mark = count - 1, draws[(start + k) % len(draws)] * tails[k + 1]
                while tails[partner] < mark:
                    partner -= 1
                i, j, edge = later[start + k], later[start + partner], slots[k]
                late[edge], weights[edge] = max(i, j), shares[start + k] * tails[k + 1]
                following[edge], head[min(i, j)] = head[min(i, j)], edge
    return True
