"""The built-in embedders."""

from dataclasses import dataclass, replace

from tda_embed.arrays import Floats
from tda_embed.embedding.dual import lower_bound
from tda_embed.embedding.flattening import flatten
from tda_embed.embedding.lowrank import solve_low_rank
from tda_embed.embedding.pairs import survey
from tda_embed.embedding.program import Program, Solution
from tda_embed.embedding.reference import solve_with_cvxpy, unfold
from tda_embed.embedding.scaling import classical_scaling, principal_axes
from tda_embed.embedding.schedules import allowance
from tda_embed.runtime.processes import interruptibly


class Semidefinite:
    """Program (5.3): the least worst-case distortion of the near pairs, with no pair collapsing."""

    def embed(self, program: Program) -> Solution:
        solver = solve_low_rank if program.solver == "lowrank" else solve_with_cvxpy
        dimension = program.n_components
        solution = solver(program if dimension is None else replace(program, accept=None))
        if dimension is not None and solution.points.shape[1] > dimension:
            solution = flatten(program, solution, dimension)
        if solution.stop_reason == "accepted":
            return solution
        points = principal_axes(solution.points)
        found = survey(program, points)
        bound = 0.0 if solution.stress is None else lower_bound(program, solution.stress)
        proved = found.best_distortion - bound <= allowance(program, bound)
        reason = "converged" if proved else solution.stop_reason
        return replace(solution, points=found.rescale(points), stop_reason=reason)


class ClassicalScaling:
    """Classical multidimensional scaling. Exact on Euclidean distances; it crinkles a curved shape."""

    def embed(self, program: Program) -> Floats:
        size, whole = program.size, program.n_components is None
        if whole:
            program.budget.require(48 * size**2, f"Classical scaling of {size} points", "Set n_components")
        arguments = program.distances, program.n_components
        return interruptibly(
            "Scaling", program.budget, classical_scaling, *arguments, long=whole and size > 1500
        )


@dataclass(frozen=True)
class VarianceUnfolding:
    """Maximum variance unfolding: spread the points as far as the near pairs allow.

    Attributes:
        strict: Near pairs keep their lengths exactly, as in equation (3.4). On a curved shape no points
            can, and an `InputError` says so. By default they may also shrink.
    """

    strict: bool = False

    def embed(self, program: Program) -> Floats:
        return unfold(program, self.strict)[:, : program.n_components]
