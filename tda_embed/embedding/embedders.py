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
    """The default, "sdp": the least worst-case distortion of the near pairs, with no pair collapsing.

    It solves the semidefinite program (5.3), and is the only built-in embedder that proves a lower bound. It
    takes no arguments, as its settings come with the program.

    Example:
        >>> import tda_embed as te
        >>> from tda_embed.embedding import Semidefinite
        >>> result = te.embed(te.datasets.sphere(60).distances, embedder=Semidefinite())
        >>> 0 < result.lower_bound <= result.distortion <= 1.05 * result.lower_bound
        True
    """

    def embed(self, program: Program) -> Solution:
        """The points, with the stop reason and the weights that prove the bound.

        Args:
            program: One component without repeated points, as `solve` passes it.

        Example:
            >>> import tda_embed as te
            >>> from tda_embed.embedding import Program, Semidefinite
            >>> D = te.datasets.circle(12, "even").distances
            >>> Semidefinite().embed(Program(D, epsilon=1.0, c2=0.5)).stop_reason
            'converged'
        """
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
    """Classical multidimensional scaling, "mds": quick, and exact on straight-line distances.

    It fits all distances at once, so on a curved shape the long ones win and the short ones are stretched. It
    takes no arguments, and ignores ε and C₂.

    Example:
        A Swiss roll is flat, and unrolls exactly. A circle does not.

        >>> import tda_embed as te
        >>> from tda_embed.embedding import ClassicalScaling
        >>> te.embed(te.datasets.swiss_roll(60).distances, embedder=ClassicalScaling()).distortion < 1e-6
        True
        >>> te.embed(te.datasets.circle(60, "even").distances, embedder=ClassicalScaling()).distortion > 1
        True
    """

    def embed(self, program: Program) -> Floats:
        """A row of coordinates for each point, the widest axis first.

        Args:
            program: Only its distances, `n_components` and memory budget are read.

        Example:
            The sides of a right triangle give the triangle back.

            >>> import tda_embed as te
            >>> import numpy as np
            >>> from tda_embed.embedding import ClassicalScaling, Program
            >>> sides = np.array([[0.0, 3, 4], [3, 0, 5], [4, 5, 0]])
            >>> a, b, c = ClassicalScaling().embed(Program(sides, epsilon=1.0, c2=0.5))
            >>> bool(abs((b - a) @ (c - a)) < 1e-9)
            True
        """
        size, dimension, budget = program.size, program.n_components, program.budget
        if dimension is None:
            needed = FULL_SCALING_BYTES_PER_ENTRY * size**2
            budget.require(needed, f"Classical scaling of {size} points", "Set n_components")
        long = dimension is None and size > LARGEST_SCALING_IN_PROCESS
        return interruptibly("Scaling", budget, classical_scaling, program.distances, dimension, long=long)


@dataclass(frozen=True)
class VarianceUnfolding:
    """Maximum variance unfolding, "mvu": spread the points as far as the near pairs allow.

    It pulls a rolled-up sheet flat. It runs through cvxpy, and so suits small samples only.

    Args:
        strict: Near pairs keep their lengths exactly, as in equation (3.4). On a curved shape no points
            can, and an `InputError` says so. By default they may also shrink.

    Example:
        Ten points along a half circle, whose ends are 2 apart, are pulled straight.

        >>> import tda_embed as te
        >>> from tda_embed.embedding import VarianceUnfolding
        >>> arc = te.datasets.circle(18, "even").points[:10]
        >>> line = te.embed(arc, 0.4, n_components=1, kind="points", embedder=VarianceUnfolding()).points
        >>> round(float(line.max() - line.min()), 1)
        3.1
    """

    strict: bool = False

    def embed(self, program: Program) -> Floats:
        """A row of coordinates for each point, the widest axis first.

        Args:
            program: Its near pairs may not stretch. Its floors and targets are ignored.

        Example:
            >>> import tda_embed as te
            >>> from tda_embed.embedding import Program, VarianceUnfolding
            >>> ring = Program(te.datasets.circle(12, "even").distances, 1.0, 0.5, n_components=2)
            >>> VarianceUnfolding().embed(ring).shape
            (12, 2)
        """
        return unfold(program, self.strict)[:, : program.n_components]
