"""The outer loop that ends with a verified lower bound: how the penalty and the rank move, and when to stop.

A small penalty keeps the minimisations easy, so the multipliers come out accurate enough for a proof. A
large one drives the points onto the constraints. So the penalty stays small until the proof is in hand.
"""

from collections.abc import Callable

from tda_embed.embedding.lowrank.bracket import Bracket
from tda_embed.embedding.lowrank.iterate import BASE_PENALTY, Iterate
from tda_embed.embedding.lowrank.staircase import Staircase
from tda_embed.embedding.program import Solution

# The work in one outer iteration. It starts low, while the working set still changes much, and grows by one
# update and one step each time.
FIRST_UPDATES, USUAL_UPDATES = 6, 8
FIRST_STEPS = 14
# What is left late in a solve is slow bending, which L-BFGS learns only in a long run.
LATE_FROM = 12
MOST_LATE_UPDATES = 4  # on top of the usual ones
LATE_STEP_GROWTH = 2  # on top of the usual growth
MOST_STEPS = 160  # more would leave the working set and the preconditioner stale for longer

# The penalty. Rising faster reaches the constraints sooner, and risks minimisations too hard to finish.
PENALTY_RISE, PENALTY_FALL = 2.8, 1.9
GREATEST_PENALTY = 1e8  # it multiplies the rounding error of the strains into the multipliers
EASY_INEXACTNESS = 0.007  # minimisations this exact can bear a higher penalty

FINAL_REPAIR_TRIALS = 6  # for the best bound of a solve that did not converge, at a factorisation each

# The rank. Waiting longer wastes iterations at too low a rank, and a needless rise makes every step dearer.
FIRST_RANK_PATIENCE = 3  # outer iterations in a row without a proof
RANK_PATIENCE_GROWTH = 2  # after each rise, as the new axes need time to take effect
SENSITIVITY_GROWTH = 1.4  # for each further iteration without a proof, so that thinner axes count as used
MOST_SENSITIVITY_RISES = 30  # or an axis that holds only noise would count in the end

# Giving up. Later would solve more slow cases, and spend longer on hopeless ones.
BASE_ITERATIONS, ITERATIONS_TIMES_TOLERANCE, MOST_ITERATIONS = 150, 2, 5000  # a tight tolerance gets more
STALL_FROM = 60  # before this, a gap that stands still may only be waiting for its first proof
STALL_LOOKBACK = 3  # the gap is compared with the one a third of the way through the solve
STALL_RATIO = 0.998  # and has stalled if this much of that is left


def minimise_until_proved(iterate: Iterate, report: Callable[..., None]) -> Solution:
    """Go on until t is within the tolerance of a verified lower bound."""
    program = iterate.program
    bracket, staircase = Bracket(program, iterate.best), Staircase(iterate)
    penalty, reason = BASE_PENALTY, "iteration limit"
    unproved, patience, gaps = 0, FIRST_RANK_PATIENCE, []
    limit = int(min(BASE_ITERATIONS + ITERATIONS_TIMES_TOLERANCE / program.tolerance, MOST_ITERATIONS))
    for outer in range(limit):
        iterate.advance(penalty, *_updates_and_steps(outer))
        if (accepted := iterate.offer()) is not None:
            return accepted
        bracket.narrow(iterate)
        proved = bracket.proved
        staircase.climb(bracket)
        report(note=f"{bracket.bound:.4g} ≤ t ≤ {bracket.distortion:.4g}")
        if bracket.closed:
            return bracket.solution("converged", iterate.steps_taken + staircase.steps_taken)

        gaps.append(iterate.best_distortion - bracket.bound)  # of its own points, or it would seem to stall
        if outer >= STALL_FROM and gaps[-1] > STALL_RATIO * gaps[outer // STALL_LOOKBACK]:
            reason = "stalled"
            break

        unproved = 0 if proved else unproved + 1
        if unproved >= patience:
            sensitivity = SENSITIVITY_GROWTH ** min(unproved - patience, MOST_SENSITIVITY_RISES)
            if iterate.rank_may_be_too_low(sensitivity):
                iterate.increase_rank()
                unproved, patience, penalty = 0, patience + RANK_PATIENCE_GROWTH, BASE_PENALTY
        if proved or iterate.inexactness < EASY_INEXACTNESS:
            penalty = min(penalty * PENALTY_RISE, GREATEST_PENALTY)
        else:
            penalty = max(penalty / PENALTY_FALL, BASE_PENALTY)

    bracket.raise_bound(iterate.dual_estimate().best(FINAL_REPAIR_TRIALS))
    return bracket.solution(reason, iterate.steps_taken + staircase.steps_taken)


def _updates_and_steps(outer: int) -> tuple[int, int]:
    late = max(0, outer - LATE_FROM)
    updates = min(FIRST_UPDATES + outer, USUAL_UPDATES) + min(late, MOST_LATE_UPDATES)
    return updates, min(FIRST_STEPS + outer + LATE_STEP_GROWTH * late, MOST_STEPS)
