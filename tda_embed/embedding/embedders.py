"""The built-in embedders."""

from dataclasses import dataclass, replace

from tda_embed.arrays import Floats
from tda_embed.embedding.duality.bound import lower_bound
from tda_embed.embedding.geometry.ratios import measure_ratios
from tda_embed.embedding.geometry.scaling import classical_scaling, principal_axes
from tda_embed.embedding.lowrank.fixed_dimension import solve_in_dimension
from tda_embed.embedding.lowrank.solver import solve_low_rank
from tda_embed.embedding.program import Program, Solution, allowed_gap
from tda_embed.embedding.reference.distortion import solve_with_cvxpy
from tda_embed.embedding.reference.unfolding import unfold
from tda_embed.runtime.processes import interruptibly

FULL_SCALING_BYTES_PER_ENTRY = 48  # six float64 matrices: the Gram matrix, its eigenvectors and workspace
LARGEST_SCALING_IN_PROCESS = 1500  # points: a larger decomposition goes to a worker, so that Ctrl-C works


class Semidefinite:
    """Program (5.3): the least worst-case distortion of the near pairs, with no pair collapsing."""

    def embed(self, program: Program) -> Solution:
        solver = solve_low_rank if program.solver == "lowrank" else solve_with_cvxpy
        dimension = program.n_components
        solution = solver(program if dimension is None else replace(program, accept=None))
        if dimension is not None and solution.points.shape[1] > dimension:
            solution = solve_in_dimension(program, solution, dimension)
        if solution.stop_reason == "accepted":
            return solution
        points = principal_axes(solution.points)
        ratios = measure_ratios(program, points)
        bound = 0.0 if solution.stress is None else lower_bound(program, solution.stress)
        proved = ratios.best_distortion - bound <= allowed_gap(program, bound)
        reason = "converged" if proved else solution.stop_reason
        return replace(solution, points=ratios.rescale(points), stop_reason=reason)


class ClassicalScaling:
    """Classical multidimensional scaling. Exact on Euclidean distances; it crinkles a curved shape."""

    def embed(self, program: Program) -> Floats:
        size, dimension, budget = program.size, program.n_components, program.budget
        if dimension is None:
            needed = FULL_SCALING_BYTES_PER_ENTRY * size**2
            budget.require(needed, f"Classical scaling of {size} points", "Set n_components")
        long = dimension is None and size > LARGEST_SCALING_IN_PROCESS
        return interruptibly("Scaling", budget, classical_scaling, program.distances, dimension, long=long)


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
