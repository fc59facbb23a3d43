"""The best points and the best verified bound so far, and whether they are close enough to stop."""

from math import inf
from typing import Protocol

from tda_embed.arrays import Floats
from tda_embed.embedding.duality.bound import lower_bound
from tda_embed.embedding.duality.repair import MultiplierRepair
from tda_embed.embedding.program import NEARLY_ZERO, Program, Solution, Stress, allowed_gap

# The share of the allowed gap that goes to the points. The proof has the rest, and holds sooner with more.
PRIMAL_SHARE = 0.12
LARGE_SIZE, LARGE_PRIMAL_SHARE = 1000, 0.3  # among many pairs, some always lag
# The points are expected to end this share of their margin above the level. A proof aims at the whole
# margin, which spares a new one each time the level creeps up.
EXPECTED_MARGIN = 0.5
GAP_SAFETY = 0.99  # a bound aims just inside the tolerance, so that rounding cannot put it outside
PROOF_FROM_LEVEL = 0.7  # of t: a lower level means unsettled multipliers, not worth a factorisation


class PrimalDual(Protocol):
    """The state of a method: its best points and their t, the t that it aims at, and its multipliers."""

    best: Floats
    best_distortion: float
    level: float

    def dual_estimate(self) -> MultiplierRepair: ...


class Bracket:
    """bound ≤ the optimum ≤ distortion, with the stress and the points that show it.

    Attributes:
        proved: The bound is enough for the t that the latest state is about to reach.
        closed: The gap is within the tolerance, and the points have settled.
    """

    def __init__(self, program: Program, points: Floats) -> None:
        self._program, self._points = program, points
        self._stress: Stress | None = None
        self.bound, self.distortion = 0.0, inf
        self.proved = self.closed = False

    def narrow(self, state: PrimalDual, expected_margin: float = EXPECTED_MARGIN) -> None:
        """Take the state's points if they are better, and try its multipliers if the bound falls short."""
        program = self._program
        if state.best_distortion <= self.distortion:
            self._points, self.distortion = state.best, state.best_distortion
        # Prove just enough for the t that the points are about to reach: the less asked, the sooner it holds.
        distortion, level = self.distortion, state.level
        margin = primal_margin(program, level)
        needed = _sufficient_bound(program, min(distortion, level + expected_margin * margin))
        if self.bound < needed and level > PROOF_FROM_LEVEL * distortion:
            goal = _sufficient_bound(program, min(distortion, level + margin))
            self.raise_bound(state.dual_estimate().proving(goal))
        self.proved = self.bound >= needed > 0
        points_settled = distortion - max(self.bound, level) <= margin or distortion < NEARLY_ZERO
        self.closed = points_settled and distortion - self.bound <= allowed_gap(program, self.bound)

    def raise_bound(self, proof: Stress | None) -> None:
        if proof is not None and (bound := lower_bound(self._program, proof)) > self.bound:
            self._stress, self.bound = proof, bound

    def solution(self, stop_reason: str, iterations: int) -> Solution:
        return Solution(self._points, stop_reason, self._stress, iterations)


def primal_margin(program: Program, level: float) -> float:
    """How far above the level t may end."""
    return (PRIMAL_SHARE if program.size <= LARGE_SIZE else LARGE_PRIMAL_SHARE) * allowed_gap(program, level)


def _sufficient_bound(program: Program, distortion: float) -> float:
    """A lower bound that would put this t within the tolerance."""
    return distortion - GAP_SAFETY * allowed_gap(program, distortion / (1 + program.tolerance))
