"""Distances from a graph, in which most pairs have no entry."""

import sys
from collections.abc import Iterable
from math import inf
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tda_embed import options
from tda_embed.arrays import Floats, Integers, largest_finite
from tda_embed.components import components
from tda_embed.errors import InputError
from tda_embed.input.distances import Distances, gaps
from tda_embed.input.precision import DOUBLE, Precision, check_scale
from tda_embed.input.sources.containers import real_array
from tda_embed.input.sources.rows import RowCache
from tda_embed.runtime.budget import Budget

if TYPE_CHECKING:
    from networkx import Graph
    from scipy.sparse import sparray, spmatrix

ABSENT_CHOICES = (
    'absent="path" if a pair with no entry is joined through the graph, or absent="beyond" if it is '
    "farther apart than a threshold"
)
_BYTES_PER_EDGE = 220  # at the peak, while both directions are sorted

Edges = tuple[Integers, Integers, NDArray[Any]]


class GraphDistances(Distances):
    """Edges in either direction or both, in any order. An edge of length 0 is an edge."""

    source = ""  # the points that it was made from, in words

    def __init__(
        self,
        size: int,
        edges: Edges,
        absent: str | None,
        threshold: float | None,
        precision: Precision,
        labels: Iterable[object] | None,
    ) -> None:
        from scipy.sparse import csr_array

        if absent not in ("path", "beyond"):
            raise InputError(f"Say what an absent entry means: pass {ABSENT_CHOICES}.")
        if threshold is not None and absent == "path":
            raise InputError('threshold applies to absent="beyond" only.')
        limit = sys.float_info.max if threshold is None else options.length("threshold", threshold)
        require_memory(size, len(edges[0]))
        self._set_size(size, labels)
        self.approximate, self._cache = absent == "path", RowCache()

        rows, columns, lengths = self._both_ways(*edges, precision)
        rows, columns, lengths = (array[lengths <= limit] for array in (rows, columns, lengths))
        pointers = np.searchsorted(rows, np.arange(size + 1))
        self._edges = csr_array((lengths, columns.astype(np.int32), pointers.astype(np.int32)), (size, size))
        self._arrays = (self._edges.data, self._edges.indices, self._edges.indptr)
        if absent == "beyond":
            self.cutoff = float(lengths.max(initial=0)) if threshold is None else limit
        self._set_rounding(precision, self.cutoff)

    def _both_ways(self, first: Integers, second: Integers, lengths: Floats, precision: Precision) -> Edges:
        """Each pair once in each direction, sorted, after checking that its entries agree."""
        lengths, apart = lengths.astype(np.float64), first != second
        longest = largest_finite(lengths)
        discrepancy = self._check_entries(lengths, first, second, precision.tolerated_diagonal(longest))
        check_scale(longest)
        first, second = first[apart].astype(np.int64), second[apart].astype(np.int64)
        pairs = np.concatenate([first * self.size + second, second * self.size + first])
        order = np.argsort(pairs)
        pairs, lengths = pairs[order], np.tile(np.maximum(lengths[apart], 0), 2)[order]
        heads = np.flatnonzero(np.diff(pairs, prepend=-1))
        least, most = np.minimum.reduceat(lengths, heads), np.maximum.reduceat(lengths, heads)
        (rows, columns), spread = np.divmod(pairs[heads], self.size), gaps(least, most)
        if spread.max(initial=0) > precision.tolerated_asymmetry(longest):
            pair = spread.argmax()
            raise InputError(
                f"The pair of points {self.name(rows[pair])} and {self.name(columns[pair])} has two "
                f"distances, {least[pair]:.10g} and {most[pair]:.10g}. Keep one."
            )
        self.discrepancy = self._edge_discrepancy = float(spread.max(initial=discrepancy))
        return rows, columns, least

    def _set_rounding(self, precision: Precision, longest: float) -> None:
        """The errors of the edges add up along a path, and so do those of the additions."""
        if not self.approximate:
            return super()._set_rounding(precision, longest)
        diameter = 2 * float(self._paths_from(np.unique(components(self._edges))).max())
        lengths, steps, discrepancy = self._edges.data, self.size - 1, self._edge_discrepancy
        shortest = float(lengths.min(initial=inf))
        bound = steps * (precision.error(float(lengths.max(initial=0))) + discrepancy)
        # No edge has a larger error for its length than the shortest, unless one of length 0 has any.
        if (error := precision.error(0) + discrepancy) < shortest < inf:
            bound = min(bound, (precision.error(shortest) + discrepancy) / shortest * diameter)
        elif error == 0:
            bound = min(bound, precision.error(diameter))
        self.rounding = bound + steps * DOUBLE * diameter if bound else 0.0
        self.discrepancy = min(discrepancy * steps, self.rounding)

    @property
    def description(self) -> str:
        among = self.source or f"{self.size:,} points, from {self._edges.nnz // 2:,} pairs"
        return f"{'shortest paths' if self.approximate else 'distances'} among {among}"

    def limit_cache(self, limit: float) -> float:
        return self._cache.limited(limit, self.size) if self.approximate else 0.0

    def row(self, index: int) -> Floats:
        if self.approximate:
            return self._cache.row(int(index), self._paths_from)
        row, span = np.full(self.size, inf), slice(*self._edges.indptr[index : index + 2])
        row[self._edges.indices[span]] = self._edges.data[span]
        row[index] = 0
        return row

    def _paths_from(self, points: int | Integers) -> Floats:
        from scipy.sparse.csgraph import dijkstra

        return np.asarray(dijkstra(self._edges, indices=points, min_only=np.ndim(points) > 0))


def is_graph(data: object) -> bool:
    """Without importing either library: whoever made such an object has done so."""
    sparse, networkx = sys.modules.get("scipy.sparse"), sys.modules.get("networkx")
    return bool((sparse and sparse.issparse(data)) or (networkx and isinstance(data, networkx.Graph)))


def graph_distances(
    graph: "sparray | spmatrix | Graph",
    absent: str | None = None,
    threshold: float | None = None,
    *,
    weight: str | None = "weight",
    labels: Iterable[object] | None = None,
    rounding: float | None = None,
    max_memory: float | str | None = None,
) -> Distances:
    """Distances from a scipy sparse matrix or a networkx graph. Edges have no direction.

    Shortest paths are certified only once `noise` or `relative_noise` says how far they may be from the
    shape's geodesics.

    Args:
        graph: Its entries are lengths. A stored 0 is an edge.
        absent: Required. "path": the distance of every pair is that of the shortest path. "beyond": the
            entries are the distances, and a pair with none is at least `threshold` apart.
        threshold: For "beyond". By default the largest entry.
        weight: The networkx edge attribute that holds the length. None makes every edge 1.
        labels: One name per point. By default the nodes of a networkx graph.
        rounding: The largest error of one edge. By default it follows from the dtype.
        max_memory: Bytes, or text such as "2GB".

    Example:
        >>> import tda_embed as te
        >>> import networkx as nx
        >>> te.graph_distances(nx.cycle_graph(4), absent="path", weight=None).row(0).tolist()
        [0.0, 1.0, 2.0, 1.0]
    """
    if not is_graph(graph):
        raise InputError(f"Expected a scipy sparse matrix or a networkx graph, not a {type(graph).__name__}.")
    with Budget.of(max_memory).in_force():
        if hasattr(graph, "tocoo"):
            size, edges = graph.shape[0], _sparse_edges(graph)
        else:
            size, edges = len(graph), _networkx_edges(graph, weight)
            numbered = all(isinstance(node, Integral) and node == place for place, node in enumerate(graph))
            labels = list(graph) if labels is None and not numbered else labels
        precision = Precision.of(edges[2].dtype).overridden(rounding)
        return GraphDistances(size, edges, absent, threshold, precision, labels)


def _sparse_edges(graph: "sparray") -> Edges:
    if graph.shape != (graph.shape[0],) * 2:
        raise InputError(f"A sparse matrix of distances is square, and this has shape {graph.shape}.")
    require_memory(graph.shape[0], graph.nnz)
    entries = graph.tocoo(copy=True)
    entries.sum_duplicates()  # as scipy does when it converts to any other format
    if graph.format in ("bsr", "dia"):  # the zeros that pad blocks and diagonals are not the user's
        entries.eliminate_zeros()
    return entries.row, entries.col, real_array(entries.data)


def _networkx_edges(graph: "Graph", weight: str | None) -> Edges:
    require_memory(len(graph), graph.number_of_edges())
    places, ends, lengths = {node: place for place, node in enumerate(graph)}, [], []
    for first, second, attributes in graph.edges(data=True):
        ends += [places[first], places[second]]
        lengths.append(1 if weight is None else attributes.get(weight))
        if not isinstance(lengths[-1], Real):
            raise InputError(
                f"The edge from {first!r} to {second!r} has no number under {weight!r}. Name the attribute "
                "that holds lengths with weight=, or pass weight=None to make every edge 1."
            )
    return np.array(ends[::2], np.int64), np.array(ends[1::2], np.int64), real_array(lengths)


def require_memory(size: int, edges: float, advice: str = "Use fewer of them") -> None:
    work = f"A graph of {size:,} points and {edges:,.0f} edges"
    Budget.of().require(_BYTES_PER_EDGE * edges + 80 * size, work, advice)
