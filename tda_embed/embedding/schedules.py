"""The outer loops of the method of multipliers: how the penalty moves, and when to stop.

A small penalty keeps the minimisations easy, so the multipliers come out balanced enough for a proof. A
large one drives the points onto the constraints. So the penalty stays small until the proof is in hand.
"""

from collections.abc import Callable
from math import inf

from tda_embed.embedding.dual import Repair, lower_bound
from tda_embed.embedding.iterate import Iterate
from tda_embed.embedding.program import Program, Solution

LEAST_PENALTY, GREATEST_PENALTY = 130.0, 1e8
RISE, FALL = 2.8, 1.9
EASY_SHORTFALL = 0.007
PATIENCE, MOST_TURNS = 60, 5000
NEARLY_ZERO = 1e-3  # below this t, the tolerance is absolute: tol·NEARLY_ZERO


def allowance(program: Program, bound: float) -> float:
    """How far above a lower bound t may be."""
    return program.tolerance * max(bound, NEARLY_ZERO)


def prove(iterate: Iterate, report: Callable[..., None]) -> Solution:
    """Go on until t is within the tolerance of a verified lower bound."""
    program, tolerance = iterate.program, iterate.program.tolerance
    penalty, stress, bound, reason = LEAST_PENALTY, None, 0.0, "iteration limit"
    failures, failures_allowed, gaps = 0, 3, []
    # The points' part of the tolerance; the proof has the rest. Among many pairs, some always lag.
    primal_share = 0.12 if program.size <= 1000 else 0.3
    for turn in range(int(min(150 + 2 / tolerance, MOST_TURNS))):
        # What is left after many turns is slow bending, which L-BFGS learns only in a long run.
        late = max(0, turn - 12)
        iterate.advance(penalty, rounds=min(6 + turn, 8) + min(late, 4), steps=min(14 + turn + 2 * late, 160))
        if accepted := _offered(iterate):
            return accepted
        distortion, level = iterate.best_distortion, iterate.level
        # Prove just enough for the t that the points are about to reach: the less asked, the sooner it holds.
        # Asking for a little more than is needed spares a new proof each time the level creeps up.
        margin = primal_share * allowance(program, level)
        needed, goal = (_enough(program, min(distortion, level + part * margin)) for part in (0.5, 1))
        worth_trying = bound < needed and level > 0.7 * distortion
        if worth_trying and (proof := Repair(program, iterate.multipliers()).proving(goal)):
            stress, bound = proof, lower_bound(program, proof)
        report(note=f"{bound:.4g} ≤ t ≤ {distortion:.4g}")
        gaps.append(distortion - bound)
        settled = distortion - max(bound, level) <= margin or distortion < NEARLY_ZERO
        if settled and gaps[-1] <= allowance(program, bound):
            return Solution(iterate.best, "converged", stress, iterate.iterations)
        if turn >= PATIENCE and gaps[-1] > 0.998 * gaps[turn // 3]:
            reason = "stalled"
            break
        proved = bound >= needed > 0
        failures = 0 if proved else failures + 1
        if failures >= failures_allowed and iterate.cramped(1.4 ** min(failures - failures_allowed, 30)):
            iterate.widen()
            failures, failures_allowed, penalty = 0, failures_allowed + 2, LEAST_PENALTY
        rising = proved or iterate.shortfall < EASY_SHORTFALL
        penalty = min(max(penalty * RISE if rising else penalty / FALL, LEAST_PENALTY), GREATEST_PENALTY)
    proof = Repair(program, iterate.multipliers()).best(trials=6)
    if proof and lower_bound(program, proof) > bound:
        stress = proof
    return Solution(iterate.best, reason, stress, iterate.iterations)


def hurry(iterate: Iterate, report: Callable[..., None]) -> Solution:
    """Offer the points after each short turn, without a proof, and give up once they barely improve."""
    history = [inf] * 3
    for turn in range(12):
        iterate.advance(LEAST_PENALTY * 1.6**turn, rounds=3, steps=min(8 + 2 * turn, 20))
        if accepted := _offered(iterate):
            return accepted
        report(note=f"t ≤ {iterate.best_distortion:.4g}")
        history.append(distortion := iterate.best_distortion)
        if distortion < NEARLY_ZERO or (turn > 4 and distortion > 0.9 * history[-4]):
            break
        if turn % 4 == 2 and iterate.cramped():
            iterate.widen()
    return Solution(iterate.best, "not accepted", iterations=iterate.iterations)


def settle(iterate: Iterate, penalty: float, report: Callable[..., None]) -> Solution:
    """Raise the penalty steadily from its given value, until the points meet a level that no longer moves."""
    program, levels = iterate.program, [inf] * 3
    while penalty < 3000 * LEAST_PENALTY:
        iterate.advance(penalty, rounds=5, steps=20)
        if accepted := _offered(iterate):
            return accepted
        distortion = iterate.best_distortion
        report(note=f"t ≤ {distortion:.4g}")
        levels.append(iterate.level)
        margin = max(0.04 * program.tolerance * distortion, allowance(program, 0))
        if max(abs(distortion - level) for level in levels[-3:]) <= margin:
            break
        penalty *= 1.35
    return Solution(iterate.best, "local minimum", iterations=iterate.iterations)


def _offered(iterate: Iterate) -> Solution | None:
    accept = iterate.program.accept
    if accept is None or not accept(iterate.latest):
        return None
    return Solution(iterate.latest, "accepted", iterations=iterate.iterations)


def _enough(program: Program, distortion: float) -> float:
    """A lower bound that would put this t within the tolerance."""
    return distortion - 0.99 * allowance(program, distortion / (1 + program.tolerance))
