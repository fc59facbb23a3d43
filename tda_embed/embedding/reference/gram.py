"""Constraints on a Gram matrix, and the choice and running of a cvxpy backend."""

import warnings
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tda_embed.arrays import Booleans, Floats, Integers
from tda_embed.embedding.program import Program
from tda_embed.errors import InputError

if TYPE_CHECKING:
    import cvxpy

LARGEST_IN_PROCESS = 35  # points: a larger solve goes to a worker, which is slow to start but heeds Ctrl-C
# Clarabel is accurate, but factors a dense matrix with a row for each entry of K. SCS takes the rest.
LARGEST_FOR_CLARABEL = 110
CLARABEL_BYTES_PER_SQUARED_ENTRY = 56
SCS_BYTES_PER_ENTRY = 5000


class PairLengths(NamedTuple):
    """Pairs first < second, each with a length."""

    first: Integers
    second: Integers
    lengths: Floats

    @classmethod
    def of(cls, chosen: Booleans, lengths: Floats) -> "PairLengths":
        """The chosen pairs that have a positive, finite length."""
        first, second = np.nonzero(np.triu(chosen & (lengths > 0) & np.isfinite(lengths), 1))
        return cls(first, second, lengths[first, second])

    def ratios(self, gram: "cvxpy.Variable") -> "cvxpy.Expression":
        """(K_ii + K_jj − 2K_ij) / length²."""
        import cvxpy

        first, second, lengths = self
        squares = gram[first, first] + gram[second, second] - 2 * gram[first, second]
        return cvxpy.multiply(lengths**-2.0, squares)


def length_unit(program: Program) -> float:
    """The mean distance. The backends' tolerances suit numbers near 1."""
    return float(program.distances[np.isfinite(program.distances)].mean())


def choose_backend(program: Program, has_interior: bool = True) -> str:
    """Clarabel where it fits. As an interior-point method, it needs a feasible set with an interior."""
    entries, budget = program.size * (program.size + 1) / 2, program.budget
    fits = CLARABEL_BYTES_PER_SQUARED_ENTRY * entries**2 <= budget.limit
    if has_interior and program.size <= LARGEST_FOR_CLARABEL and fits:
        return "CLARABEL"
    budget.require(
        SCS_BYTES_PER_ENTRY * entries, f"cvxpy on {program.size} points", "Use the low-rank solver"
    )
    return "SCS"


def run_backend(problem: "cvxpy.Problem", backend: str, **settings: float) -> None:
    """Solve the problem in place, or raise `InputError`."""
    import cvxpy

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")  # the points are measured anyway
        try:
            problem.solve(solver=backend, **settings)
        except cvxpy.SolverError as error:
            raise InputError(f"{backend} failed on these distances. Use the low-rank solver.") from error
    if problem.status not in cvxpy.settings.SOLUTION_PRESENT:
        raise InputError(
            f"No points keep these distances as asked: cvxpy finds the program {problem.status}."
        )
