"""Program (5.3) with the Gram matrix kept as X·Xᵀ, for X with a few columns (Burer and Monteiro)."""

from dataclasses import replace
from math import inf

import numpy as np

from tda_embed.embedding.geometry.ratios import measure_ratios
from tda_embed.embedding.geometry.scaling import classical_scaling
from tda_embed.embedding.lowrank.iterate import Iterate
from tda_embed.embedding.lowrank.simd import whole_vectors
from tda_embed.embedding.lowrank.start import FIRST_RANK, axes_before_gap, fitted_axes
from tda_embed.embedding.lowrank.trilateration import trilaterate
from tda_embed.embedding.lowrank.until_accepted import minimise_until_accepted
from tda_embed.embedding.lowrank.until_proved import minimise_until_proved
from tda_embed.embedding.program import Program, Solution, allowed_gap
from tda_embed.runtime.progress import task

LARGEST_EXACT_DIMENSION = 1024  # trilateration's time grows with the square of the dimension
PROMISING_DISTORTION = 0.2  # a guess at the points that is worse is not worth a call of `accept`
# On the factors that the fit gives to the axes of classical scaling:
NEGLIGIBLE_FACTOR = 1e-6  # an axis with less adds nothing, and is left out of an early answer
LEAST_START_FACTOR = 0.05  # an axis that the fit removed is still a good direction for the solver to try
ESSENTIAL_FACTOR = 0.3  # an axis with more counts towards the first rank
SPARE_AXES = 2  # beyond those: room to get round a local minimum, at more work for each step


def solve_low_rank(program: Program) -> Solution:
    """The best points found, in as many dimensions as help."""
    if np.isfinite(program.lengths.max()):
        # Euclidean lengths need no search, and this keeps the far ones too.
        points = trilaterate(program.lengths, LARGEST_EXACT_DIMENSION)
        if measure_ratios(replace(program, epsilon=inf), points).best_distortion <= allowed_gap(program, 0):
            return Solution(points, "converged")
    if (accepted := _offer_scaled_floors(program)) is not None:
        return accepted

    axes, factors = fitted_axes(program)
    ratios = measure_ratios(program, axes * factors)
    if program.targets is not None and (count := axes_before_gap(axes)) is not None:
        # Targets that are nearly Euclidean have many faint overtones. A few of them distort more than none.
        leading = measure_ratios(program, (axes * factors)[:, :count])
        if leading.best_distortion <= ratios.best_distortion:
            factors[count:], ratios = 0, leading
    points = ratios.rescale(axes * factors)[:, factors > NEGLIGIBLE_FACTOR]
    if program.accept is not None and program.accept(points):
        return Solution(points, "accepted")
    if ratios.best_distortion <= allowed_gap(program, 0):
        return Solution(points, "converged")

    start = axes * np.maximum(factors, LEAST_START_FACTOR)
    iterate = Iterate(program, start, np.random.default_rng(program.random_state))
    needed = whole_vectors(int(np.count_nonzero(factors > ESSENTIAL_FACTOR)) + SPARE_AXES)
    iterate.perturb(rank=min(max(FIRST_RANK, needed, axes.shape[1]), program.size - 1))
    with task("Embedding") as report:
        if program.accept is not None and program.tol is None:
            return minimise_until_accepted(iterate, program.accept, report)
        return minimise_until_proved(iterate, report)


def _offer_scaled_floors(program: Program) -> Solution | None:
    """A matrix of floors that is nearly Euclidean binds everywhere at once, and is itself a good guess."""
    if program.accept is None or program.floors is None or program.targets is not None:
        return None
    points = classical_scaling(program.floors, FIRST_RANK)
    ratios = measure_ratios(program, points)
    points = ratios.rescale(points)
    if ratios.best_distortion <= PROMISING_DISTORTION and program.accept(points):
        return Solution(points, "accepted")
    return None
