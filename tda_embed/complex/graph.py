"""The pairs that are close enough to be edges."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from tda_embed.arrays import Booleans, Floats, Integers
from tda_embed.input import Sample
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.progress import task

_BYTES_PER_EDGE = 100
_FEW_POINTS = 1000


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
        near = _within(matrix, max_radius) & ~np.tri(len(matrix), dtype=bool)
        _require(budget, int(np.count_nonzero(near)))
        places = np.flatnonzero(near)
        edges = np.empty((len(places), 2), np.int32)
        np.divmod(places, len(matrix), edges[:, 0], edges[:, 1], casting="unsafe")
        return cls(len(matrix), edges, np.take(matrix, places), max_radius, points, budget)

    @classmethod
    def of_sample(cls, sample: Sample, max_radius: float, budget: Budget) -> "Graph":
        """Without forming the matrix of a large sample."""
        if sample.size <= _FEW_POINTS:
            return cls.of_matrix(sample.among(np.arange(sample.size)), max_radius, sample.points, budget)
        probes = np.linspace(0, sample.size - 1, 50).astype(int)
        degree = np.mean([_within(sample.row(index), max_radius).sum() - 1 for index in probes])
        _require(budget, degree * sample.size / 2)
        if sample.points is None:
            edges, lengths = _scan_rows(sample, max_radius, budget)
        else:
            edges, lengths = _search_tree(sample.points, max_radius)
        return cls(sample.size, edges.astype(np.int32), lengths, max_radius, sample.points, budget)

    @cached_property
    def starts(self) -> Integers:
        """The edges from vertex i to later ones are those from `starts[i]` up to `starts[i + 1]`."""
        return np.searchsorted(self.edges[:, 0], np.arange(self.size + 1))

    def restricted(self, vertices: Booleans) -> "Graph":
        """Only the edges among some vertices. The others stay, isolated."""
        return self.with_edges(vertices[self.edges[:, 0]] & vertices[self.edges[:, 1]])

    def with_edges(self, kept: Booleans) -> "Graph":
        return replace(self, edges=self.edges.compress(kept, axis=0), lengths=self.lengths[kept])

    def before_coning(self) -> "Graph":
        """Cut where one vertex is next to all. From there on the Rips complex is a cone, with no bars."""
        universal = np.bincount(self.edges.ravel(), minlength=self.size) == self.size - 1
        if not universal.any():
            return self
        farthest = np.zeros(self.size)
        for ends in self.edges.T:
            np.maximum.at(farthest, ends, self.lengths)
        return self.with_edges(self.lengths <= farthest[universal].min())

    def sparse(self, values: Floats) -> Any:
        """One value per edge, as the upper triangle of a scipy COO matrix. Zeros stay edges."""
        from scipy.sparse import coo_matrix

        return coo_matrix((values, (self.edges[:, 0], self.edges[:, 1])), shape=(self.size, self.size))


def euclidean_distances(points: Floats) -> Floats:
    """From differences of coordinates, which keeps short distances accurate."""
    from scipy.spatial.distance import cdist

    return np.asarray(cdist(points, points))


def _within(distances: Floats, max_radius: float) -> Any:
    return distances <= min(2 * max_radius, np.finfo(float).max)


def _require(budget: Budget, edges: float) -> None:
    budget.require(
        edges * _BYTES_PER_EDGE, f"A graph of {edges:.2g} edges", "Use a smaller radius or fewer points"
    )


def _scan_rows(sample: Sample, max_radius: float, budget: Budget) -> tuple[Integers, Floats]:
    later, lengths, count = [], [], 0
    with task("Finding edges", sample.size) as advance:
        for index in range(sample.size):
            row = sample.row(index)
            later.append(index + 1 + np.flatnonzero(_within(row[index + 1 :], max_radius)))
            lengths.append(row[later[-1]])
            _require(budget, count := count + len(later[-1]))
            advance()
    earlier = np.repeat(np.arange(sample.size), [len(some) for some in later])
    return np.column_stack([earlier, np.concatenate(later)]), np.concatenate(lengths)


def _search_tree(points: Floats, max_radius: float) -> tuple[Integers, Floats]:
    from scipy.spatial import KDTree

    pairs = KDTree(points).query_pairs(2 * max_radius * (1 + 1e-12), output_type="ndarray")
    first, second = np.divmod(np.sort(pairs[:, 0] * len(points) + pairs[:, 1]), len(points))
    lengths = np.sqrt(sum((axis[first] - axis[second]) ** 2 for axis in points.T))
    near = _within(lengths, max_radius)
    return np.column_stack([first[near], second[near]]), lengths[near]
