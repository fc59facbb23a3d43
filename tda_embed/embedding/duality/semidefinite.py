"""A proof, valid in exact arithmetic, that a weighted Laplacian is positive semidefinite.

A floating-point Cholesky factor L of A has L·Lᵀ = A + E with |E| ≤ k·u·|L|·|L|ᵀ, where u is the unit roundoff
and k a little over the bandwidth. A symmetric matrix is at most the diagonal matrix of its absolute row
sums. So if A's diagonal was lowered beforehand by those sums, and by its own rounding, the original is
positive semidefinite. The sums are guessed first, and checked once L is known.
"""

import numpy as np
from scipy.linalg.blas import dtrsm
from scipy.linalg.lapack import dpotrf

from tda_embed.arrays import Floats, Integers
from tda_embed.embedding.geometry.connectivity import banded_order, component_roots
from tda_embed.embedding.program import Stress

MACHINE_EPSILON = float(np.finfo(np.float64).eps)  # 2u
UNIT_ROUNDOFF = 0.51 * MACHINE_EPSILON  # u, with room for the error's higher-order terms
ROUNDINGS_BEYOND_BANDWIDTH = 8  # k less the bandwidth: covers an entry's subtraction, division and root
PANEL = 256  # columns factored at once: wide enough for fast BLAS calls, yet brief enough for Ctrl-C
# The first guess at a row sum of |L|·|L|ᵀ, over that of |A|. Too low a guess costs a second factorisation,
# and too high a one refuses a stress that is close to singular.
GROWTH_GUESS = 32
FACTORISATIONS = 2  # one with that guess, and one with twice the sums that it found


def is_stress(size: int, stress: Stress, roots: Integers | None = None) -> bool:
    """Whether Σ w·|y_i − y_j|² ≥ 0 for all y. A Laplacian too close to singular gets False.

    `roots` spares a search if the caller has the `component_roots` of the pairs. Wrong ones prove nothing.
    """
    first, second, weights = (array[stress.weights != 0] for array in stress)
    if roots is None:
        roots = component_roots(size, first, second)
    if not np.isfinite(weights).all() or (roots[first] != roots[second]).any():
        return False
    # The form ignores a shift of a set that no pair leaves, so one point of each such set may be held at 0.
    free = roots != np.arange(size)
    inner, kept = free[first] & free[second], np.flatnonzero(free)
    if size > 2 * PANEL:  # with fewer panels, a narrow band would save little
        order = banded_order(size, first, second)
        kept = order[free[order]]
    place = np.zeros(size, dtype=np.int64)
    place[kept] = np.arange(len(kept))
    ends = place[first[inner]], place[second[inner]]
    rows, columns = np.maximum(*ends), np.minimum(*ends)
    diagonal, magnitudes = (
        (np.bincount(first, each, size) + np.bincount(second, each, size))[kept]
        for each in (weights, abs(weights))
    )
    error = UNIT_ROUNDOFF * ((rows - columns).max(initial=0) + ROUNDINGS_BEYOND_BANDWIDTH)
    guess = GROWTH_GUESS * magnitudes
    for _ in range(FACTORISATIONS):
        # A diagonal entry is the sum of at most twice the bandwidth of terms.
        sums = _factor_row_sums(diagonal - error * (guess + 2 * magnitudes), rows, columns, -weights[inner])
        if sums is None:
            return False
        if (sums <= guess).all():
            return True
        guess = 2 * sums
    return False


def _factor_row_sums(diagonal: Floats, rows: Integers, columns: Integers, entries: Floats) -> Floats | None:
    """The row sums of |L|·|L|ᵀ, or None if the factorisation fails.

    It takes a panel of columns at a time, down to the last row that can fill in: at most about half a matrix,
    which is what the budget reserves. scipy's `cholesky_banded` needs a whole one if the band is wide, and
    Ctrl-C cannot interrupt it.
    """
    reaching: list[tuple[int, Floats]] = []  # earlier panels, and the rows at which they end
    end, sums = 0, np.zeros(len(diagonal))
    for start in range(0, len(diagonal), PANEL):
        width = min(PANEL, len(diagonal) - start)
        inside = (columns >= start) & (columns < start + width)
        end = max(end, start + width, int(rows[inside].max(initial=0)) + 1)
        panel = np.zeros((end - start, width))
        panel[rows[inside] - start, columns[inside] - start] = entries[inside]
        np.fill_diagonal(panel[:width], diagonal[start : start + width])
        reaching = [(last, earlier) for last, earlier in reaching if last > start]
        for last, earlier in reaching:
            below = earlier[start - last :]
            panel[: len(below), : len(below)] -= below @ below[:width].T
        upper, failure = dpotrf(panel[:width].T, lower=False, overwrite_a=True)
        if failure or not np.isfinite(upper.diagonal()).all():
            return None
        panel[:width] = upper.T
        if len(panel) > width:
            panel[width:] = dtrsm(1.0, upper, panel[width:].T, trans_a=True).T
            reaching.append((end, panel))
        absolute = abs(panel)
        sums[start:end] += absolute @ absolute.sum(axis=0)
    return sums
