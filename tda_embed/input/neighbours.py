"""Approximate geodesics of a point cloud."""

from math import inf
from numbers import Integral, Real
from typing import Any

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.errors import InputError
from tda_embed.input.convert import admitted
from tda_embed.input.distances import Distances
from tda_embed.input.graphs import BYTES_PER_EDGE, Edges, Graph
from tda_embed.input.precision import DOUBLE, Precision
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.workers import in_threads

DEFAULT_NEIGHBOURS = 12
_PROBES = 200
_COORDINATES_PER_PIECE = 1e8


def neighbour_geodesics(
    points: Any,
    n_neighbors: int | None = None,
    radius: float | None = None,
    *,
    max_memory: float | str | Budget | None = None,
) -> Distances:
    """Shortest paths through a graph that joins each point to those near it.

    Their error has no known bound, so they support an estimate, and a certificate only with a stated noise.
    Parts that the graph does not join are infinitely far apart.

    Args:
        points: Coordinates, in any form that `kind="points"` accepts.
        n_neighbors: Join each point to this many others. 12 if neither this nor `radius` is given.
        radius: Join all pairs within this distance instead.
        max_memory: Bytes, or text such as "2GB".
    """
    if n_neighbors is not None and radius is not None:
        raise InputError("Give n_neighbors or radius, not both.")
    if n_neighbors is not None and not (isinstance(n_neighbors, Integral) and n_neighbors >= 1):
        raise InputError(f"n_neighbors must be a whole number, 1 or more, not {n_neighbors!r}.")
    if radius is not None and not (isinstance(radius, Real) and 0 < radius < inf):
        raise InputError(f"radius must be a positive finite number, not {radius!r}.")
    with admitted(points, "points", max_memory=max_memory) as (cloud, budget):
        assert cloud.points is not None
        budget.require(
            4 * cloud.points.nbytes + 100 * cloud.size, "The search for neighbours", "Use fewer points"
        )
        # Copies of a point would use up each other's neighbours, so each is joined to the first copy only.
        sites, firsts, copied = np.unique(cloud.points, axis=0, return_index=True, return_inverse=True)
        budget = budget.less(2 * sites.nbytes)
        first, second, lengths = _near_pairs(sites, n_neighbors or DEFAULT_NEIGHBOURS, radius, budget)
        edges = (
            np.concatenate([firsts[first], firsts[copied.ravel()]]),
            np.concatenate([firsts[second], np.arange(cloud.size)]),
            np.concatenate([lengths, np.zeros(cloud.size)]),
        )
        graph = Graph(cloud.size, edges, "path", None, Precision(epsilon=DOUBLE), cloud.labels)
    graph.rounding += 2 * cloud.rounding
    graph.annotations, graph.source = dict(cloud.annotations), cloud.description
    return graph


def _near_pairs(sites: Floats, n_neighbors: int, radius: float | None, budget: Budget) -> Edges:
    """A few points at a time, so that Ctrl-C is heard. scipy's own threads crash on it."""
    from scipy.spatial import KDTree

    tree, count = KDTree(sites), min(n_neighbors + 1, len(sites))
    # In high dimension a query may visit every point.
    step = max(int(_COORDINATES_PER_PIECE / sites.size), 16 if sites.shape[1] > 8 else 1024)

    def near(start: int) -> Edges:
        some = sites[start : start + step]
        if radius is None:
            lengths, second = tree.query(some, count)
            return start + np.repeat(np.arange(len(some)), count), second.ravel(), lengths.ravel()
        pairs = KDTree(some).sparse_distance_matrix(tree, radius, output_type="ndarray")
        pairs = pairs[start + pairs["i"] < pairs["j"]]
        return start + pairs["i"], pairs["j"], pairs["v"]

    probes = sites[:: max(1, len(sites) // _PROBES)]
    degree = count if radius is None else tree.query_ball_point(probes, radius, return_length=True).mean() / 2
    advice = "Lower n_neighbors" if radius is None else "Lower the radius"
    budget.require(BYTES_PER_EDGE * (degree + 1) * len(sites), "The neighbour graph", advice)
    first, second, lengths = zip(*in_threads(near, range(0, len(sites), step)), strict=True)
    return np.concatenate(first), np.concatenate(second), np.concatenate(lengths)
