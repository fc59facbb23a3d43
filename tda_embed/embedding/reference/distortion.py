"""Program (5.3) with every constraint written out."""

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.embedding.duality.repair import MultiplierRepair
from tda_embed.embedding.geometry.scaling import centred, classical_scaling, coordinates
from tda_embed.embedding.program import Program, Solution, Stress
from tda_embed.embedding.reference.gram import (
    LARGEST_IN_PROCESS,
    PairLengths,
    choose_backend,
    length_unit,
    run_backend,
)
from tda_embed.runtime.processes import interruptibly

REPAIR_TRIALS = 10  # each tightens the bound for one factorisation, which is cheap beside the solve


def solve_with_cvxpy(program: Program) -> Solution:
    """The backend's points. They count as inaccurate until the caller finds them close to the bound."""
    backend = choose_backend(program)
    points, multipliers = interruptibly(
        "Solving with cvxpy",
        program.budget,
        minimise_distortion,
        Program(program.distances, program.epsilon, program.c2, program.targets, program.floors),
        backend,
        long=program.size > LARGEST_IN_PROCESS,
    )
    return Solution(points, "inaccurate", MultiplierRepair(program, multipliers).best(REPAIR_TRIALS))


def minimise_distortion(program: Program, backend: str, **settings: float) -> tuple[Floats, Stress]:
    """The points and the multipliers, just as the cvxpy backend leaves them."""
    import cvxpy

    unit = length_unit(program)
    factor, floors = program.floor_rule
    near = PairLengths.of(program.distances < program.epsilon, program.lengths / unit)
    floored = PairLengths.of(floors > 0, np.where(np.isfinite(floors), floors, 0) * factor / unit)
    gram, distortion = cvxpy.Variable((program.size, program.size), PSD=True), cvxpy.Variable(nonneg=True)
    rules = []
    if len(near.first):
        rules += [(near, sign, sign * (near.ratios(gram) - 1) <= distortion) for sign in (1, -1)]
    if len(floored.first):
        rules += [(floored, -1, floored.ratios(gram) >= 1)]
    if not rules:
        return classical_scaling(program.distances), Stress(*near)
    problem = cvxpy.Problem(cvxpy.Minimize(distortion), [rule for _, _, rule in rules])
    run_backend(problem, backend, **settings)
    parts = [
        (pairs.first, pairs.second, sign * np.maximum(rule.dual_value, 0) / (unit * pairs.lengths) ** 2)
        for pairs, sign, rule in rules
    ]
    multipliers = Stress(*(np.concatenate(column) for column in zip(*parts, strict=True)))
    return unit * coordinates(centred(np.array(gram.value))), multipliers
