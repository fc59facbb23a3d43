"""When the interior-point method takes over from the descent, and in which rank.

At a small t a shape bends far more easily than it stretches, and L-BFGS needs tens of thousands of steps.
Newton's method does not mind, but its cost grows with the cube of the rank and the square of the bandwidth.
So it climbs a staircase of ranks, and tries each only once the descent has spent a share of what that costs.
"""

from functools import cached_property

import numpy as np

from tda_embed.embedding.geometry.ratios import measure_ratios
from tda_embed.embedding.geometry.scaling import principal_axes
from tda_embed.embedding.lowrank.bracket import Bracket, primal_margin
from tda_embed.embedding.lowrank.interior_point import InteriorPoint
from tda_embed.embedding.lowrank.iterate import Iterate
from tda_embed.embedding.lowrank.stiffness import Framework

SMALL_LEVEL = 3e-3  # above this t the descent is quick enough
LEAST_DESCENT_STEPS = 300  # before these, the level and the axes say little
WIDE_AXIS = 0.1  # of the widest axis's extent: the first rank counts the axes that have more
RANK_STEP = 2  # a ripple along a curve takes two axes
# Floors under this squared ratio take part, a few for each point. More would widen the band.
TIGHT_FLOOR, FLOORS_PER_POINT = 1.02, 4

USUAL_STEPS, MOST_STEPS = 25, 50
LEAST_GAP = 1e-3  # of the points' margin: if there is still no proof, the rank is too low

# The cost of a step, in the unit of `Iterate.work_done`.
WORK_PER_FLOP, WORK_PER_PAIR_AND_AXIS = 0.45, 550
DESCENT_SHARE = 0.25  # lower helps a curve sooner, and wastes more where no low rank will do
MOST_STEP_WORK = 5e9  # under a second, so that Ctrl-C works
# A step's memory stays within what `solve` reserves for the proof's factor, and half of that for the points.
BYTES_PER_PAIR = 400
SPARE_BYTES_PER_ENTRY, SPARE_BYTES_PER_POINT = 4, 20_000


class Staircase:
    """Runs the interior-point method from the descent's points, in rising ranks.

    Attributes:
        steps_taken: The Newton steps so far.
    """

    def __init__(self, iterate: Iterate) -> None:
        self._iterate, self._program = iterate, iterate.program
        self._last_rank, self._bandwidth, self._work_done, self.steps_taken = 0, 1, 0.0, 0

    def climb(self, bracket: Bracket) -> None:
        """Narrow the bracket in the next rank, if that is due."""
        iterate = self._iterate
        if bracket.closed or iterate.level > SMALL_LEVEL or iterate.steps_taken < LEAST_DESCENT_STEPS:
            return
        axes = principal_axes(iterate.points)
        extents = axes.std(axis=0)
        rank = int(np.count_nonzero(extents > WIDE_AXIS * extents[0]))
        rank = max(rank, self._last_rank + RANK_STEP)
        # The bandwidth is at least half the mean degree, which often spares listing the pairs.
        self._bandwidth = max(self._bandwidth, self._pair_count // self._program.size)
        if rank > iterate.rank or not self._is_due(rank):
            return
        ratios = measure_ratios(self._program, axes, max_floor_ratio=TIGHT_FLOOR, per_row=FLOORS_PER_POINT)
        framework = Framework(self._program, ratios.tight_floors)
        self._bandwidth = framework.bandwidth
        if framework.near_count and self._is_due(rank):
            self._last_rank = rank
            self._run(InteriorPoint(self._program, framework, axes[:, :rank]), bracket)

    def _run(self, state: InteriorPoint, bracket: Bracket) -> None:
        for _ in range(MOST_STEPS):
            self.steps_taken += 1
            self._work_done += self._step_work(self._last_rank)
            # A level above the t of known points shows that the rank is too low.
            if not state.advance() or state.level > bracket.distortion:
                return
            margin = primal_margin(self._program, state.level)
            if state.gap <= margin:
                state.measure()
                bracket.narrow(state, expected_margin=1)  # the run may end with the points where they are
            if bracket.closed or state.gap < LEAST_GAP * margin:
                return

    def _is_due(self, rank: int) -> bool:
        size, work = self._program.size, self._step_work(rank)
        memory = 8 * size * self._bandwidth * rank**2 + BYTES_PER_PAIR * self._pair_count
        fits = memory <= SPARE_BYTES_PER_ENTRY * size**2 + SPARE_BYTES_PER_POINT * size
        earned = self._iterate.work_done >= DESCENT_SHARE * (self._work_done + USUAL_STEPS * work)
        return fits and earned and work <= MOST_STEP_WORK

    def _step_work(self, rank: int) -> float:
        flops = self._program.size * rank * (self._bandwidth * rank) ** 2
        return WORK_PER_FLOP * flops + WORK_PER_PAIR_AND_AXIS * self._pair_count * rank

    @cached_property
    def _pair_count(self) -> int:
        program = self._program
        return (int(np.count_nonzero(program.distances < program.epsilon)) - program.size) // 2
