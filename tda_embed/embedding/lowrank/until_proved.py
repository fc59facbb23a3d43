"""The outer loop that ends with a verified lower bound: how the penalty and the rank move, and when to stop.

A small penalty keeps the minimisations easy, so the multipliers come out accurate enough for a proof. A
large one drives the points onto the constraints. So the penalty stays small until the proof is in hand.
"""

from collections.abc import Callable

from tda_embed.embedding.duality.bound import lower_bound
from tda_embed.embedding.lowrank.iterate import BASE_PENALTY, Iterate
from tda_embed.embedding.program import NEARLY_ZERO, Program, Solution, allowed_gap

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

# The share of the allowed gap that goes to the points. The proof has the rest, and holds sooner with more.
PRIMAL_SHARE = 0.12
LARGE_SIZE, LARGE_PRIMAL_SHARE = 1000, 0.3  # among many pairs, some always lag
# The points are expected to end this share of their margin above the level. A proof aims at the whole
# margin, which spares a new one each time the level creeps up.
EXPECTED_MARGIN = 0.5
GAP_SAFETY = 0.99  # a bound aims just inside the tolerance, so that rounding cannot put it outside
PROOF_FROM_LEVEL = 0.7  # of t: a lower level means unsettled multipliers, not worth a factorisation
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
    penalty, stress, bound, reason = BASE_PENALTY, None, 0.0, "iteration limit"
    unproved, patience, gaps = 0, FIRST_RANK_PATIENCE, []
    primal_share = PRIMAL_SHARE if program.size <= LARGE_SIZE else LARGE_PRIMAL_SHARE
    limit = int(min(BASE_ITERATIONS + ITERATIONS_TIMES_TOLERANCE / program.tolerance, MOST_ITERATIONS))
    for outer in range(limit):
        iterate.advance(penalty, *_updates_and_steps(outer))
        if (accepted := iterate.offer()) is not None:
            return accepted

        # Prove just enough for the t that the points are about to reach: the less asked, the sooner it holds.
        distortion, level = iterate.best_distortion, iterate.level
        margin = primal_share * allowed_gap(program, level)
        needed = _sufficient_bound(program, min(distortion, level + EXPECTED_MARGIN * margin))
        if bound < needed and level > PROOF_FROM_LEVEL * distortion:
            goal = _sufficient_bound(program, min(distortion, level + margin))
            proof = iterate.dual_estimate().proving(goal)
            if proof is not None:
                stress, bound = proof, lower_bound(program, proof)
        report(note=f"{bound:.4g} ≤ t ≤ {distortion:.4g}")

        gaps.append(distortion - bound)
        points_settled = distortion - max(bound, level) <= margin or distortion < NEARLY_ZERO
        if points_settled and gaps[-1] <= allowed_gap(program, bound):
            return Solution(iterate.best, "converged", stress, iterate.steps_taken)
        if outer >= STALL_FROM and gaps[-1] > STALL_RATIO * gaps[outer // STALL_LOOKBACK]:
            reason = "stalled"
            break

        proved = bound >= needed > 0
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

    proof = iterate.dual_estimate().best(FINAL_REPAIR_TRIALS)
    if proof is not None and lower_bound(program, proof) > bound:
        stress = proof
    return Solution(iterate.best, reason, stress, iterate.steps_taken)


def _updates_and_steps(outer: int) -> tuple[int, int]:
    late = max(0, outer - LATE_FROM)
    updates = min(FIRST_UPDATES + outer, USUAL_UPDATES) + min(late, MOST_LATE_UPDATES)
    return updates, min(FIRST_STEPS + outer + LATE_STEP_GROWTH * late, MOST_STEPS)


def _sufficient_bound(program: Program, distortion: float) -> float:
    """A lower bound that would put this t within the tolerance."""
    return distortion - GAP_SAFETY * allowed_gap(program, distortion / (1 + program.tolerance))
