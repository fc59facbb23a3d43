"""Distances from a graph, in which most pairs have no entry."""

import sys
from collections.abc import Iterable
from math import inf
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tda_embed.arrays import Floats, Integers, largest_finite
from tda_embed.errors import InputError
from tda_embed.input import checks
from tda_embed.input.distances import Distances, tidy_block
from tda_embed.input.numeric import real_array
from tda_embed.input.precision import DOUBLE, Precision
from tda_embed.input.rows import RowCache
from tda_embed.input.sample import Kind
from tda_embed.runtime.budget import Budget

ABSENT_CHOICES = (
    'absent="path" if a pair with no entry is joined through the graph, or absent="beyond" if it is '
    "farther apart than a threshold"
)
BYTES_PER_EDGE = 220  # at the peak, while both directions are sorted

Edges = tuple[Integers, Integers, NDArray[Any]]


class Graph(Distances):
    """Edges in either direction or both, in any order. An edge of length 0 is an edge."""

    source = ""  # the points that it was made from, in words

    def __init__(
        self,
        size: int,
        edges: Edges,
        absent: str | None,
        threshold: float | None,
        precision: Precision,
        labels: Iterable[object] | None = None,
    ) -> None:
        from scipy.sparse import csr_array

        if absent not in ("path", "beyond"):
            raise InputError(f"Say what an absent entry means: pass {ABSENT_CHOICES}.")
        if threshold is not None and absent == "path":
            raise InputError('threshold applies to absent="beyond" only.')
        if threshold is not None and not (isinstance(threshold, Real) and 0 <= threshold < inf):
            raise InputError(f"threshold must be a finite number, 0 or more, not {threshold!r}.")
        _require_room(size, len(edges[0]))
        self.size = size
        self.labels = checks.checked_labels(labels, size)
        self._through_paths, self._cache = absent == "path", RowCache()

        rows, columns, lengths = self._both_ways(*edges, precision)
        kept = lengths < inf if threshold is None else lengths <= threshold
        rows, columns, lengths = rows[kept], columns[kept], lengths[kept]
        pointers = np.searchsorted(rows, np.arange(size + 1))
        self._edges = csr_array((lengths, columns.astype(np.int32), pointers.astype(np.int32)), (size, size))

        longest = float(lengths.max(initial=0))
        self._edge_discrepancy = self.discrepancy
        if self._through_paths:
            self.approximate = True
            self._round_paths(precision)
        else:
            self.cutoff = longest if threshold is None else float(threshold)
            self.rounding = precision.error(self.cutoff) + self.discrepancy

    def _both_ways(
        self, first: Integers, second: Integers, lengths: NDArray[Any], precision: Precision
    ) -> tuple[Integers, Integers, Floats]:
        """Each pair once in each direction, sorted, after checking that its entries agree."""
        lengths = lengths.astype(np.float64)
        longest = largest_finite(lengths[lengths == lengths])
        near_zero = precision.tolerated_diagonal(longest)
        loops = first == second
        for edge in np.flatnonzero(~(lengths >= -near_zero))[:1]:
            checks.refuse_entry(lengths[edge], self.name(first[edge]), self.name(second[edge]))
        for edge in np.flatnonzero(loops & (lengths > near_zero))[:1]:
            checks.refuse_diagonal(lengths[edge], self.name(first[edge]))
        checks.check_scale(longest)
        self.discrepancy = max(float(lengths[loops].max(initial=0)), -float(lengths.min(initial=0)))

        first, second = first[~loops].astype(np.int64), second[~loops].astype(np.int64)
        pairs = np.concatenate([first * self.size + second, second * self.size + first])
        order = np.argsort(pairs)
        pairs, lengths = pairs[order], np.tile(np.maximum(lengths[~loops], 0), 2)[order]
        heads = np.flatnonzero(np.diff(pairs, prepend=-1))
        least, most = np.minimum.reduceat(lengths, heads), np.maximum.reduceat(lengths, heads)
        rows, columns = np.divmod(pairs[heads], self.size)
        gaps = checks.gaps(least, most)
        for pair in np.flatnonzero(gaps > precision.tolerated_asymmetry(longest))[:1]:
            raise InputError(
                f"The pair of points {self.name(rows[pair])} and {self.name(columns[pair])} has two "
                f"distances, {least[pair]:.10g} and {most[pair]:.10g}. Keep one."
            )
        self.discrepancy = max(self.discrepancy, float(gaps.max(initial=0)))
        return rows, columns, least

    def _round_paths(self, precision: Precision) -> None:
        """The errors of the edges add up along a path, and so do those of the additions."""
        from scipy.sparse.csgraph import connected_components, dijkstra

        roots = np.unique(connected_components(self._edges, directed=False)[1], return_index=True)[1]
        diameter = 2 * float(dijkstra(self._edges, indices=roots, min_only=True).max())
        lengths, steps = self._edges.data, self.size - 1
        longest, shortest = float(lengths.max(initial=0)), float(lengths.min(initial=inf))
        self.rounding = steps * (precision.error(longest) + self._edge_discrepancy)
        # No edge has a larger error for its length than the shortest, unless one of length 0 has any.
        if (error := precision.error(0) + self._edge_discrepancy) < shortest < inf:
            self.rounding = min(
                self.rounding, (precision.error(shortest) + self._edge_discrepancy) / shortest * diameter
            )
        elif error == 0:
            self.rounding = min(self.rounding, precision.error(diameter))
        if self.rounding:
            self.rounding += steps * DOUBLE * diameter
        self.discrepancy = min(self._edge_discrepancy * steps, self.rounding)

    def _state_rounding(self, precision: Precision) -> None:
        if self._through_paths:
            self._round_paths(precision)
        else:
            super()._state_rounding(precision)

    @property
    def description(self) -> str:
        if self.source:
            return f"shortest paths among {self.source}"
        paths = "shortest paths" if self._through_paths else "distances"
        return f"{paths} among {self.size:,} points, from {self._edges.nnz // 2:,} pairs"

    @property
    def nbytes(self) -> int:
        return int(super().nbytes + 12 * self._edges.nnz + 4 * self.size)

    def limit_cache(self, limit: float) -> float:
        return self._cache.limited(limit, self.size) if self._through_paths else 0.0

    def row(self, index: int) -> Floats:
        if self._through_paths:
            return self._cache.row(int(index), self._shortest_paths)
        row = np.full(self.size, inf)
        span = slice(self._edges.indptr[index], self._edges.indptr[index + 1])
        row[self._edges.indices[span]] = self._edges.data[span]
        row[index] = 0
        return row

    def _shortest_paths(self, index: int) -> Floats:
        from scipy.sparse.csgraph import dijkstra

        row: Floats = dijkstra(self._edges, indices=index)
        return row

    def among(self, indices: Integers) -> Floats:
        block = np.empty((len(indices), len(indices)))
        for place, index in enumerate(indices):
            block[place] = self.row(index)[indices]
        return tidy_block(block)  # a path summed from its other end differs in the last bits

    def restated(self, kind: Kind, rounding: float | None) -> Self:
        if kind == "euclidean" and self._through_paths:
            raise InputError('Paths through a graph are not straight lines. Leave out kind="euclidean".')
        return super().restated(kind, rounding)


def is_graph(data: Any) -> bool:
    """Without importing either library: whoever made such an object has done so."""
    sparse, networkx = sys.modules.get("scipy.sparse"), sys.modules.get("networkx")
    return bool((sparse and sparse.issparse(data)) or (networkx and isinstance(data, networkx.Graph)))


def graph_distances(
    graph: Any,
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
    """
    if not is_graph(graph):
        raise InputError(f"Expected a scipy sparse matrix or a networkx graph, not a {type(graph).__name__}.")
    with Budget.of(max_memory).in_force():
        size, edges, nodes = (
            _sparse_edges(graph) if hasattr(graph, "tocoo") else _networkx_edges(graph, weight)
        )
        precision = Precision.of(edges[2].dtype).overridden(rounding)
        return Graph(size, edges, absent, threshold, precision, nodes if labels is None else labels)


def _sparse_edges(graph: Any) -> tuple[int, Edges, None]:
    if len(graph.shape) != 2 or graph.shape[0] != graph.shape[1]:
        raise InputError(f"A sparse matrix of distances is square, and this has shape {graph.shape}.")
    _require_room(graph.shape[0], graph.nnz)
    entries = graph.tocoo(copy=True)
    entries.sum_duplicates()  # as scipy does when it converts to any other format
    # The zeros that pad blocks and diagonals are not the user's.
    kept = entries.data != 0 if graph.format in ("bsr", "dia") else slice(None)
    return graph.shape[0], (entries.row[kept], entries.col[kept], real_array(entries.data[kept])), None


def _networkx_edges(graph: Any, weight: str | None) -> tuple[int, Edges, list[object] | None]:
    _require_room(len(graph), graph.number_of_edges())
    places = {node: place for place, node in enumerate(graph)}
    ends, lengths = [], []
    for first, second, attributes in graph.edges(data=True):
        length = 1 if weight is None else attributes.get(weight)
        if not isinstance(length, Real):
            raise InputError(
                f"The edge from {first!r} to {second!r} has no number under {weight!r}. Name the attribute "
                "that holds lengths with weight=, or pass weight=None to make every edge 1."
            )
        ends.append((places[first], places[second]))
        lengths.append(length)
    pairs = np.array(ends, np.int64).reshape(-1, 2)
    numbered = all(isinstance(node, Integral) and node == place for place, node in enumerate(graph))
    return len(graph), (pairs[:, 0], pairs[:, 1], real_array(lengths)), None if numbered else list(graph)


def _require_room(size: int, edges: int) -> None:
    work = f"A graph of {size:,} points and {edges:,} edges"
    Budget.of().require(BYTES_PER_EDGE * edges + 80 * size, work, "Use fewer of them")
