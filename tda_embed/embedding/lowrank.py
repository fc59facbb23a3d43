"""Program (5.3) with the Gram matrix kept as X·Xᵀ, for X with a few columns (Burer and Monteiro)."""

from dataclasses import replace
from math import ceil, inf

import numpy as np

from tda_embed.embedding.iterate import Iterate
from tda_embed.embedding.lanes import LANES
from tda_embed.embedding.pairs import survey
from tda_embed.embedding.program import Program, Solution
from tda_embed.embedding.scaling import trilaterate
from tda_embed.embedding.schedules import allowance, hurry, prove
from tda_embed.embedding.start import FIRST_DIMENSION, fitted_axes
from tda_embed.runtime.progress import task

LARGEST_EXACT_DIMENSION = 1024
LEAST_FACTOR = 0.05  # ripples that the fit removed are still good directions for the solver to try


def solve_low_rank(program: Program) -> Solution:
    """The best points found, in as many dimensions as help."""
    if program.targets is None and np.isfinite(program.distances.max()):
        # Euclidean distances need no search, and this keeps the far ones too.
        points = trilaterate(program.distances, LARGEST_EXACT_DIMENSION)
        if survey(replace(program, epsilon=inf), points).best_distortion <= allowance(program, 0):
            return Solution(points, "converged")
    axes, factors = fitted_axes(program)
    found = survey(program, axes * factors)
    points = found.rescale(axes * factors)[:, factors > 1e-6]
    if program.accept is not None and program.accept(points):
        return Solution(points, "accepted")
    if found.best_distortion <= allowance(program, 0):
        return Solution(points, "converged")
    iterate = Iterate(
        program, axes * np.maximum(factors, LEAST_FACTOR), np.random.default_rng(program.random_state)
    )
    needed = LANES * ceil((np.count_nonzero(factors > 0.3) + 2) / LANES)
    iterate.shake(min(max(FIRST_DIMENSION, needed, axes.shape[1]), program.size - 1))
    with task("Embedding") as report:
        hurried = program.accept is not None and program.tol is None
        return hurry(iterate, report) if hurried else prove(iterate, report)
