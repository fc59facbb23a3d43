"""The pairs that are close enough to be edges."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import scipy

from tda_embed.arrays import Booleans, Floats, Integers
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.forecast import require_edges

_FEW_POINTS, _PROBES = 1000, 20


@dataclass(frozen=True, eq=False)
class Graph:
    """All pairs at distance at most 2·`max_radius`.

    Attributes:
        size: The number of vertices.
        edges: Rows (i, j) with i < j, in lexicographic order.
        lengths: One distance per edge.
        points: Coordinates with those distances, if there are any.
        budget: What a complex on this graph may allocate.
    """

    size: int
    edges: Integers
    lengths: Floats
    max_radius: float
    points: Floats | None = None
    budget: Budget = field(default_factory=Budget.of)

    @classmethod
    def of_matrix(cls, matrix: Floats, max_radius: float, points: Floats | None, budget: Budget) -> "Graph":
        near = is_edge(matrix, max_radius) & ~np.tri(len(matrix), dtype=bool)
        require_edges(budget, int(np.count_nonzero(near)))
        places = np.flatnonzero(near)
        edges = np.empty((len(places), 2), np.int32)
        np.divmod(places, len(matrix), edges[:, 0], edges[:, 1], casting="unsafe")
        return cls(len(matrix), edges, np.take(matrix, places), max_radius, points, budget)

    @classmethod
    def of_points(cls, points: Floats, max_radius: float, budget: Budget) -> "Graph":
        """Without forming the matrix of many points."""
        if len(points) <= _FEW_POINTS:
            return cls.of_matrix(scipy.spatial.distance.cdist(points, points), max_radius, points, budget)
        probes = scipy.spatial.distance.cdist(points[:: 1 + len(points) // _PROBES], points)
        require_edges(budget, (is_edge(probes, max_radius).sum(axis=1).mean() - 1) * len(points) / 2)
        pairs = scipy.spatial.KDTree(points).query_pairs(2 * max_radius * (1 + 1e-12), output_type="ndarray")
        first, second = np.divmod(np.sort(pairs[:, 0] * len(points) + pairs[:, 1]), len(points))
        lengths = np.sqrt(sum((axis[first] - axis[second]) ** 2 for axis in points.T))
        edges = np.column_stack([first, second]).astype(np.int32)
        return cls(len(points), edges, lengths, max_radius, points, budget).with_edges(
            is_edge(lengths, max_radius)
        )

    @cached_property
    def starts(self) -> Integers:
        """The edges from vertex i to later ones are those from `starts[i]` up to `starts[i + 1]`."""
        return np.searchsorted(self.edges[:, 0], np.arange(self.size + 1)).astype(np.int32)

    def with_edges(self, kept: Booleans) -> "Graph":
        return replace(self, edges=self.edges.compress(kept, axis=0), lengths=self.lengths[kept])


def is_edge(distances: Floats, max_radius: float) -> Booleans:
    """An infinite distance is no edge at any radius."""
    return np.asarray(distances <= min(2 * max_radius, np.finfo(float).max))
