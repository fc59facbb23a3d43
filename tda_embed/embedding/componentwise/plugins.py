"""Running an embedder that is not built in, and checking what it returns."""

from dataclasses import replace

import numpy as np

from tda_embed.arrays import read_only
from tda_embed.embedding.duality.semidefinite import is_stress
from tda_embed.embedding.geometry.connectivity import completed
from tda_embed.embedding.program import Embedder, EmbedderChoice, Program, Solution, Stress
from tda_embed.errors import PluginError
from tda_embed.runtime.registry import blaming, name_of


def run_plugin(program: Program, method: Embedder, choice: EmbedderChoice) -> Solution:
    """The plugin sees finite distances only. Whatever goes wrong in it becomes a `PluginError`."""
    with blaming("embedder", choice):
        answer = method.embed(replace(program, distances=read_only(completed(program.distances))))
        return _checked(program, answer if isinstance(answer, Solution) else Solution(answer), choice)


def _checked(program: Program, solution: Solution, choice: EmbedderChoice) -> Solution:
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
    if program.n_components and points.shape[1] > program.n_components:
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
