"""The built-in embedders."""

from tda_embed.arrays import Floats
from tda_embed.embedding.lowrank import solve_low_rank
from tda_embed.embedding.program import Program, Solution
from tda_embed.embedding.reference import solve_with_cvxpy
from tda_embed.embedding.scaling import classical_scaling


class Semidefinite:
    """Program (5.3): the least worst-case distortion of the near pairs, with no pair collapsing."""

    def embed(self, program: Program) -> Solution:
        return solve_low_rank(program) if program.solver == "lowrank" else solve_with_cvxpy(program)


class ClassicalScaling:
    """Classical multidimensional scaling. Exact on Euclidean distances; it crinkles a curved shape."""

    def embed(self, program: Program) -> Floats:
        return classical_scaling(program.distances, program.n_components)


class VarianceUnfolding:
    """Maximum variance unfolding."""

    def embed(self, program: Program) -> Solution:
        raise NotImplementedError
