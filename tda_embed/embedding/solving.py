"""Run an embedder on each component of a program, and measure what comes back."""

from dataclasses import replace
from math import sqrt
from typing import Any

import numpy as np

from tda_embed.arrays import Floats, Integers, read_only
from tda_embed.embedding.definite import is_stress
from tda_embed.embedding.dual import lower_bound
from tda_embed.embedding.graphs import completed
from tda_embed.embedding.layout import Layout
from tda_embed.embedding.pairs import survey
from tda_embed.embedding.program import Embedder, Program, Solution, Stress
from tda_embed.embedding.result import Embedding
from tda_embed.embedding.scaling import classical_scaling
from tda_embed.errors import InputError, PluginError
from tda_embed.runtime.blas import one_blas_thread
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.registry import blaming, built_in_name, name_of, resolve

SOLVERS = ("lowrank", "cvxpy")
# When components stop for different reasons, the result reports the worst. Unlisted reasons are worse.
_GOOD_REASONS = ("converged", "finished")


class _Accepted(BaseException):
    """Carries the accepted points out through the embedder, whatever that catches."""

    def __init__(self, points: Floats) -> None:
        self.points = points


def solve(program: Program, embedder: str | Embedder | type[Embedder] = "sdp") -> Embedding:
    """Embed the program's points with a built-in embedder, an installed one, or an object."""
    _validate(program)
    method = resolve("embedder", embedder)
    require_memory(program.size, program.budget)
    layout = Layout(program)
    try:
        with one_blas_thread():
            solution = _by_components(layout, method, embedder)
    except _Accepted as accepted:
        solution = Solution(accepted.points, "accepted")
    plain = replace(layout.program, targets=None, floors=None)
    found = survey(replace(plain, c2=1.0), solution.points)
    return Embedding(
        points=read_only(solution.points),
        distortion=found.distortion,
        lower_bound=0.0 if solution.stress is None else lower_bound(plain, solution.stress),
        epsilon=program.epsilon,
        c2=program.c2,
        stop_reason=solution.stop_reason,
        embedder=name_of("embedder", embedder),
        near_ratios=(sqrt(found.least), sqrt(found.greatest)),
        least_ratio=sqrt(found.clearance),
        distances=read_only(plain.distances),
        stress=solution.stress,
        iterations=solution.iterations,
    )


def _validate(program: Program) -> None:
    """The kernels do not check their indices, so a program built by hand is checked here."""
    if program.solver not in SOLVERS:
        raise InputError(f"Unknown solver {program.solver!r}. Choose from: {', '.join(SOLVERS)}.")
    for name in ("distances", "targets", "floors"):
        matrix = getattr(program, name)
        if matrix is not None and not (
            matrix.shape == (program.size,) * 2 and matrix.size and matrix.min() >= 0
        ):
            raise InputError(
                f"The program's {name} must be a square matrix of numbers ≥ 0, a row for each point."
            )


def require_memory(size: int, budget: Budget, copies: int = 0) -> None:
    """Refuse a solve that would not fit, with `copies` of the matrix that are yet to be made."""
    # Half a matrix for the proof's factor, some masks, and the working set.
    needed = (8 * copies + 6) * size**2 + 40_000 * size
    budget.require(needed, f"Embedding {size} points", "Embed a subset and place the rest")


def _by_components(layout: Layout, method: Embedder, choice: Any) -> Solution:
    accept = layout.program.accept
    if len(layout.parts[0]) < layout.program.size:
        copies = 1 + (layout.program.targets is not None) + (layout.program.floors is not None)
        require_memory(sum(map(len, layout.parts)), layout.program.budget, copies)
    programs = [layout.restricted(part) for part in layout.parts]
    pieces: list[Floats] = [np.zeros((1, 1))] * len(programs)
    if accept is not None:  # a candidate needs coordinates for the components whose turn has not come
        pieces[1:] = [classical_scaling(each.distances, each.n_components or 12) for each in programs[1:]]

    def offer(candidate: Floats) -> bool:
        points = read_only(layout.assembled([*pieces[:turn], candidate, *pieces[turn + 1 :]]))
        if accept is not None and np.isfinite(points).all() and accept(points):
            raise _Accepted(points)
        return False

    solutions, stress, bound = [], None, 0.0
    for turn, program in enumerate(programs):
        solution = _run(replace(program, accept=offer if accept else None), method, choice)
        pieces[turn] = solution.points
        solutions.append(solution)
        if solution.stress is not None and (value := lower_bound(program, solution.stress)) >= bound:
            stress, bound = _renumbered(solution.stress, layout.parts[turn]), value
    offer(pieces[-1])
    reason = max(
        (solution.stop_reason for solution in solutions),
        key=lambda reason: (*_GOOD_REASONS, reason).index(reason),
    )
    return Solution(layout.assembled(pieces), reason, stress, sum(each.iterations for each in solutions))


def _renumbered(stress: Stress, part: Integers) -> Stress:
    return Stress(read_only(part[stress.first]), read_only(part[stress.second]), read_only(stress.weights))


def _run(program: Program, method: Embedder, choice: Any) -> Solution:
    if program.size == 1:
        return Solution(np.zeros((1, 1)), "converged")
    if built_in_name("embedder", choice):
        answer = method.embed(program)
        return answer if isinstance(answer, Solution) else Solution(answer)
    with blaming("embedder", choice):
        answer = method.embed(replace(program, distances=read_only(completed(program.distances))))
        return _checked(program, answer if isinstance(answer, Solution) else Solution(answer), choice)


def _checked(program: Program, solution: Solution, choice: Any) -> Solution:
    """A plugin's answer, copied. Its stress is kept only if it passes the check that ours does."""
    culprit = f"The embedder {name_of('embedder', choice)!r}"
    points = np.array(solution.points)
    if points.dtype.kind not in "fiu":
        raise PluginError(
            f"{culprit} returned {type(solution.points).__name__}, not an array of real numbers."
        )
    if points.ndim != 2 or len(points) != program.size or not points.shape[1]:
        raise PluginError(
            f"{culprit} returned shape {points.shape}, not one row for each of {program.size} points."
        )
    if points.shape[1] > (program.n_components or points.shape[1]):
        raise PluginError(f"{culprit} returned {points.shape[1]} dimensions, not {program.n_components}.")
    if not np.isfinite(points).all():
        raise PluginError(f"{culprit} returned coordinates that are not finite.")
    stress = None if solution.stress is None else _verified(program.size, solution.stress)
    return Solution(points.astype(np.float64), str(solution.stop_reason), stress, int(solution.iterations))


def _verified(size: int, claimed: Stress) -> Stress | None:
    stress = Stress(np.array(claimed.first), np.array(claimed.second), np.array(claimed.weights, dtype=float))
    first, second, _ = stress
    in_order = ((first >= 0) & (first < second) & (second < size)).all()
    once = len(np.unique(first * size + second)) == len(first)
    return stress if in_order and once and is_stress(size, stress) else None
