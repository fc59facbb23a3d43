"""Program (5.3) with the Gram matrix kept as X·Xᵀ, by the method of multipliers."""

from math import inf

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.embedding.dual import lower_bound, repaired
from tda_embed.embedding.elimination import factorise
from tda_embed.embedding.lagrangian import descend
from tda_embed.embedding.pairs import survey
from tda_embed.embedding.program import Program, Solution, Stress
from tda_embed.embedding.scaling import classical_scaling
from tda_embed.runtime.progress import task


def solve_low_rank(program: Program) -> Solution:
    size, random = program.size, np.random.default_rng(program.random_state)
    width = min(size - 1, program.n_components or 12)
    axes = classical_scaling(program.distances, width)
    points: Floats = np.zeros((size, width))
    points[:, : axes.shape[1]] = axes
    found = survey(program, points, strain=0)
    if found.best_distortion > 1e-6:
        points += 1e-6 * points.std() * random.standard_normal(points.shape)
        found = survey(program, points, strain=0)
    near, nears = found.near, len(found.near)
    keys, multipliers = near, np.zeros(nears)
    best, least, stress, bound, reason, level = points, inf, None, 0.0, "iteration limit", 0.1
    factor, floors = program.floor_rule
    with task("Embedding") as advance:
        for turn in range(40 if program.accept else 150):
            found = survey(program, points, clearance=1.1)
            candidate = points * (found.best_scale if found.best_scale < inf else 1)
            if program.accept is not None and program.accept(candidate):
                return Solution(candidate, "accepted")
            if found.best_distortion <= least:
                best, least = candidate, found.best_distortion
            if least - bound <= max(1e-5, (program.tol or 0.05) * least):
                reason = "converged"
                break
            held = keys[multipliers != 0]
            keys = np.concatenate([near, np.union1d(held[held >= size**2], found.low + size**2)])
            kept, multipliers = multipliers[multipliers != 0], np.zeros(len(keys))
            multipliers[np.searchsorted(keys, held)] = kept
            first, second = np.divmod(keys % size**2, size)
            lengths = np.where(keys < size**2, program.lengths[first, second], factor * floors[first, second])
            stiffness = lengths**-2.0
            ground = np.full(size, 0.01 / points.var(axis=0).sum())
            metric = tuple(factorise(first, second, stiffness, ground, random))
            penalty = min(1.3**turn, 30) * 3 / (max(nears, 1) * max(level, 1e-4))
            level, _ = descend(
                points, first, second, stiffness, multipliers, nears, penalty, 30 + 2 * turn, metric
            )  # type: ignore[arg-type]
            level = max(level, least / 10) if least < 1 else max(level, 0.01)
            if turn % 5 == 4 and program.accept is None:
                proof = repaired(program, Stress(first, second, multipliers * stiffness))
                if proof is not None and (value := lower_bound(program, proof)) > bound:
                    stress, bound = proof, value
            advance()
    return Solution(best, reason, stress)
