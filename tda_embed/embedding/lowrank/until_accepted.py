"""The outer loop for a caller who has a test of the points, and wants no lower bound.

The caller can try another program if this one fails, so the iterations are short and few.
"""

from collections.abc import Callable

from tda_embed.arrays import Floats
from tda_embed.embedding.geometry.ratios import measure_ratios
from tda_embed.embedding.lowrank.iterate import BASE_PENALTY, Iterate
from tda_embed.embedding.program import NEARLY_ZERO, Solution

MOST_ITERATIONS = 12  # more would pass a few more borderline programs, and delay every refusal
PENALTY_RISE = 1.6  # from the start, since no proof needs accurate multipliers
UPDATES = 3  # few, so that good points are offered soon
FIRST_STEPS, STEP_GROWTH, MOST_STEPS = 8, 2, 20  # a higher penalty makes the minimisations harder
# Give up once t keeps this share of its value over so many iterations. The first few may not lower it at all.
STALL_RATIO, STALL_WINDOW, STALL_FROM = 0.9, 3, 5
SETBACK = 2  # points with over this many times the t of some that were refused are not worth offering
# The caller pays for every axis. Those under this share of the widest are cut, if t grows by no more than so.
THIN_AXIS, TRIMMING_LOSS = 0.02, 1.05
RANK_CHECKS = (2, 6, 10)  # spaced out, as new axes need some iterations to take effect


def minimise_until_accepted(
    iterate: Iterate, accept: Callable[[Floats], bool], report: Callable[..., None]
) -> Solution:
    """Offer the points as they improve, and give up once they barely do."""
    distortions = []
    for outer in range(MOST_ITERATIONS):
        steps = min(FIRST_STEPS + STEP_GROWTH * outer, MOST_STEPS)
        iterate.advance(BASE_PENALTY * PENALTY_RISE**outer, UPDATES, steps)
        distortion = iterate.best_distortion
        if iterate.latest_distortion <= SETBACK * distortion and accept(points := _trimmed(iterate)):
            return Solution(points, "accepted", iterations=iterate.steps_taken)
        report(note=f"t ≤ {distortion:.4g}")
        distortions.append(distortion)
        stalled = outer >= STALL_FROM and distortion > STALL_RATIO * distortions[outer - STALL_WINDOW]
        if stalled or distortion < NEARLY_ZERO:
            break
        if outer in RANK_CHECKS and iterate.rank_may_be_too_low():
            iterate.increase_rank()
    return Solution(iterate.best, "not accepted", iterations=iterate.steps_taken)


def _trimmed(iterate: Iterate) -> Floats:
    """The latest points, without the axes that they hardly use."""
    extents = iterate.latest.std(axis=0)
    wide = iterate.latest[:, extents >= THIN_AXIS * extents.max()]
    if wide.shape[1] < iterate.rank:
        ratios = measure_ratios(iterate.program, wide)
        if ratios.best_distortion <= TRIMMING_LOSS * iterate.latest_distortion:
            return ratios.rescale(wide)
    return iterate.latest
