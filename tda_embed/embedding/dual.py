"""Lower bounds on t. If weights w have a positive semidefinite Laplacian, all feasible points obey

    0 ≤ Σ w·|x_i − x_j|² ≤ (1 + t)·Σ_{w>0} w·d² − Σ_{w<0} |w|·max((1 − t)·d², floor²),

where a far pair has only its floor, and may not have w > 0. The least t that allows this is the bound.
"""

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.embedding.definite import ROUNDING, is_stress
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
        self._squares, self._floors = _limits(program, merged)
        near = self._squares > 0
        # Nothing holds two parts of the near graph together, so nothing may push them apart.
        part = roots(size, merged.first[near], merged.second[near])
        merged.weights[part[merged.first] != part[merged.second]] = 0
        # A weight of the order of 1/d² on a near-duplicate would drown the others in rounding. Unless the
        # pair matters in itself, a far smaller one ties its ends together just as well.
        masses, longest = abs(merged.weights) * self._squares, self._squares.max(initial=0)
        tied = near & (self._squares < 1e-8 * longest) & (masses < 1e-2 * masses.sum())
        if tied.any():
            merged.weights[tied] = 1e5 * masses.sum() / (longest * near.sum())
        self.estimate = _root(merged.weights, self._squares, self._floors)

    def proving(self, goal: float) -> Stress | None:
        """A stress whose bound is at least `goal`, if all the tension that this allows is enough."""
        first, second, weights = self._merged
        surplus, _ = _surplus(weights, self._squares, self._floors, goal)
        if surplus <= 0 or not self._squares.any():
            return None
        tension = (self._squares > 0) / np.maximum(self._squares, 1e-6 * self._squares.max())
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
