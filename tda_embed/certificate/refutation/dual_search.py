"""Looking for weights that refute the reach, by solving a small instance of (5.3)."""

from math import inf

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.certificate.hypotheses import Hypotheses
from tda_embed.certificate.refutation.stress import DualBound, dual_bound, not_euclidean
from tda_embed.complex.graph import euclidean_distances
from tda_embed.embedding import Embedding, Program, solve
from tda_embed.input.bounds import Bounds, least_chord
from tda_embed.landmarks import FarthestPoints
from tda_embed.runtime.blas import one_blas_thread

_LANDMARKS = 64


@one_blas_thread()
def find_dual_bound(order: FarthestPoints, hypotheses: Hypotheses) -> DualBound | None:
    """On each component of the first landmarks."""
    if hypotheses.kind == "points":
        return None
    found = []
    entries = order.sample.among(order.take(_LANDMARKS))
    components = (entries < inf).argmax(axis=1)
    for component in np.flatnonzero(np.bincount(components) > 3):
        bounds = hypotheses.bounds(entries[components == component][:, components == component])
        found.append(not_euclidean(bounds, hypotheses))
        if hypotheses.kind == "geodesic" and hypotheses.reach < inf and bounds.upper.max() < inf:
            found.append(dual_bound_of(_stressed(bounds, hypotheses.reach), bounds, hypotheses))
    return min(filter(None, found), key=lambda witness: witness.largest_reach, default=None)


def dual_bound_of(embedding: Embedding | None, bounds: Bounds, hypotheses: Hypotheses) -> DualBound | None:
    """From the dual solution that an embedding carries, if it has one."""
    weights = None if embedding is None else embedding.dual_weights
    return None if weights is None else dual_bound(weights.toarray(), bounds, hypotheses)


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
