"""Semidefinite programs over the full Gram matrix K, through cvxpy: (5.3) as printed, and MVU."""

import warnings
from typing import Any

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.embedding.dual import repaired
from tda_embed.embedding.program import Program, Solution, Stress
from tda_embed.errors import InputError
from tda_embed.runtime.workers import interruptibly

LARGEST_QUICK = 30


def solve_with_cvxpy(program: Program, backend: str = "CLARABEL") -> Solution:
    """Program (5.3), with every constraint written out. The points are as the backend left them."""
    _require_memory(program, backend)
    first, second = np.triu_indices(program.size, 1)
    factor, floors = program.floor_rule
    distances, lengths = program.distances[first, second], program.lengths[first, second]
    floor = factor * floors[first, second]
    near, floored = (distances < program.epsilon) & (lengths > 0), (floor > 0) & np.isfinite(floor)
    unit = float(distances[np.isfinite(distances)].mean())
    gram, pulls, pushes, status = interruptibly(
        "Solving with cvxpy",
        _minimise_distortion,
        program.size,
        (first[near], second[near], lengths[near] / unit),
        (first[floored], second[floored], floor[floored] / unit),
        backend,
        long=program.size > LARGEST_QUICK,
    )
    weights = np.zeros(len(first))
    weights[near] = pulls / lengths[near] ** 2
    weights[floored] -= np.maximum(pushes, 0) / floor[floored] ** 2
    stress = repaired(program, Stress(first, second, weights))
    return Solution(unit * _coordinates(gram), "converged" if status == "optimal" else "stalled", stress)


def _minimise_distortion(
    size: int,
    near: tuple[Integers, Integers, Floats],
    floored: tuple[Integers, Integers, Floats],
    backend: str,
) -> tuple[Floats, Floats, Floats, str]:
    import cvxpy

    gram, distortion = cvxpy.Variable((size, size), PSD=True), cvxpy.Variable(nonneg=True)
    bands = [sign * (_ratios(gram, *near) - 1) <= distortion for sign in (1, -1) if len(near[0])]
    floors = [_ratios(gram, *floored) >= 1] if len(floored[0]) else []
    status = _run(cvxpy.Problem(cvxpy.Minimize(distortion), [*bands, *floors, cvxpy.sum(gram) >= 0]), backend)
    pulls = bands[0].dual_value - bands[1].dual_value if bands else np.zeros(0)
    return np.asarray(gram.value), pulls, floors[0].dual_value if floors else np.zeros(0), status


def _ratios(gram: Any, first: Integers, second: Integers, lengths: Floats) -> Any:
    """(K_ii + K_jj − 2K_ij) / length² as a cvxpy expression."""
    import cvxpy

    return cvxpy.multiply(lengths**-2.0, gram[first, first] + gram[second, second] - 2 * gram[first, second])


def _run(problem: Any, backend: str) -> str:
    import cvxpy

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")  # the stop reason says so
        try:
            problem.solve(solver=backend)
        except cvxpy.SolverError as error:
            raise InputError(f"cvxpy failed on these distances ({error}) Use solver='lowrank'.") from error
    return str(problem.status)


def _coordinates(gram: Floats) -> Floats:
    centred = gram - gram.mean(axis=0)
    values, vectors = np.linalg.eigh(centred - centred.mean(axis=1, keepdims=True))
    kept = np.flatnonzero(values >= 1e-14 * values[-1])[::-1]
    return np.asarray(vectors[:, kept] * np.sqrt(values[kept]))


def _require_memory(program: Program, backend: str) -> None:
    entries = program.size * (program.size + 1) / 2
    # An interior-point method factors a dense matrix with a row for each entry of K.
    needed = 56 * entries**2 if backend == "CLARABEL" else 5000 * entries
    program.budget.require(needed, f"cvxpy on {program.size} points", "Use solver='lowrank' or fewer points")
