"""From a solver's multipliers, which are only nearly dual feasible, to a stress that passes the check."""

import numpy as np

from tda_embed.arrays import Integers
from tda_embed.embedding.duality.bound import DualInequality
from tda_embed.embedding.duality.semidefinite import GROWTH_GUESS, MACHINE_EPSILON, is_stress
from tda_embed.embedding.geometry.connectivity import component_roots
from tda_embed.embedding.program import Program, Stress

# Rounding lets one factorisation span only so many scales, so tension is added on a range of squared
# lengths. The range is set by the longest pair that matters, by its term |w|·d² in the inequality.
NEGLIGIBLE_TERM = 1e-6  # of the mean term
LONGEST_TENSIONED = 100  # times that pair's squared length: longer pairs get no tension
ROUNDING_HEADROOM = 100  # how far the check's rounding is kept below the tension on the longest pair
# A near-duplicate only passes forces on, so a moderate weight ties its ends, and rounds less than a huge one.
DUPLICATE_SQUARE = 1e-8  # of the longest pair's squared length
DUPLICATE_TERM = 0.01  # of the sum of the terms: a pair with more carries the bound, and is left alone
DUPLICATE_WEIGHT = 1e5  # times the weight that would give the longest pair the near pairs' mean term
# `best` searches for estimate/bound − 1 between these: from almost no loss to almost the whole estimate.
LEAST_LOSS, GREATEST_LOSS = 1e-9, 1e2


class MultiplierRepair:
    """Adds tension to the near pairs until the Laplacian is positive semidefinite. That lowers the bound.

    Attributes:
        estimate: The bound that the multipliers would give if they were a stress as they stand.
    """

    def __init__(self, program: Program, multipliers: Stress, connected: bool = False) -> None:
        """`multipliers` may list a pair twice, for its two constraints.

        `connected` says that their near pairs join all the points, which spares a search.
        """
        self._size = size = program.size
        keys, where = np.unique(multipliers.first * size + multipliers.second, return_inverse=True)
        self._first, self._second = first, second = np.divmod(keys, size)
        weights = np.bincount(where, multipliers.weights).astype(np.float64)
        inequality = DualInequality.of(program, Stress(first, second, weights))
        squares = inequality.squared_lengths

        terms = abs(weights) * squares
        longest = squares.max(where=terms * len(terms) > NEGLIGIBLE_TERM * terms.sum(), initial=0)
        shortest = longest * ROUNDING_HEADROOM * GROWTH_GUESS * size * MACHINE_EPSILON
        near = (squares > 0) & (squares <= LONGEST_TENSIONED * longest)
        self._tension = np.zeros(len(near))
        self._tension[near] = 1 / np.maximum(squares[near], shortest)

        # Nothing holds two components of the near graph together, so nothing may push them apart.
        self._roots: Integers = np.zeros(size, dtype=np.int64)
        if not (connected and near[squares > 0].all()):
            self._roots = component_roots(size, first[near], second[near])
            weights[self._roots[first] != self._roots[second]] = 0
        very_short = squares < min(shortest, DUPLICATE_SQUARE * longest)
        duplicates = near & very_short & (terms < DUPLICATE_TERM * terms.sum())
        if duplicates.any():
            weights[duplicates] = DUPLICATE_WEIGHT * terms.sum() / (longest * near.sum())
        self._inequality = inequality._replace(weights=weights)
        self.estimate = self._inequality.least_distortion()

    def proving(self, goal: float) -> Stress | None:
        """A stress whose bound is at least `goal`, if all the tension that this allows is enough."""
        weights, squares, _ = self._inequality
        violation, _ = self._inequality.violation(goal)
        if violation <= 0 or not self._tension.any():
            return None
        amount = violation / ((1 + goal) * (self._tension @ squares))
        stress = Stress(self._first, self._second, weights + amount * self._tension)
        return stress if is_stress(self._size, stress, self._roots) else None

    def best(self, trials: int) -> Stress | None:
        """The best stress that a geometric bisection finds."""
        found, fails, passes = None, LEAST_LOSS, GREATEST_LOSS
        for _ in range(trials):
            loss = (fails * passes) ** 0.5
            stress = self.proving(self.estimate / (1 + loss))
            if stress is None:
                fails = loss
            else:
                found, passes = stress, loss
        return found
