"""The lower bound that a stress gives. If weights w have a positive semidefinite Laplacian, then

    0 ≤ Σ w·|x_i − x_j|² ≤ (1 + t)·Σ_{w>0} w·d² − Σ_{w<0} |w|·max((1 − t)·d², floor²)

for all feasible points, where a far pair has only its floor, and may not have w > 0. The least t that
allows this is the bound.
"""

from typing import NamedTuple

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.embedding.duality.semidefinite import MACHINE_EPSILON
from tda_embed.embedding.program import Program, Stress

# Every Newton iterate is a valid bound, so these two limit only how tight it is.
NEWTON_STEPS = 8
NEWTON_TOLERANCE = 1e-12
ROUNDINGS_PER_TERM = 8  # covers the operations that form a term, beside the additions that sum them


def lower_bound(program: Program, stress: Stress) -> float:
    """The bound that a stress gives for a program, whichever program it was found for."""
    return DualInequality.of(program, stress).least_distortion()


class DualInequality(NamedTuple):
    """The inequality above: each pair's weight, squared length (0 for a far pair) and squared floor."""

    weights: Floats
    squared_lengths: Floats
    squared_floors: Floats

    @classmethod
    def of(cls, program: Program, stress: Stress) -> "DualInequality":
        pairs = stress.first, stress.second
        factor, floors = program.floor_rule
        floor = floors[pairs]
        lengths = np.where(program.distances[pairs] < program.epsilon, program.lengths[pairs], 0)
        return cls(stress.weights, lengths**2, (factor * np.where(np.isfinite(floor), floor, 0)) ** 2)

    def violation(self, distortion: float) -> tuple[float, float]:
        """How far below 0 the right side is at t = `distortion`, less its rounding, and its slope in t."""
        weights, squares, floors = self
        negative, lowest = np.maximum(-weights, 0), (1 - distortion) * squares
        tension, compression = np.maximum(weights, 0) @ squares, negative @ np.maximum(floors, lowest)
        rounding = (len(weights) + ROUNDINGS_PER_TERM) * MACHINE_EPSILON
        violation = (1 - rounding) * compression - (1 + rounding) * (1 + distortion) * tension
        slope = (1 + rounding) * (tension + negative @ np.where(floors < lowest, squares, 0))
        return float(violation), float(slope)

    def least_distortion(self) -> float:
        """By Newton's method from 0. The violation is convex and falling, so no iterate passes the root."""
        if not self.squared_lengths[self.weights > 0].all():
            return 0.0
        bound = 0.0
        for _ in range(NEWTON_STEPS):
            violation, slope = self.violation(bound)
            if violation <= NEWTON_TOLERANCE * slope or slope == 0:
                break
            bound += violation / slope
        return bound
