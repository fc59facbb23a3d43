"""Program (5.3) in a fixed dimension.

It is not convex. The widest axes of the unrestricted optimum are the start, and the solver goes on within
them: cutting alone would leave a distortion many times larger. The unrestricted bound still holds.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tda_embed.embedding.geometry.ratios import measure_ratios
from tda_embed.embedding.geometry.scaling import principal_axes
from tda_embed.embedding.lowrank.iterate import BASE_PENALTY, Iterate
from tda_embed.embedding.program import Program, Solution, allowed_gap
from tda_embed.runtime.progress import task

# One try from each. A low first penalty makes the early iterations a least-squares fit, which can undo
# folds that a high one keeps, but it takes longer to rise.
FIRST_PENALTIES = (BASE_PENALTY, BASE_PENALTY / 300)
CLOSE_ENOUGH = 1.25  # times the unrestricted t: a second try could gain little
PENALTY_RISE = 1.35  # slow, so that the points can rearrange before the constraints fix them
LAST_PENALTY = 3000 * BASE_PENALTY  # ends a try whose level never settles
UPDATES, STEPS = 5, 20  # for each penalty: more would follow it more closely, at more cost
# A try has converged when t is within this share of the tolerance of the last few levels. It is small, as
# there is no bound in a fixed dimension to show what is left to gain.
SETTLED_SHARE, SETTLED_LEVELS = 0.04, 3


def solve_in_dimension(program: Program, unrestricted: Solution, dimension: int) -> Solution:
    """The best points found in `dimension` dimensions."""
    start = principal_axes(unrestricted.points)[:, :dimension]
    best = replace(unrestricted, points=start, stop_reason="local minimum")
    least, negligible = measure_ratios(program, start).best_distortion, allowed_gap(program, 0)
    if least <= negligible:
        return best
    good = CLOSE_ENOUGH * measure_ratios(program, unrestricted.points).best_distortion + negligible
    random, iterations = np.random.default_rng(program.random_state), unrestricted.iterations
    with task(f"Embedding in {dimension} dimensions") as report:
        for penalty in FIRST_PENALTIES:
            iterate = Iterate(program, start, random)
            iterate.perturb(rank=dimension)
            attempt = _penalty_continuation(iterate, penalty, report)
            if attempt.stop_reason == "accepted":
                return attempt
            iterations += attempt.iterations
            if iterate.best_distortion <= least:
                best, least = replace(best, points=attempt.points), iterate.best_distortion
            if least <= good:
                break
    return replace(best, iterations=iterations)


def _penalty_continuation(iterate: Iterate, penalty: float, report: Callable[..., None]) -> Solution:
    """Raise the penalty steadily from its given value, until the points meet a level that no longer moves."""
    program, levels = iterate.program, []
    while penalty < LAST_PENALTY:
        iterate.advance(penalty, UPDATES, STEPS)
        if (accepted := iterate.offer()) is not None:
            return accepted
        distortion = iterate.best_distortion
        report(note=f"t ≤ {distortion:.4g}")
        levels.append(iterate.level)
        margin = max(SETTLED_SHARE * program.tolerance * distortion, allowed_gap(program, 0))
        recent = levels[-SETTLED_LEVELS:]
        if len(recent) == SETTLED_LEVELS and all(abs(distortion - level) <= margin for level in recent):
            break
        penalty *= PENALTY_RISE
    return Solution(iterate.best, "local minimum", iterations=iterate.steps_taken)
