"""Kernels that count and list the cliques of a graph, with their Rips or Čech radii.

A simplex is its parent (all vertices but the last) plus one vertex, and each dimension is in
lexicographic order. So σ + v is a simplex when each facet of σ has the child v, and those children
are its facets.

A simplex's smallest ball is that of a facet, unless its circumcentre lies inside it. With G the Gram
matrix of the edges from the first vertex, the circumcentre has weights λ with Gλ = diag(G)/2, and
r² = λ·diag(G)/2. Only lengths enter, so the dimension of the points costs nothing.
"""

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.runtime.compiled import kernel


@kernel()
def probe_cliques(edge_starts: Integers, edges: Integers, chances: Floats) -> Floats:
    """Knuth's estimate of the number of cliques per edge, from dimension 2 up: one descent per row."""
    totals = np.zeros(chances.shape[1])
    common = np.empty(len(edge_starts), np.int32)
    for probe in range(len(chances)):
        edge = int((probe + chances[probe, 0]) * len(edges) / len(chances)) % len(edges)
        count = edge_starts[edges[edge, 0] + 1] - edge - 1
        for place in range(count):
            common[place] = edges[edge + 1 + place, 1]
        vertex, weight = edges[edge, 1], 1.0
        for depth in range(len(totals)):
            kept, cursor, end = 0, edge_starts[vertex], edge_starts[vertex + 1]
            for place in range(count):
                while cursor < end and edges[cursor, 1] < common[place]:
                    cursor += 1
                if cursor < end and edges[cursor, 1] == common[place]:
                    common[kept] = common[place]
                    kept += 1
            if kept == 0:
                break
            count, weight = kept, weight * kept
            totals[depth] += weight / len(chances)
            vertex = common[int(chances[probe, (depth + 1) % len(totals)] * kept)]
    return totals


@kernel(inline="always")
def _append_vertex(squares: Floats, factor: Floats, solved: Floats, new: int) -> bool:
    """Grow G = L·D·Lᵀ and z = L⁻¹·diag(G)/2 by a vertex. False if it adds no dimension.

    `squares[a, b]` is a squared length, for b < a. `factor` holds L below its diagonal and D on it.
    """
    pivot, right = squares[new, 0], squares[new, 0] / 2
    for a in range(1, new):
        product = (squares[new, 0] + squares[a, 0] - squares[new, a]) / 2
        for b in range(1, a):
            product -= factor[new, b] * factor[a, b] * factor[b, b]
        factor[new, a] = product / factor[a, a]
        pivot -= factor[new, a] * product
        right -= factor[new, a] * solved[a]
    factor[new, new], solved[new] = pivot, right
    return bool(pivot > 0)


@kernel(inline="always")
def _interior_radius(factor: Floats, solved: Floats, weights: Floats, top: int) -> float:
    """The circumradius if the circumcentre is inside the simplex, else 0."""
    total, square = 0.0, 0.0
    for a in range(top, 0, -1):
        weight = solved[a] / factor[a, a]
        square += weight * solved[a]
        for b in range(a + 1, top + 1):
            weight -= factor[b, a] * weights[b]
        weights[a] = weight
        total += weight
        if not (weight > 0 and total < 1):
            return 0.0
    return float(np.sqrt(square))


@kernel(inline="always")
def _seek(values: Integers, low: int, high: int, wanted: int) -> int:
    """The first place in a sorted stretch whose value is at least `wanted`."""
    while low < high:
        middle = (low + high) >> 1
        if values[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low


@kernel()
def list_children(
    span: tuple[int, int],
    layer: tuple[Integers, Integers, Integers, Floats, Integers],
    graph: tuple[Integers, Integers, Floats],
    max_radius: float,
    cech: bool,
    out: tuple[Integers, Integers, Floats],
) -> int:
    """Write the children of a span of simplices as facets, last vertices and radii. Return their number."""
    vertices, facets, last, radii, child_starts = layer
    edge_starts, edge_ends, edge_squares = graph
    new_facets, new_last, new_radii = out
    top, count = facets.shape[1], 0
    cursors, ends, edge_cursors = np.empty(top, np.int64), np.empty(top, np.int64), np.empty(top, np.int64)
    squares, factor = np.empty((top + 1, top + 1)), np.empty((top + 1, top + 1))
    solved, weights = np.empty(top + 1), np.empty(top + 1)
    for simplex in range(span[0], span[1]):
        for j in range(top):
            ends[j] = child_starts[facets[simplex, j] + 1]
            cursors[j] = _seek(last, child_starts[facets[simplex, j]], ends[j], last[simplex])
        factored = independent = False
        for sibling in range(simplex + 1, ends[top - 1]):
            vertex, radius = last[sibling], max(radii[simplex], radii[sibling])
            for j in range(top - 1):
                cursor = cursors[j]
                while cursor < ends[j] and last[cursor] < vertex:
                    cursor += 1
                cursors[j] = cursor
                if cursor == ends[j] or last[cursor] != vertex:
                    radius = -1.0
                    break
                radius = max(radius, radii[cursor])
            if radius < 0:
                continue
            if cech and not factored:
                factored = independent = True
                for a in range(top):
                    edge_cursors[a] = edge_starts[vertices[simplex, a]]
                    for b in range(a):
                        end = edge_starts[vertices[simplex, b] + 1]
                        edge_cursors[b] = _seek(edge_ends, edge_cursors[b], end, vertices[simplex, a])
                        squares[a, b] = edge_squares[edge_cursors[b]]
                    independent = independent and (a == 0 or _append_vertex(squares, factor, solved, a))
            if independent:
                for a in range(top):
                    while edge_ends[edge_cursors[a]] < vertex:
                        edge_cursors[a] += 1
                    squares[top, a] = edge_squares[edge_cursors[a]]
                if _append_vertex(squares, factor, solved, top):
                    radius = max(radius, _interior_radius(factor, solved, weights, top))
            if radius <= max_radius:
                for j in range(top - 1):
                    new_facets[count, j] = cursors[j]
                new_facets[count, top - 1], new_facets[count, top] = sibling, simplex
                new_last[count], new_radii[count] = vertex, radius
                count += 1
    return count
