"""Lower bounds on t. If weights w have a positive semidefinite Laplacian, all feasible points obey

    0 ≤ Σ w·|x_i − x_j|² ≤ (1 + t)·Σ_{w>0} w·d² − Σ_{w<0} |w|·(the least square that t and the floor allow),

where only near pairs may have w > 0. The least t for which the right side is not negative is the bound.
"""

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.embedding.graphs import roots
from tda_embed.embedding.program import Program, Stress

ROUNDING = float(np.finfo(np.float64).eps)


def lower_bound(program: Program, stress: Stress) -> float:
    """The bound that a stress gives for a program, whichever program it was found for."""
    first, second, weights = stress
    factor, floors = program.floor_rule
    lengths, floor = program.lengths[first, second], factor * floors[first, second]
    near = (program.distances[first, second] < program.epsilon) & (lengths > 0)
    if not near[weights > 0].all():
        return 0.0
    squares, floor = np.where(near, lengths, 0) ** 2, np.where(np.isfinite(floor), floor, 0) ** 2
    pulls, pushes = np.maximum(weights, 0), np.maximum(-weights, 0)
    tension = pulls @ squares
    if tension == 0:
        return 0.0
    bound = 0.0
    for _ in range(8):  # Newton's method on a concave function, so every iterate is a bound
        floored = floor > (1 - bound) * squares
        pressure = pushes @ np.where(floored, floor, squares)
        slope = tension + pushes @ np.where(floored, 0, squares)
        improved = (pressure - tension - (len(weights) + 8) * ROUNDING * (pressure + tension)) / slope
        if improved <= bound:
            break
        bound = float(improved)
    return bound


def _grounded(size: int, stress: Stress) -> tuple[Floats, Floats]:
    """The Laplacian less one point of each part that the pairs join, and Σ|w| at each point left."""
    first, second, weights = stress
    free = roots(size, first, second) != np.arange(size)
    place = np.cumsum(free) - 1
    inner = free[first] & free[second]
    matrix = np.zeros((place[-1] + 1,) * 2)
    matrix[place[first[inner]], place[second[inner]]] = -weights[inner]
    matrix[place[second[inner]], place[first[inner]]] = -weights[inner]
    np.fill_diagonal(matrix, (np.bincount(first, weights, size) + np.bincount(second, weights, size))[free])
    return matrix, (np.bincount(first, abs(weights), size) + np.bincount(second, abs(weights), size))[free]


def is_stress(size: int, stress: Stress) -> bool:
    """Whether the Laplacian is positive semidefinite in exact arithmetic.

    A Cholesky factorisation that runs to its end is exact for a matrix within n(n + 1)·u of the given one,
    relative to the diagonal. The diagonal is lowered by more than that and the error of its own sums.
    """
    matrix, magnitudes = _grounded(size, stress)
    matrix[np.diag_indices_from(matrix)] -= (size + 2) ** 2 * ROUNDING * magnitudes
    try:
        return bool(np.isfinite(np.linalg.cholesky(matrix)).all())
    except np.linalg.LinAlgError:
        return False


def repaired(program: Program, multipliers: Stress) -> Stress | None:
    """Add to the multipliers the least tension on near pairs that makes them a stress."""
    from scipy.linalg import eigh

    size = program.size
    keys, where = np.unique(multipliers.first * size + multipliers.second, return_inverse=True)
    first, second, weights = keys // size, keys % size, np.bincount(where, multipliers.weights)
    lengths = program.lengths[first, second]
    near = (program.distances[first, second] < program.epsilon) & (lengths > 0)
    part = roots(size, first[near], second[near])
    kept = part[first] == part[second]  # nothing holds two parts together, so nothing may push them apart
    first, second, weights, lengths, near = (
        first[kept],
        second[kept],
        weights[kept],
        lengths[kept],
        near[kept],
    )
    if not near.any():
        return None
    tension = np.where(near, np.maximum(lengths, 1e-3 * lengths[near].max()) ** -2.0, 0)
    matrices = (_grounded(size, Stress(first, second, w))[0] for w in (weights, tension))
    shift = max(0, -eigh(*matrices, eigvals_only=True, subset_by_index=(0, 0))[0])
    stress = Stress(first, second, weights + (1.001 * shift + 1e-7 / near.sum()) * tension)
    return stress if is_stress(size, stress) else None
