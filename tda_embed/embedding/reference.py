"""Semidefinite programs over the full Gram matrix K, through cvxpy: (5.3) as printed, and MVU."""

import warnings
from typing import Any, NamedTuple

import numpy as np

from tda_embed.arrays import Booleans, Floats, Integers
from tda_embed.embedding.dual import Repair
from tda_embed.embedding.graphs import spanning_tree
from tda_embed.embedding.program import Program, Solution, Stress
from tda_embed.embedding.scaling import centred, classical_scaling, coordinates
from tda_embed.errors import InputError
from tda_embed.runtime.processes import interruptibly

LARGEST_QUICK = 35
LARGEST_FOR_CLARABEL = 110


class _Pairs(NamedTuple):
    first: Integers
    second: Integers
    lengths: Floats

    @classmethod
    def of(cls, chosen: Booleans, lengths: Floats) -> "_Pairs":
        """The chosen pairs that have a positive, finite length."""
        first, second = np.nonzero(np.triu(chosen & (lengths > 0) & np.isfinite(lengths), 1))
        return cls(first, second, lengths[first, second])

    def ratios(self, gram: Any) -> Any:
        """(K_ii + K_jj − 2K_ij) / length² as a cvxpy expression."""
        import cvxpy

        first, second, lengths = self
        squares = gram[first, first] + gram[second, second] - 2 * gram[first, second]
        return cvxpy.multiply(lengths**-2.0, squares)


def solve_with_cvxpy(program: Program) -> Solution:
    """Program (5.3), with every constraint written out. Its optimality is checked, not taken on trust."""
    backend = _backend(program)
    points, multipliers = interruptibly(
        "Solving with cvxpy",
        program.budget,
        minimise_distortion,
        Program(program.distances, program.epsilon, program.c2, program.targets, program.floors),
        backend,
        long=program.size > LARGEST_QUICK,
    )
    return Solution(points, "inaccurate", Repair(program, multipliers).best(trials=10))


def minimise_distortion(program: Program, backend: str, **settings: Any) -> tuple[Floats, Stress]:
    """The points and the multipliers, just as the cvxpy backend leaves them."""
    import cvxpy

    unit, (factor, floors) = _unit(program), program.floor_rule
    near = _Pairs.of(program.distances < program.epsilon, program.lengths / unit)
    floored = _Pairs.of(floors > 0, np.where(np.isfinite(floors), floors, 0) * factor / unit)
    gram, distortion = cvxpy.Variable((program.size,) * 2, PSD=True), cvxpy.Variable(nonneg=True)
    rules = []
    if len(near.first):
        rules += [(near, sign, sign * (near.ratios(gram) - 1) <= distortion) for sign in (1, -1)]
    if len(floored.first):
        rules += [(floored, -1, floored.ratios(gram) >= 1)]
    if not rules:
        return classical_scaling(program.distances), Stress(*near)
    _run(cvxpy.Problem(cvxpy.Minimize(distortion), [rule for _, _, rule in rules]), backend, **settings)
    parts = [
        (pairs.first, pairs.second, sign * np.maximum(rule.dual_value, 0) / (unit * pairs.lengths) ** 2)
        for pairs, sign, rule in rules
    ]
    multipliers = Stress(*(np.concatenate(column) for column in zip(*parts, strict=True)))
    return unit * coordinates(centred(np.array(gram.value))), multipliers


def unfold(program: Program, strict: bool) -> Floats:
    """Maximise the variance. A spanning tree joins what the near pairs leave loose, to keep it finite."""
    # Equalities leave no interior, which an interior-point method needs.
    backend, unit = _backend(program, interior=not strict), _unit(program)
    held, (parents, children) = program.distances < program.epsilon, spanning_tree(program.distances)
    held[parents, children] = held[children, parents] = True
    pairs = _Pairs.of(held, np.maximum(program.distances / unit, 1e-6))
    long = program.size > LARGEST_QUICK
    return unit * interruptibly(
        "Unfolding", program.budget, _maximise_variance, program.size, pairs, strict, backend, long=long
    )


def _maximise_variance(size: int, pairs: _Pairs, strict: bool, backend: str) -> Floats:
    import cvxpy

    gram = cvxpy.Variable((size, size), PSD=True)
    # The variance, less the squared centre: a shift that cost nothing would leave the optimum unbounded.
    variance = cvxpy.trace(gram) / size - 2 * cvxpy.sum(gram) / size**2
    slack = cvxpy.multiply(pairs.lengths, pairs.ratios(gram) - 1)
    _run(cvxpy.Problem(cvxpy.Maximize(variance), [slack == 0 if strict else slack <= 0]), backend)
    return coordinates(centred(np.array(gram.value)))


def _run(problem: Any, backend: str, **settings: Any) -> None:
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


def _unit(program: Program) -> float:
    return float(program.distances[np.isfinite(program.distances)].mean())


def _backend(program: Program, interior: bool = True) -> str:
    """Clarabel is accurate, but factors a dense matrix with a row for each entry of K. SCS takes the rest."""
    entries = program.size * (program.size + 1) / 2
    if interior and program.size <= LARGEST_FOR_CLARABEL and 56 * entries**2 <= program.budget.limit:
        return "CLARABEL"
    program.budget.require(5000 * entries, f"cvxpy on {program.size} points", "Use the low-rank solver")
    return "SCS"
