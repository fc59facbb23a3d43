"""Approximate geodesics of a point cloud."""

import numpy as np

from tda_embed import options
from tda_embed.arrays import Floats
from tda_embed.errors import InputError
from tda_embed.input.convert import admitted
from tda_embed.input.distances import Distances
from tda_embed.input.precision import DOUBLE, Precision
from tda_embed.input.sample import Data
from tda_embed.input.sources.graphs import Edges, GraphDistances, require_memory
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.workers import in_threads

_DEFAULT_NEIGHBOURS, _PROBES, _COORDINATES_PER_PIECE = 12, 200, 1e8


def neighbour_geodesics(
    points: Data,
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

    Example:
        >>> import tda_embed as te
        >>> te.neighbour_geodesics([[0, 0], [3, 0], [3, 4]], n_neighbors=1).row(0).tolist()
        [0.0, 3.0, 7.0]
    """
    if n_neighbors is not None and radius is not None:
        raise InputError("Give n_neighbors or radius, not both.")
    count = (
        _DEFAULT_NEIGHBOURS if n_neighbors is None else options.whole_number("n_neighbors", n_neighbors, 1)
    )
    radius = options.positive("radius", radius, options.LONGEST)
    with admitted(points, "points", max_memory=max_memory) as (cloud, budget):
        assert cloud.points is not None
        budget.require(4 * cloud.points.nbytes + 100 * cloud.size, "Finding neighbours", "Use fewer points")
        # Copies of a point would use up each other's neighbours, so each is joined to the first copy only.
        sites, firsts, copied = np.unique(cloud.points, axis=0, return_index=True, return_inverse=True)
        with budget.less(2 * sites.nbytes).in_force():
            first, second, lengths = _near_pairs(sites, min(count + 1, len(sites)), radius)
        first, second = firsts[np.append(first, copied)], np.append(firsts[second], np.arange(cloud.size))
        edges = first, second, np.append(lengths, np.zeros(cloud.size))
        graph = GraphDistances(cloud.size, edges, "path", None, Precision(epsilon=DOUBLE), cloud.labels)
    graph.rounding += 2 * cloud.rounding
    graph.annotations, graph.source = dict(cloud.annotations), cloud.description
    return graph


def _near_pairs(sites: Floats, count: int, radius: float | None) -> Edges:
    """A few points at a time, so that Ctrl-C is heard. scipy's own threads crash on it."""
    from scipy.spatial import KDTree

    tree, probes = KDTree(sites), sites[:: max(1, len(sites) // _PROBES)]
    degree = count if radius is None else tree.query_ball_point(probes, radius, return_length=True).mean() / 2
    require_memory(
        len(sites), (degree + 1) * len(sites), "Lower the radius" if radius else "Lower n_neighbors"
    )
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

    first, second, lengths = zip(*in_threads(near, range(0, len(sites), step)), strict=True)
    return np.concatenate(first), np.concatenate(second), np.concatenate(lengths)
