"""Making a graph from a whole sample, and handing one to other libraries."""

from typing import TYPE_CHECKING

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.core.ranks.graph import Graph, is_edge
from tda_embed.input import Sample
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.forecast import require_edges
from tda_embed.runtime.progress import task

if TYPE_CHECKING:
    from scipy.sparse import coo_matrix

_FEW_POINTS = 1000


def graph_of_sample(sample: Sample, max_radius: float, budget: Budget) -> Graph:
    """Without forming the matrix of a large sample."""
    if sample.points is not None:
        return Graph.of_points(sample.points, max_radius, budget)
    if sample.size <= _FEW_POINTS:
        return Graph.of_matrix(sample.among(np.arange(sample.size)), max_radius, None, budget)
    probes = np.linspace(0, sample.size - 1, 50).astype(int)
    degree = np.mean([is_edge(sample.row(index), max_radius).sum() - 1 for index in probes])
    require_edges(budget, degree * sample.size / 2)
    edges, lengths = _scan_rows(sample, max_radius, budget)
    return Graph(sample.size, edges.astype(np.int32), lengths, max_radius, None, budget)


def before_coning(graph: Graph) -> Graph:
    """Cut where one vertex is next to all. From there on the Rips complex is a cone, with no bars."""
    universal = np.bincount(graph.edges.ravel(), minlength=graph.size) == graph.size - 1
    if not universal.any():
        return graph
    farthest = np.zeros(graph.size)
    for ends in graph.edges.T:
        np.maximum.at(farthest, ends, graph.lengths)
    return graph.with_edges(graph.lengths <= farthest[universal].min())


def as_sparse(graph: Graph, values: Floats) -> "coo_matrix":
    """One value per edge, as an upper triangle. Zeros stay edges."""
    from scipy.sparse import coo_matrix

    return coo_matrix((values, (graph.edges[:, 0], graph.edges[:, 1])), shape=(graph.size, graph.size))


def euclidean_distances(points: Floats) -> Floats:
    """From differences of coordinates, which keeps short distances accurate."""
    from scipy.spatial.distance import cdist

    return np.asarray(cdist(points, points))


def _scan_rows(sample: Sample, max_radius: float, budget: Budget) -> tuple[Integers, Floats]:
    later, lengths, count = [], [], 0
    with task("Finding edges", sample.size) as advance:
        for index in range(sample.size):
            row = sample.row(index)
            later.append(index + 1 + np.flatnonzero(is_edge(row[index + 1 :], max_radius)))
            lengths.append(row[later[-1]])
            require_edges(budget, count := count + len(later[-1]))
            advance()
    earlier = np.repeat(np.arange(sample.size), [len(some) for some in later])
    return np.column_stack([earlier, np.concatenate(later)]), np.concatenate(lengths)
