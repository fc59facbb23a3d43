"""Approximate geodesics of a point cloud."""

from math import inf
from numbers import Integral, Real
from typing import Any

import numpy as np

from tda_embed.errors import InputError
from tda_embed.input.convert import as_sample
from tda_embed.input.distances import Distances
from tda_embed.input.graphs import BYTES_PER_EDGE, Graph
from tda_embed.input.precision import DOUBLE, Precision
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.workers import THREADS

DEFAULT_NEIGHBOURS = 12
_PROBES = 1000


def neighbour_geodesics(
    points: Any, n_neighbors: int | None = None, radius: float | None = None
) -> Distances:
    """Shortest paths through a graph that joins each point to those near it.

    Their error has no known bound, so they support an estimate, and a certificate only with a stated noise.
    Parts that the graph does not join are infinitely far apart.

    Args:
        points: Coordinates, in any form that `kind="points"` accepts.
        n_neighbors: Join each point to this many others. 12 if neither this nor `radius` is given.
        radius: Join all pairs within this distance instead.
    """
    from scipy.spatial import KDTree

    if n_neighbors is not None and radius is not None:
        raise InputError("Give n_neighbors or radius, not both.")
    if n_neighbors is not None and not (isinstance(n_neighbors, Integral) and n_neighbors >= 1):
        raise InputError(f"n_neighbors must be a whole number, 1 or more, not {n_neighbors!r}.")
    if radius is not None and not (isinstance(radius, Real) and 0 < radius < inf):
        raise InputError(f"radius must be a positive finite number, not {radius!r}.")
    cloud = as_sample(points, "points")
    assert cloud.points is not None
    # Copies of a point would use up each other's neighbours, so each is joined to the first copy only.
    sites, firsts, copied = np.unique(cloud.points, axis=0, return_index=True, return_inverse=True)
    tree = KDTree(sites)

    def require(degree: float, advice: str) -> None:
        Budget.of().require(BYTES_PER_EDGE * degree * len(sites), "The neighbour graph", advice)

    if radius is None:
        count = min((n_neighbors or DEFAULT_NEIGHBOURS) + 1, len(sites))
        require(count, "Lower n_neighbors")
        lengths, second = (np.ravel(part) for part in tree.query(sites, count, workers=THREADS))
        first = np.repeat(np.arange(len(sites)), count)
    else:
        probes = sites[:: max(1, len(sites) // _PROBES)]
        require(tree.query_ball_point(probes, radius, return_length=True).mean(), "Lower the radius")
        near = tree.sparse_distance_matrix(tree, radius, output_type="ndarray")
        near = near[near["i"] < near["j"]]
        first, second, lengths = near["i"], near["j"], near["v"]
    edges = (
        np.concatenate([firsts[first], firsts[copied.ravel()]]),
        np.concatenate([firsts[second], np.arange(cloud.size)]),
        np.concatenate([lengths, np.zeros(cloud.size)]),
    )
    graph = Graph(cloud.size, edges, "path", None, Precision(epsilon=DOUBLE), cloud.labels)
    graph.approximate = True
    graph.rounding += 2 * cloud.rounding
    graph.relative_rounding = inf
    return graph
