"""Program (5.3) in a fixed dimension.

It is not convex. The widest axes of the unrestricted optimum are the start, and the solver goes on within
them: cutting alone would leave a distortion many times larger. The unrestricted bound still holds.
"""

from dataclasses import replace

import numpy as np

from tda_embed.embedding.iterate import Iterate
from tda_embed.embedding.pairs import survey
from tda_embed.embedding.program import Program, Solution
from tda_embed.embedding.scaling import principal_axes
from tda_embed.embedding.schedules import LEAST_PENALTY, allowance, settle
from tda_embed.runtime.progress import task

# A soft first penalty makes the early turns a least-squares fit, which can undo folds that a stiff one keeps.
FIRST_PENALTIES = (LEAST_PENALTY, LEAST_PENALTY / 300)
CLOSE_ENOUGH = 1.25


def flatten(program: Program, unrestricted: Solution, dimension: int) -> Solution:
    """The best points found in `dimension` dimensions."""
    random = np.random.default_rng(program.random_state)
    start = principal_axes(unrestricted.points)[:, :dimension]
    good = CLOSE_ENOUGH * survey(program, unrestricted.points).best_distortion + allowance(program, 0)
    best, least, iterations = start, survey(program, start).best_distortion, unrestricted.iterations
    with task(f"Embedding in {dimension} dimensions") as report:
        for penalty in FIRST_PENALTIES if least > allowance(program, 0) else ():
            iterate = Iterate(program, start, random)
            iterate.shake(dimension)
            attempt = settle(iterate, penalty, report)
            if attempt.stop_reason == "accepted":
                return attempt
            iterations += attempt.iterations
            if iterate.best_distortion <= least:
                best, least = attempt.points, iterate.best_distortion
            if least <= good:
                break
    return replace(unrestricted, points=best, stop_reason="local minimum", iterations=iterations)
