"""Embed the components in order, and combine their points, bounds and stop reasons."""

from dataclasses import replace

import numpy as np

from tda_embed.arrays import Floats, Integers, read_only
from tda_embed.embedding.componentwise.acceptance import AcceptanceTest
from tda_embed.embedding.componentwise.plugins import run_plugin
from tda_embed.embedding.componentwise.split import ComponentSplit
from tda_embed.embedding.duality.bound import lower_bound
from tda_embed.embedding.geometry.scaling import classical_scaling
from tda_embed.embedding.program import Embedder, EmbedderChoice, Program, Solution, Stress
from tda_embed.errors import BudgetError, PluginError
from tda_embed.runtime.registry import built_in_name

PROVISIONAL_DIMENSION = 12  # more axes would fit a waiting component better, and make each offer dearer


def embed_components(split: ComponentSplit, method: Embedder, choice: EmbedderChoice) -> Solution:
    """All the points of the split program. `method` is the object that `choice` stands for."""
    programs = [split.restricted(part) for part in split.parts]
    pieces: list[Floats] = [np.zeros((1, 1)) for _ in programs]
    if split.program.accept is not None:  # a candidate needs coordinates for the components still to come
        dimension = split.program.n_components or PROVISIONAL_DIMENSION
        pieces[1:] = [classical_scaling(program.distances, dimension) for program in programs[1:]]

    test, solutions = AcceptanceTest(split), []
    for index, program in enumerate(programs):
        try:
            solution = _run(replace(program, accept=test.for_component(index, pieces)), method, choice)
        except (PluginError, BudgetError):
            if test.accepted is None:  # else the answer is in hand, and the plugin owed nothing more
                raise
        if test.accepted is not None:
            return Solution(test.accepted, "accepted")
        pieces[index] = solution.points
        solutions.append(solution)
    test.offer(pieces)
    if test.accepted is not None:
        return Solution(test.accepted, "accepted")

    reason = _worst_reason([solution.stop_reason for solution in solutions])
    stress = _strongest_stress(split.parts, programs, solutions)
    return Solution(split.assembled(pieces), reason, stress, sum(each.iterations for each in solutions))


def _run(program: Program, method: Embedder, choice: EmbedderChoice) -> Solution:
    if program.size == 1:
        return Solution(np.zeros((1, 1)), "converged")
    if not built_in_name("embedder", choice):
        return run_plugin(program, method, choice)
    answer = method.embed(program)
    return answer if isinstance(answer, Solution) else Solution(answer)


def _worst_reason(reasons: list[str]) -> str:
    for reason in reasons:
        if reason not in ("converged", "finished"):
            return reason
    return "finished" if "finished" in reasons else "converged"


def _strongest_stress(
    parts: list[Integers], programs: list[Program], solutions: list[Solution]
) -> Stress | None:
    """A bound for one component holds for the whole. Its stress is renumbered to suit."""
    strongest, greatest = None, 0.0
    for part, program, solution in zip(parts, programs, solutions, strict=True):
        if solution.stress is not None and (bound := lower_bound(program, solution.stress)) >= greatest:
            first, second, weights = solution.stress
            strongest = Stress(read_only(part[first]), read_only(part[second]), read_only(weights))
            greatest = bound
    return strongest
