"""The constrained pairs as a framework of bars, and the banded Cholesky factor of its stiffness matrix."""

import numpy as np
from scipy.linalg.lapack import dpbtrf, dpbtrs

from tda_embed.arrays import Floats, Integers
from tda_embed.embedding.geometry.connectivity import banded_order
from tda_embed.embedding.program import Program
from tda_embed.runtime.compiled import kernel

DIAGONAL_ROUNDING = 1e-13  # added to the diagonal in proportion, so that rounding cannot make it indefinite


class Framework:
    """Every near pair, then some floors, with the points in an order that keeps the matrices banded.

    Attributes:
        first, second, squared_lengths: Each pair, and the square of its length or floor.
        near_count: How many of them are near pairs.
        bandwidth: The most consecutive points in that order that one pair spans.
    """

    def __init__(self, program: Program, floor_keys: Integers) -> None:
        """The floors are given as i·n + j."""
        from scipy.sparse import csr_array

        first, second = np.nonzero(program.distances < program.epsilon)
        kept = (first < second) & (program.lengths[first, second] > 0)
        near, far = (first[kept], second[kept]), np.divmod(floor_keys, program.size)
        factor, floors = program.floor_rule
        self.first, self.second = first, second = np.hstack([near, far])
        self.squared_lengths: Floats = np.concatenate([program.lengths[near], factor * floors[far]]) ** 2
        self.near_count = len(near[0])
        self._order = banded_order(program.size, first, second)
        self._place = np.argsort(self._order)
        pairs = np.column_stack([first, second])
        self._ends = ends = np.sort(self._place[pairs], axis=1)
        self.bandwidth = int((ends[:, 1] - ends[:, 0]).max(initial=0)) + 1
        signs, starts = np.tile([1.0, -1.0], len(pairs)), 2 * np.arange(len(pairs) + 1)
        self._incidence = csr_array((signs, pairs.ravel(), starts), shape=(len(pairs), program.size))

    def edges(self, points: Floats) -> Floats:
        """x_i − x_j for each pair."""
        return np.asarray(self._incidence @ points)

    def resultants(self, forces: Floats) -> Floats:
        """The transpose of `edges`: at each point, the sum of its pairs' forces."""
        return np.asarray(self._incidence.T @ forces)

    def factorise(self, directions: Floats, axial: Floats, isotropic: Floats, shift: float) -> Floats | None:
        """Factor the form Σ axial·(direction·e)² + isotropic·|e|² + shift·|x|², with e the `edges` of x.

        None if it is not positive definite.
        """
        rank = directions.shape[1]
        band = np.zeros((len(self._order) * rank, self.bandwidth * rank))
        _assemble(self._ends, directions, axial, isotropic, band)
        band[:, 0] += DIAGONAL_ROUNDING * band[:, 0] + shift
        factor, failure = dpbtrf(band.T, lower=True, overwrite_ab=True)
        return None if failure else np.asarray(factor)

    def solve(self, factor: Floats, loads: Floats) -> Floats:
        """The displacements of the points under these loads."""
        ordered, _ = dpbtrs(factor, loads[self._order].ravel(), lower=True)
        return np.asarray(ordered.reshape(loads.shape)[self._place])


@kernel()
def _assemble(ends: Integers, directions: Floats, axial: Floats, isotropic: Floats, band: Floats) -> None:
    """Entry (k, k + offset) of the matrix goes to band[k, offset]. A point's axes are consecutive."""
    rank = directions.shape[1]
    for pair in range(len(ends)):
        i, j = ends[pair, 0] * rank, ends[pair, 1] * rank
        for a in range(rank):
            for b in range(rank):
                entry = axial[pair] * directions[pair, a] * directions[pair, b]
                if a == b:
                    entry += isotropic[pair]
                band[i + a, j + b - i - a] -= entry
                if b >= a:
                    band[i + a, b - a] += entry
                    band[j + a, b - a] += entry
