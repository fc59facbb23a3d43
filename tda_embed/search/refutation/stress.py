"""Weights w whose Laplacian is positive semidefinite have Σ w_ij·|y_i − y_j|² ≥ 0 for any points.

The true points have chords between a and b. So the hypotheses are false if

    Σ_{w > 0} w·b² + Σ_{w < 0} w·a² < 0.

Every dual solution of (5.3) whose value exceeds 1 − (φ(ε)/ε)² gives such weights.
"""

from dataclasses import dataclass
from math import inf

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.core.bounds import Bounds
from tda_embed.core.theorems import Reach
from tda_embed.core.theorems.reach import least_chord
from tda_embed.figures import rounded_up
from tda_embed.input import Sample
from tda_embed.runtime.blas import one_blas_thread
from tda_embed.search.rungs import last_passing

_TOLERANCE = 1e-6


@dataclass(frozen=True)
class DualBound:
    """No points of any Euclidean space have chords within the bounds.

    Attributes:
        stretch: Squared chords would have to pass their upper bounds by at least this fraction.
        largest_reach: These weights rule out every larger reach. It is 0 for straight-line input.
    """

    stretch: float
    largest_reach: float

    def explain(self, sample: Sample) -> str:
        proof = f"a dual bound shows that squared distances would have to stretch by {self.stretch:.2g}"
        if sample.kind == "geodesic":
            cure = f"the reach is at most {self.largest_reach:g}"
            return f"No shape of that reach has these distances ({proof}): {cure}."
        return f"These are not straight-line distances ({proof}): use kind='geodesic', or state more noise."


def dual_bound(weights: Floats, bounds: Bounds, theorem: Reach) -> DualBound | None:
    """Judge weights from any source: they are made positive semidefinite here."""
    scale = float(bounds.upper.max())
    if not (0 < scale < inf and np.isfinite(weights).all()):
        return None
    weights = weights + weights.T
    np.fill_diagonal(weights, 0)
    eigenvalues = np.linalg.eigvalsh(np.diag(weights.sum(axis=1)) - weights)
    # Adding s to every weight adds n·s to every eigenvalue but that of the constants.
    weights += (max(-eigenvalues[0], 0) + 1e-12 * np.abs(eigenvalues).max()) / len(weights)
    np.fill_diagonal(weights, 0)
    pull = float((np.maximum(weights, 0) * (bounds.upper / scale) ** 2).sum())

    def stretch(reach: float) -> float:
        chords = least_chord(bounds.lower, reach) if theorem.kind == "geodesic" else bounds.lower
        return float((np.maximum(-weights, 0) * (chords / scale) ** 2).sum()) / pull - 1

    if not pull > 0 or not stretch(theorem.reach) > _TOLERANCE:
        return None
    if theorem.kind != "geodesic":
        return DualBound(stretch(theorem.reach), 0.0)
    ruled_out = last_passing(
        lambda reach: stretch(reach) > 0, min(theorem.reach, 1e9 * scale), 1e-9 * scale, 1e-3
    )
    return DualBound(stretch(theorem.reach), rounded_up(ruled_out))


@one_blas_thread()
def not_euclidean(bounds: Bounds, theorem: Reach) -> DualBound | None:
    """With no solver: the weights −v_i·v_j, for the most negative direction v of the Gram matrix."""
    scale = float(bounds.entries.max())
    if not 0 < scale < inf:
        return None
    squares = (bounds.entries / scale) ** 2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    direction = np.linalg.eigh(centred)[1][:, -1]
    return dual_bound(-np.outer(direction, direction), bounds, theorem)
