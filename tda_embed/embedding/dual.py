"""Lower bounds on t. If weights w have a positive semidefinite Laplacian, all feasible points obey

    0 ≤ Σ w·|x_i − x_j|² ≤ (1 + t)·Σ_{w>0} w·d² − Σ_{w<0} |w|·max((1 − t)·d², floor²),

where a far pair has only its floor, and may not have w > 0. The least t that allows this is the bound.
"""

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.embedding.definite import GROWTH, ROUNDING, is_stress
from tda_embed.embedding.graphs import roots
from tda_embed.embedding.program import Program, Stress


def lower_bound(program: Program, stress: Stress) -> float:
    """The bound that a stress gives for a program, whichever program it was found for."""
    return _root(stress.weights, *_limits(program, stress))


def _limits(program: Program, stress: Stress) -> tuple[Floats, Floats]:
    """The squared length of each pair (0 for a far one), and its squared floor."""
    pairs = stress.first, stress.second
    factor, floors = program.floor_rule
    floor = floors[pairs]
    squares = np.where(program.distances[pairs] < program.epsilon, program.lengths[pairs], 0) ** 2
    return squares, (factor * np.where(np.isfinite(floor), floor, 0)) ** 2


def _surplus(weights: Floats, squares: Floats, floors: Floats, distortion: float) -> tuple[float, float]:
    """How far below 0 the right side is at t = `distortion`, less its rounding, and its slope in t."""
    pushes, lowest = np.maximum(-weights, 0), (1 - distortion) * squares
    tension, pressure = np.maximum(weights, 0) @ squares, pushes @ np.maximum(floors, lowest)
    slack = (len(weights) + 8) * ROUNDING
    surplus = (1 - slack) * pressure - (1 + slack) * (1 + distortion) * tension
    return float(surplus), float((1 + slack) * (tension + pushes @ (squares * (floors < lowest))))


def _root(weights: Floats, squares: Floats, floors: Floats) -> float:
    if not squares[weights > 0].all():
        return 0.0
    bound = 0.0
    for _ in range(8):  # Newton's method on a convex, falling function: no iterate passes the root
        surplus, slope = _surplus(weights, squares, floors, bound)
        if surplus <= 1e-12 * slope or slope == 0:
            break
        bound += surplus / slope
    return bound


class Repair:
    """Multipliers are only nearly a stress. Tension added to the near pairs makes them one, at a price.

    Attributes:
        estimate: The bound that the multipliers would give if they were a stress as they stand.
    """

    def __init__(self, program: Program, multipliers: Stress) -> None:
        """`multipliers` may list a pair twice, for its two constraints."""
        self._size = size = program.size
        keys, where = np.unique(multipliers.first * size + multipliers.second, return_inverse=True)
        weights = np.bincount(where, multipliers.weights).astype(np.float64)
        self._merged = merged = Stress(keys // size, keys % size, weights)
        self._squares, self._floors = squares, _ = _limits(program, merged)
        # Rounding lets one factorisation span only so many scales: those from the longest loaded pair down.
        loads = abs(weights) * squares
        longest = squares.max(where=loads * len(loads) > 1e-6 * loads.sum(), initial=0)
        shortest = longest * 100 * GROWTH * size * ROUNDING
        near = (squares > 0) & (squares <= 100 * longest)
        self._tension = np.zeros(len(near))
        self._tension[near] = 1 / np.maximum(squares[near], shortest)
        # Nothing holds two parts of the near graph together, so nothing may push them apart.
        part = roots(size, merged.first[near], merged.second[near])
        weights[part[merged.first] != part[merged.second]] = 0
        # A near-duplicate only passes forces on, and a modest weight ties its ends as well as a huge one.
        tied = near & (squares < min(shortest, 1e-8 * longest)) & (loads < 0.01 * loads.sum())
        if tied.any():
            weights[tied] = 1e5 * loads.sum() / (longest * near.sum())
        self.estimate = _root(merged.weights, self._squares, self._floors)

    def proving(self, goal: float) -> Stress | None:
        """A stress whose bound is at least `goal`, if all the tension that this allows is enough."""
        (first, second, weights), tension = self._merged, self._tension
        surplus, _ = _surplus(weights, self._squares, self._floors, goal)
        if surplus <= 0 or not tension.any():
            return None
        stress = Stress(first, second, weights + surplus / ((1 + goal) * (tension @ self._squares)) * tension)
        return stress if is_stress(self._size, stress) else None

    def best(self, trials: int) -> Stress | None:
        """The best stress that a bisection finds, on the odds of the share of the estimate given up."""
        found, fails, passes = None, 1e-9, 1e2
        for _ in range(trials):
            odds = (fails * passes) ** 0.5
            if (stress := self.proving(self.estimate / (1 + odds))) is None:
                fails = odds
            else:
                found, passes = stress, odds
        return found
