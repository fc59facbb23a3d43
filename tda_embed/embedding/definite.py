"""A proof, valid in exact arithmetic, that a weighted Laplacian is positive semidefinite.

A floating-point Cholesky factorisation that runs to its end is the exact one of a nearby matrix: after
scaling to a unit diagonal, within about n(n + 1)·u in norm, for unit roundoff u. So the diagonal is first
lowered by 2(n + 2)²·u·Σ_j|w_ij|, which also covers the rounding of its own sums.
"""

import numpy as np
from scipy.linalg.blas import dtrsm
from scipy.linalg.lapack import dpotrf

from tda_embed.arrays import Floats
from tda_embed.embedding.graphs import roots
from tda_embed.embedding.program import Stress

ROUNDING = float(np.finfo(np.float64).eps)
PANEL = 384


def is_stress(size: int, stress: Stress) -> bool:
    """Whether Σ w·|y_i − y_j|² ≥ 0 for all y. A Laplacian too close to singular gets False."""
    first, second, weights = (array[stress.weights != 0] for array in stress)
    if not np.isfinite(weights).all():
        return False
    margin = (size + 2) ** 2 * ROUNDING * abs(weights)
    diagonal = np.bincount(first, weights - margin, size) + np.bincount(second, weights - margin, size)
    # The form ignores a shift of each connected part, so one point of each may be held at 0.
    free = roots(size, first, second) != np.arange(size)
    place, inner = np.cumsum(free) - 1, free[first] & free[second]
    ends = place[first[inner]], place[second[inner]]
    rows, columns, entries = np.maximum(*ends), np.minimum(*ends), -weights[inner]
    diagonal = diagonal[free]
    # Panels hold the lower triangle only, stop at the first failure, and let Ctrl-C through.
    panels: list[Floats] = []
    for start in range(0, len(diagonal), PANEL):
        width = min(PANEL, len(diagonal) - start)
        panel = np.zeros((len(diagonal) - start, width))
        inside = (columns >= start) & (columns < start + width)
        panel[rows[inside] - start, columns[inside] - start] = entries[inside]
        np.fill_diagonal(panel[:width], diagonal[start : start + width])
        for earlier in panels:
            below = earlier[-len(panel) :]
            panel -= below @ below[:width].T
        upper, failure = dpotrf(panel[:width].T, lower=False, clean=False, overwrite_a=True)
        if failure or not np.isfinite(upper.diagonal()).all():
            return False
        if len(panel) > width:
            panels.append(dtrsm(1.0, upper, panel[width:].T, trans_a=True, overwrite_b=True).T)
    return True
