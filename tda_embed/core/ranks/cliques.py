"""The Rips and Čech filtrations, whose simplices are cliques of a graph.

A simplex is its parent (all vertices but the last) plus one vertex, and each dimension is in
lexicographic order. So σ + v is a simplex when each facet of σ has the child v, and those children
are its facets.

A simplex's smallest ball is that of a facet, unless its circumcentre lies inside it. With G the Gram
matrix of the edges from the first vertex, the circumcentre has weights λ with Gλ = diag(G)/2, and
r² = λ·diag(G)/2. Only lengths enter, so the dimension of the points costs nothing.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.core.ranks.complex import Complex
from tda_embed.core.ranks.filtration import Batch, Layer, empty_batch
from tda_embed.core.ranks.graph import Graph
from tda_embed.runtime.compiled import kernel
from tda_embed.runtime.forecast import FEWEST_FOR_A_THREAD, batch_size, estimated_cliques, trial_vertices
from tda_embed.runtime.progress import tracked
from tda_embed.runtime.workers import in_threads


class RipsFiltration:
    """Every clique of the graph enters at half its longest edge."""

    name = "rips"

    def __init__(self, graph: Graph, max_dimension: int) -> None:
        self.graph, self.max_dimension = graph, max_dimension

    def cofacets(self, layer: Layer) -> Iterator[Batch]:
        if layer.below is None:
            return iter([(self.graph.edges[:, ::-1], self.graph.edges[:, 1], self.graph.lengths / 2)])
        return cliques_above(self.graph, layer, self.name == "cech")

    @cached_property
    def estimated_sizes(self) -> list[float]:
        return estimated_cliques(self.graph.starts, self.graph.edges, self.max_dimension)


class CechFiltration(RipsFiltration):
    """A clique enters at the radius of its smallest ball instead. The lengths must be Euclidean."""

    name = "cech"

    @cached_property
    def estimated_sizes(self) -> list[float]:
        """Only some cliques fit in a ball. Their share is measured on a random part of the vertices."""
        graph, top = self.graph, self.max_dimension
        cliques = estimated_cliques(graph.starts, graph.edges, top)
        if (chosen := trial_vertices(cliques)) is None:
            return cliques
        part = graph.with_edges(chosen[graph.edges[:, 0]] & chosen[graph.edges[:, 1]])
        fitting, every = Complex(CechFiltration(part, top)), Complex(RipsFiltration(part, top))
        return [n * (len(fitting.layer(k)) + 1) / (len(every.layer(k)) + 1) for k, n in enumerate(cliques)]


def cliques_above(
    graph: Graph, layer: Layer, cech: bool, sift: Callable[..., Batch] = lambda *batch: batch, cost: int = 1
) -> Iterator[Batch]:
    """The simplices whose facets are all in the layer. `sift` gets each batch, which `cost` makes smaller."""
    # Each later child of a simplex's parent offers it one candidate vertex.
    parents, dimension = layer.facets[:, -1], layer.dimension + 1
    child_starts = np.append(0, np.cumsum(np.bincount(parents, minlength=len(layer.below or ()))))
    candidates = np.append(0, np.cumsum(child_starts[parents + 1] - np.arange(1, len(layer) + 1)))
    step = min(batch_size(graph.budget, dimension), max(candidates[-1] // 4, FEWEST_FOR_A_THREAD // cost))
    cuts = np.searchsorted(candidates, range(0, candidates[-1] + 1, max(step, 1)))
    vertices = layer.vertices if cech else np.empty((0, 0), np.int32)
    arrays = (vertices, layer.facets, layer.last, layer.radii, child_starts)
    edges = (graph.starts, graph.edges[:, 1].copy(), graph.lengths**2)

    def list_span(span: tuple[int, int]) -> Batch:
        facets, last, radii = out = empty_batch(candidates[span[1]] - candidates[span[0]], dimension)
        count = _list_children(span, arrays, edges, float(graph.max_radius), cech, out)
        return sift(facets[:count], last[:count], radii[:count])

    batches = in_threads(list_span, pairwise([*cuts.tolist(), len(layer)]))
    return tracked(batches, f"Listing simplices of dimension {dimension}", len(cuts))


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


@kernel()
def _list_children(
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
        # A cursor runs through the children of each facet, in step with the simplex's later siblings.
        for j in range(top):
            cursors[j], ends[j] = child_starts[facets[simplex, j]], child_starts[facets[simplex, j] + 1]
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
            if cech and not factored:  # once for all children of this simplex
                factored = independent = True
                for a in range(top):
                    edge_cursors[a] = edge_starts[vertices[simplex, a]]
                    for b in range(a):
                        while edge_ends[edge_cursors[b]] < vertices[simplex, a]:
                            edge_cursors[b] += 1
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
