"""Looking for weights that refute the reach, by solving a small instance of (5.3)."""

from math import inf

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.components import components
from tda_embed.core.bounds import Bounds
from tda_embed.core.theorems import Reach, Theorem
from tda_embed.core.theorems.reach import least_chord
from tda_embed.embedding import Embedding, Program, solve
from tda_embed.engines.graphs import euclidean_distances
from tda_embed.runtime.blas import one_blas_thread
from tda_embed.search.landmarks import FarthestPoints
from tda_embed.search.refutation.stress import DualBound, dual_bound, not_euclidean

_LANDMARKS = 64


@one_blas_thread()
def find_dual_bound(order: FarthestPoints, theorem: Theorem) -> DualBound | None:
    """On each component of the first landmarks."""
    if not isinstance(theorem, Reach) or theorem.kind == "points":
        return None
    found = []
    entries = order.entries(_LANDMARKS)
    roots = components(entries < inf)
    for root in np.flatnonzero(np.bincount(roots) > 3):
        bounds = theorem.bounds(entries[roots == root][:, roots == root])
        found.append(not_euclidean(bounds, theorem))
        if theorem.kind == "geodesic" and theorem.reach < inf and bounds.upper.max() < inf:
            found.append(dual_bound_of(_stressed(bounds, theorem.reach), bounds.entries, theorem))
    return min(filter(None, found), key=lambda witness: witness.largest_reach, default=None)


def dual_bound_of(embedding: Embedding | None, entries: Floats, theorem: Theorem) -> DualBound | None:
    """From the dual solution that an embedding carries, if it has one."""
    if embedding is None or embedding.dual_weights is None or not isinstance(theorem, Reach):
        return None
    return dual_bound(embedding.dual_weights.toarray(), theorem.bounds(entries), theorem)


def _stressed(bounds: Bounds, reach: float) -> Embedding:
    """Solve with the floors φ(lo), but stop at points nearly as good as the true ones would be."""
    epsilon, floors = 1.5 * reach, least_chord(bounds.lower, reach)
    near = (bounds.entries > 0) & (bounds.entries < epsilon)
    shrunk = 1 - float(least_chord(epsilon, reach) / epsilon) ** 2

    def plausible(points: Floats) -> bool:
        built = euclidean_distances(points)
        distortion = np.abs((built[near] / bounds.entries[near]) ** 2 - 1).max(initial=0)
        return bool(distortion <= 0.75 * shrunk and (built >= 0.999 * floors).all())

    return solve(Program(bounds.entries, epsilon, c2=0.1, floors=floors, tol=0.1, accept=plausible))
